"""The exceptions. A file that cannot be opened raises the usual OSError."""


class Error(Exception):
    """The base of ridgepair's exceptions."""


class InputError(Error, ValueError):
    """An image, a manifest, a template or a model cannot be used."""


class NoRidgesError(InputError):
    """The image has no usable ridges. This says nothing about any mate."""


class WrongScaleError(InputError):
    """The ridges' spacing contradicts the resolution in use."""


class StageError(Error):
    """A replaced stage returned a wrong shape, a wrong range or a NaN."""


class GalleryError(Error):
    """A gallery cannot be opened, read or written."""
