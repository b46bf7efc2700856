"""Finds a latent fingerprint's mate among reference prints.

It ranks candidates for an examiner, and never makes an identification.
"""

from . import components
from ._native import Candidate, Gallery, Ranking, Template, set_thread_count
from .errors import Error, GalleryError, InputError, NoRidgesError, StageError, WrongScaleError
from .images import Image, Reference, read_manifest
from .pipeline import Enrolled, Evaluation, Pipeline

__all__ = [
    "Candidate",
    "Enrolled",
    "Error",
    "Evaluation",
    "Gallery",
    "GalleryError",
    "Image",
    "InputError",
    "NoRidgesError",
    "Pipeline",
    "Ranking",
    "Reference",
    "StageError",
    "Template",
    "WrongScaleError",
    "components",
    "read_manifest",
    "set_thread_count",
]
