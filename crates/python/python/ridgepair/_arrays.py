"""Conversion of users' arrays to the native module's types."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Floats: TypeAlias = NDArray[np.float32]


def to_floats(array: ArrayLike, name: str, dimension_count: int = 2) -> Floats:
    """Converts the argument `name` to float32, and checks its number of dimensions."""
    floats = np.asarray(array, dtype=np.float32)
    if floats.ndim != dimension_count:
        raise InputError(f"{name} has shape {floats.shape}, expected {dimension_count} dimensions")
    return floats


def to_grey_levels(image: ArrayLike) -> Floats:
    """Converts an image of uint8, uint16, booleans or floats to levels from 0 to 1."""
    pixels = np.asarray(image)
    white = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    return to_floats(pixels, "image") / np.float32(white)
