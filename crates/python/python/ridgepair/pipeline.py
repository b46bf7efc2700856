"""From images to candidates."""

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, stat
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, to_floats
from ._native import Candidate, Gallery, Ranking, Template
from .errors import InputError
from .images import FilePath, Image, Reference, to_row
from .stages import Aligner, Enhancer, Fusion, Stages


class Enrolled(NamedTuple):
    """The result of an enrolment."""

    added: list[str]
    already_there: list[str]
    failed: list[str]
    """A message for each, which names the file and the cause."""
    passed_over: list[str]
    """A message for each record of an ANSI/NIST-ITL file that is not a reference print."""


class Evaluation(NamedTuple):
    """The result of searching a manifest of probes."""

    summary: dict[str, Any]
    """The figures, under the keys of `ridgepair evaluate --json`."""
    reference_ids: list[str]
    scores: Floats | None
    """If requested, a row for each probe and a column for each of `reference_ids`."""
    failed: list[str]
    """A message for each probe that gave no features, and so counts as a miss."""
    not_searched: list[str]
    """The ids of enrolled prints that could not be searched."""


def to_references(prints: Iterable[Reference | FilePath]) -> list[Reference]:
    """Converts `prints` to references, each of which must have a path or an id."""
    if isinstance(prints, str | PathLike):
        raise InputError("give a list of prints, or read_manifest(path)")
    references = [item if isinstance(item, Reference) else Reference(item) for item in prints]
    if not all(item.id or isinstance(item.image, str | PathLike) for item in references):
        raise InputError("a print that is not a file needs an id: give Reference(image, id)")
    return references


class Pipeline:
    """Every stage from a print to a score. Threads may share one, and its calls release the GIL.

    `config` overrides parameters of `Pipeline.config`. `enhancer` (for latents), `reference_enhancer`,
    `aligner` and `fusion` replace stages with the callables of `ridgepair.stages`. Any of these
    discards the calibration, so false-match rates are 1. Templates of a replaced enhancer are valid
    only in this pipeline, or in those with the same `enhancer_id`.
    """

    def __init__(
        self,
        model: FilePath | None = None,
        *,
        preset: Literal["default", "paper"] = "default",
        exhaustive: bool = False,
        config: Mapping[str, Any] | None = None,
        enhancer: Enhancer | None = None,
        reference_enhancer: Enhancer | None = None,
        enhancer_id: str | None = None,
        aligner: Aligner | None = None,
        fusion: Fusion | None = None,
    ) -> None:
        contents = None if model is None else Path(model).read_bytes()
        stages = Stages(enhancer, reference_enhancer, enhancer_id, aligner, fusion)
        overrides = json.dumps(dict(config or {}))
        self._native = _native.Pipeline(contents, preset, exhaustive, overrides, stages)

    @property
    def config(self) -> dict[str, Any]:
        """Every threshold and parameter, as nested dictionaries."""
        config: dict[str, Any] = json.loads(self._native.config)
        return config

    def latent(
        self,
        image: Image,
        *,
        ppi: float | None = None,
        region: ArrayLike | None = None,
        mirrored: bool = False,
    ) -> Template:
        """A latent's features. `region` is a mask of the image's shape, true where it is to be used."""
        mask = None if region is None else np.asarray(region, dtype=bool)
        if mask is not None and mask.ndim != 2:
            raise InputError(f"a region needs rows and columns, not the shape {mask.shape}")
        return self._native.extract(to_row(Reference(image, ppi=ppi)), True, mask, mirrored)

    def reference(self, image: Image, *, ppi: float | None = None) -> Template:
        """A reference print's features."""
        return self._native.extract(to_row(Reference(image, ppi=ppi)), False, None, False)

    def extract_from_enhanced(
        self, image: Image, role: Literal["latent", "reference"], *, ppi: float | None = None
    ) -> Template:
        """Builds a template from an enhanced image with dark ridges, without enhancing it again."""
        if role not in ("latent", "reference"):
            raise InputError(f'role is {role!r}, expected "latent" or "reference"')
        row = to_row(Reference(image, ppi=ppi))
        return self._native.extract_from_enhanced(row, role == "latent")

    def replace_minutiae(self, template: Template, minutiae: ArrayLike) -> Template:
        """Builds a template from the ridges of `template` and exactly these `minutiae`.

        They are rows of x, y, direction[, reliability], as in `Template.minutiae`.
        """
        return self._native.replace_minutiae(template, to_floats(minutiae, "minutiae"))

    def quality(self, latent: Template) -> int | None:
        """From 0 to 100: the percentage of simulated latents like it whose mate came first."""
        return self._native.quality(latent)

    def compare(self, latent: Template, reference: Template) -> Candidate:
        """Scores one pair."""
        return self._native.compare(latent, reference)

    def window_scores(self, latent: Template, reference: Template) -> "_native.Field | None":
        """The first network's log-odds over the latent, unless the pair has no pose."""
        return self._native.window_scores(latent, reference)

    def search(
        self, latent: Template, references: Mapping[str, Template], top: int = 20
    ) -> Ranking:
        """The `top` of some references in memory, given by their ids."""
        return self._native.search(latent, list(references.items()), top)

    def enroll(
        self,
        gallery: FilePath,
        prints: Iterable[Reference | FilePath],
        *,
        keep_sources: bool = True,
    ) -> Enrolled:
        """Adds prints to a gallery file, creating it if needed. One that fails stops no other."""
        rows = [to_row(reference) for reference in to_references(prints)]
        return Enrolled(*self._native.enroll(gallery, rows, keep_sources, None))

    def load(self, gallery: FilePath) -> Gallery:
        """Prepares a gallery file for searches, rebuilding any features that another model made."""
        return self._native.load(gallery)

    def evaluate(
        self,
        gallery: FilePath,
        probes: FilePath,
        *,
        by: Sequence[str] = (),
        score_matrix: bool = False,
    ) -> Evaluation:
        """Searches `gallery` with a manifest of `probes`, as `ridgepair evaluate` does.

        `by` names the columns to group by. `score_matrix` scores every pair, and returns the scores.
        """
        stat(probes)  # A missing file raises the usual exception.
        columns = [by] if isinstance(by, str) else list(by)
        result = self._native.evaluate(gallery, probes, columns, score_matrix)
        return Evaluation(json.loads(result[0]), *result[1:])
