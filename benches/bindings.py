"""Times one search through Rust, C and Python, on one thread.

Usage: python benches/bindings.py BUILD_DIRECTORY GALLERY LATENT, with the ridgepair package installed.
BUILD_DIRECTORY is the directory that `cargo build --release --workspace` fills.
"""

import ctypes
import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import ridgepair

BUILD_DIRECTORY, GALLERY, LATENT = Path(sys.argv[1]).absolute(), sys.argv[2], sys.argv[3]
ROUNDS, REPEATS, TOP = 4, 3, 20


def time_rust_search() -> float:
    output = subprocess.check_output([BUILD_DIRECTORY / "stored", GALLERY, LATENT], text=True)
    return float(output.split("search: ")[1].split()[0])


def prepare_c_search() -> Callable[[], object]:
    library = ctypes.CDLL(BUILD_DIRECTORY / "libridgepair_c.so")
    engine, gallery, probe, candidates = (ctypes.c_void_p() for _ in range(4))
    # An RpImage starts with its path, and zeros leave the rest unset.
    image = (ctypes.c_char_p * 16)(os.fsencode(LATENT))
    assert library.rp_engine_new(None, ctypes.byref(engine)) == 0
    assert library.rp_gallery_load(engine, os.fsencode(GALLERY), ctypes.byref(gallery)) == 0
    assert library.rp_create_probe(engine, image, ctypes.byref(probe)) == 0

    def search() -> None:
        top = ctypes.c_size_t(TOP)
        assert library.rp_search(engine, gallery, probe, top, ctypes.byref(candidates)) == 0
        library.rp_candidates_free(candidates)

    return search


def prepare_python_search() -> Callable[[], object]:
    pipeline = ridgepair.Pipeline()
    gallery, latent = pipeline.load(GALLERY), pipeline.latent(LATENT)
    return lambda: [
        candidate.correspondences for candidate in gallery.search(latent, top=TOP).candidates
    ]


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    searches = prepare_c_search(), prepare_python_search()
    rounds = [
        (
            time_rust_search(),
            *(min(timeit.repeat(search, number=1, repeat=REPEATS)) for search in searches),
        )
        for _ in range(ROUNDS)
    ]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(["Rust", "C", "Python"], best, strict=True):
        print(f"{name}: {seconds:.4f} s, {seconds / best[0] - 1:+.1%}")


if __name__ == "__main__":
    main()
