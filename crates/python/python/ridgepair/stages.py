"""The callables that can replace a pipeline's stages. They are called from several threads."""

from collections.abc import Callable, Iterable
from typing import TypeAlias
from uuid import uuid4

from numpy.typing import ArrayLike

from ._arrays import Floats, to_floats, to_grey_levels
from ._native import Template
from .errors import InputError, StageError

Enhancer: TypeAlias = Callable[[Floats], ArrayLike]
"""From an image at 500 ppi, with levels from 0 to 1, to an enhanced image of the same shape.

The result has dark ridges, and any constant level where there are none.
"""

Aligner: TypeAlias = Callable[[Template, Template], Iterable[ArrayLike]]
"""From a latent and a reference to poses, best first, in pixels at 500 ppi.

A pose is the 2×3 matrix of a rotation and a translation, from the latent to the reference.
"""

Fusion: TypeAlias = Callable[[dict[str, float]], float]
"""From the named outputs of the networks and the registration to a score."""


class Stages:
    """The replaced stages, wrapped to return the types that the native module takes."""

    def __init__(
        self,
        enhancer: Enhancer | None,
        reference_enhancer: Enhancer | None,
        enhancer_id: str | None,
        aligner: Aligner | None,
        fusion: Fusion | None,
    ) -> None:
        self.enhancer = _wrap_enhancer(enhancer) if enhancer else None
        self.reference_enhancer = _wrap_enhancer(reference_enhancer) if reference_enhancer else None
        # A function's behaviour cannot be hashed, so by default no other pipeline shares the id.
        self.enhancer_id = enhancer_id or uuid4().hex
        self.aligner = _wrap_aligner(aligner) if aligner else None
        self.fusion = fusion


def _wrap_enhancer(enhancer: Enhancer) -> Enhancer:
    def enhance(image: Floats) -> Floats:
        result = enhancer(image)
        try:
            return to_grey_levels(result)
        except InputError as error:
            raise StageError(f"invalid output of the enhancer stage: {error}") from None

    return enhance


def _wrap_aligner(aligner: Aligner) -> Aligner:
    def align(latent: Template, reference: Template) -> list[Floats]:
        poses = list(aligner(latent, reference))
        try:
            return [to_floats(pose, "a pose") for pose in poses]
        except InputError as error:
            raise StageError(f"invalid output of the aligner stage: {error}") from None

    return align
