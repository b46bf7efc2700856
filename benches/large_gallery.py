"""Adds generated plain prints to a gallery, a thousand at a time.

Usage: python benches/large_gallery.py RIDGEPAIR GALLERY FIRST LAST, with Pillow installed.
FIRST and LAST number the thousands, so 1 10 and later 11 100 make 100,000 prints.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

# Generated ridges are finer and more alike than real ones. This gives them the same spread.
ZOOMS = (0.98, 1.18)


def zoom_image(image: Image.Image, zoom: float) -> Image.Image:
    """The middle of the image, enlarged to fill it."""
    x, y = (side * (1 - 1 / zoom) / 2 for side in image.size)
    box = (x, y, image.width - x, image.height - y)
    return image.transform(
        image.size, Image.Transform.EXTENT, box, Image.Resampling.BILINEAR, fillcolor=245
    )


def add_thousand(program: str, gallery: str, seed: int, directory: Path) -> None:
    options = f"--count 500 --pressing plain --seed {seed}".split()
    subprocess.run([program, "synth", "prints", *options, "--out", directory], check=True)
    rng = random.Random(seed)
    for path in sorted(directory.glob("*.png")):
        image = Image.open(path)
        # A mirror image is another finger, and costs nothing to grow.
        for name, finger in (path.stem, image), (f"mirrored-{path.stem}", ImageOps.mirror(image)):
            zoom_image(finger, rng.uniform(*ZOOMS)).save(directory / f"{name}.pgm")
    images = sorted(directory.glob("*.pgm"))
    enroll = [program, "enroll", gallery, "--no-sources", *images]
    subprocess.run(enroll, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    program, gallery, first, last = sys.argv[1:]
    for thousand in range(int(first), int(last) + 1):
        with tempfile.TemporaryDirectory() as directory:
            add_thousand(program, gallery, 1000 + thousand, Path(directory))


if __name__ == "__main__":
    main()
