"""Evaluates a custom enhancer beside the built-in one. Usage: custom_enhancer.py GALLERY PROBES.csv"""

import sys

import numpy as np
import ridgepair
from numpy.typing import ArrayLike, NDArray


def enhance(image: NDArray[np.float32]) -> ArrayLike:
    """Keeps the spatial frequencies of ridges: periods from 6 to 14 pixels."""
    rows, columns = image.shape
    frequency = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns))
    band = (frequency > 1 / 14) & (frequency < 1 / 6)
    ridges = np.fft.irfft2(np.fft.rfft2(image) * band, image.shape)
    return np.clip(0.5 + ridges, 0, 1)


gallery, probes = sys.argv[1:]
for name, enhancer in [("built in", None), ("band-pass", enhance)]:
    evaluation = ridgepair.Pipeline(enhancer=enhancer).evaluate(gallery, probes)
    print(f"{name}: rank-1 {evaluation.summary['rank1']:.0%}")
