"""The method's components, each on NumPy arrays.

Images are at 500 ppi: uint8, uint16, or floats from 0 (black) to 1. Angles are degrees clockwise
from +x, and an orientation field is NaN in the background. Each `**config` takes the fields of the
Rust struct that its function names.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, to_floats, to_grey_levels
from .images import FilePath


class Ridges(NamedTuple):
    """An enhanced print."""

    map: Floats
    """One sample for each 2×2 pixels: 1 on ridges, -1 in valleys, and 0 where unknown."""
    orientation: Floats
    """One angle for each block of 8×8 pixels."""
    quality: Floats
    """From 0 to 1, for each block."""


class Alignment(NamedTuple):
    """A pose between two orientation fields."""

    pose: Floats
    """The 2×3 matrix that maps the probe's (x, y, 1) to the reference's (x, y)."""
    cost: float
    """The mean orientation difference over the overlap."""
    overlap: float
    """The fraction of the probe that overlaps the reference."""


def enhance_stft(image: ArrayLike, **config: Any) -> Ridges:
    """Enhances `image` by short-time Fourier analysis, with a `StftConfig`."""
    return Ridges(*_native.enhance_stft(to_grey_levels(image), json.dumps(config)))


def compute_coherence(image: ArrayLike) -> Floats:
    """Computes the gradient coherence of each pixel, from 0 to 1."""
    return _native.compute_coherence(to_grey_levels(image))


def estimate_orientation(image: ArrayLike) -> Floats:
    """Estimates the ridge orientation of each block of 8×8 pixels from gradients."""
    return _native.estimate_orientation(to_grey_levels(image))


def fit_fomfe(angles: ArrayLike, *, block_size: int = 8, **config: Any) -> Floats:
    """Fits FOMFE with a `FomfeConfig`, and returns its angle for every block, background included."""
    return _native.fit_fomfe(to_floats(angles, "angles"), block_size, json.dumps(config))


def align_fields(
    probe: ArrayLike,
    reference: ArrayLike,
    *,
    minutiae: tuple[ArrayLike, ArrayLike] | None = None,
    block_size: int = 8,
    limit: int = 3,
    **config: Any,
) -> list[Alignment]:
    """Finds at most `limit` poses between two orientation fields, best first, with a `DloConfig`.

    This is DLO, or M-DLO given both prints' `minutiae` as rows of x, y, direction[, reliability].
    """
    fields = [to_floats(probe, "probe"), to_floats(reference, "reference")]
    rows = None if minutiae is None else [to_floats(array, "minutiae") for array in minutiae]
    results = _native.align_fields(fields, rows, block_size, limit, json.dumps(config))
    return [Alignment(*result) for result in results]


def build_fit(probe: ArrayLike, reference: ArrayLike) -> Floats:
    """Stacks two aligned ridge maps in both orders, as `[order, row, column, channel]`."""
    return _native.build_tensor(to_floats(probe, "probe"), to_floats(reference, "reference"), False)


def build_oft(probe: ArrayLike, reference: ArrayLike) -> Floats:
    """Stacks (cos 2θ, sin 2θ) of two aligned orientation fields, as `build_fit` does."""
    angles = to_floats(probe, "probe"), to_floats(reference, "reference")
    return _native.build_tensor(np.radians(angles[0]), np.radians(angles[1]), True)


def extract_patches(tensor: ArrayLike, **config: Any) -> Floats:
    """Cuts a FIT or OFT with a `PatchConfig`, as `[window, patch, order, row, column, channel]`."""
    return _native.extract_patches(to_floats(tensor, "tensor", 4), json.dumps(config))


@dataclass(frozen=True)
class PairNetwork:
    """A trained cCNN or pCNN."""

    window_size: int
    """The side of its window, in pixels."""
    sample_step: int
    """The pixels between two samples of its input tensor."""
    _network: _native.PairNetwork

    def __call__(self, tensor: ArrayLike) -> Floats:
        """Computes the log-odds of a mate for windows 16 pixels apart, as `[order, row, column]`."""
        return self._network.run(to_floats(tensor, "tensor", 4))


def load_pair_networks(
    model: FilePath | None = None, *, preset: Literal["default", "paper"] = "paper"
) -> dict[str, PairNetwork]:
    """Loads the pair networks of a model file, or of the built-in model, by name."""
    contents = None if model is None else Path(model).read_bytes()
    networks = _native.PairNetwork.load_all(contents, preset)
    return {name: PairNetwork(size, step, network) for name, size, step, network in networks}


class Rbm:
    """A discriminative restricted Boltzmann machine."""

    def __init__(self, inputs: ArrayLike, mated: ArrayLike, **config: Any) -> None:
        """Fits it to one row of `inputs` and one label for each pair, with a `Training` config."""
        labels = [bool(label) for label in np.ravel(mated)]
        self._native = _native.Rbm(to_floats(inputs, "inputs"), labels, json.dumps(config))

    def compute_log_odds(self, inputs: ArrayLike) -> Floats:
        """Computes the log-odds that each row of `inputs` is of a mated pair."""
        return self._native.compute_log_odds(to_floats(inputs, "inputs"))
