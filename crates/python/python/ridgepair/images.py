"""The forms that a print can be given in."""

from dataclasses import dataclass
from os import PathLike, fspath, stat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from .errors import InputError

FilePath: TypeAlias = str | PathLike[str]

Image: TypeAlias = FilePath | bytes | NDArray[Any]
"""A path, a file's bytes, or a 2-D array of uint8, uint16, or floats from 0 (black) to 1."""


@dataclass(frozen=True, eq=False)
class Reference:
    """A print to enrol. Its id is its file's stem unless one is given."""

    image: Image
    id: str | None = None
    subject: str | None = None
    finger: str | None = None
    ppi: float | None = None
    raw: tuple[int, int] | None = None
    """The width and height, if the file is 8-bit grey pixels without a header."""
    is_id_derived: bool = False
    """Whether `id` is only the file's stem, which does not name a transaction's subject."""


def read_manifest(path: FilePath) -> list[Reference]:
    """Reads the prints of a CSV file of path,id[,subject,finger,ppi]."""
    stat(path)  # A missing file raises the usual exception.
    return [
        Reference(row[0], *row[2:], is_id_derived=not has_explicit_id)
        for row, has_explicit_id in _native.read_manifest(path)
    ]


def to_row(given: Reference) -> "_native.Row":
    """Converts a print to the form that the native module takes."""
    image, explicit_id = given.image, None if given.is_id_derived else given.id
    details = (explicit_id, given.subject, given.finger, given.ppi, given.raw)
    if isinstance(image, str | PathLike):
        return (fspath(image), None, *details)
    contents = image if isinstance(image, bytes) else _encode_pgm(np.asarray(image))
    return (given.id or "image", contents, *details)


def _encode_pgm(pixels: NDArray[Any]) -> bytes:
    """Encodes a PGM file, so that an array is stored and matched exactly as its file would be."""
    if pixels.ndim != 2:
        raise InputError(f"an image needs rows and columns of grey, not the shape {pixels.shape}")
    if pixels.dtype.kind == "f":
        if not ((pixels >= 0) & (pixels <= 1)).all():
            raise InputError("an image of floats must be from 0 to 1")
        pixels = np.rint(pixels.astype(np.float32) * 65535).astype(np.uint16)
    if pixels.dtype.kind != "u" or pixels.dtype.itemsize > 2:
        raise InputError(f"an image must be of uint8, uint16 or floats, not {pixels.dtype}")
    header = f"P5\n{pixels.shape[1]} {pixels.shape[0]}\n{np.iinfo(pixels.dtype).max}\n"
    return header.encode() + pixels.astype(pixels.dtype.newbyteorder(">")).tobytes()
