"""Times each command on a small and a large input.

Usage: python benches/commands.py RIDGEPAIR, with Pillow installed.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image

PROGRAM = Path(sys.argv[1]).absolute()
DIRECTORY = Path(tempfile.mkdtemp())


def run(arguments: str) -> None:
    command = [PROGRAM, *arguments.split()]
    process = subprocess.run(command, cwd=DIRECTORY, capture_output=True, check=False)
    # An evaluation counts a latent without ridges as a miss, and also reports it as a failure.
    if not (arguments.startswith("evaluate") and b"no usable ridges" in process.stderr):
        process.check_returncode()


def measure_min_time(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        (DIRECTORY / "new").unlink(missing_ok=True)
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def encode_tenprint_card(images: list[Path]) -> bytes:
    """An ANSI/NIST-ITL file with a Type-14 record for each image."""

    def encode_record(kind: int, fields: str, data: bytes = b"") -> bytes:
        body = "".join(f"\x1d{kind}.{field}" for field in fields.split(" ")).encode() + data
        return f"{kind}.001:{len(f'{kind}.001:') + len(body) + 9:08}".encode() + body + b"\x1c"

    contents = "".join(f"\x1e14\x1f{idc}" for idc in range(1, len(images) + 1))
    records = [encode_record(1, f"002:0500 003:1\x1f{len(images)}{contents}")]
    for idc, image in enumerate(images, 1):
        fields = f"002:{idc} 008:1 009:500 010:500 011:PNG 013:{idc} 999:"
        records.append(encode_record(14, fields, image.read_bytes()))
    return b"".join(records)


def make_inputs() -> None:
    run("synth latents --count 20 --seed 5 --out set")
    run("synth prints --count 400 --pressing plain --seed 6 --out plain")
    run("enroll g set/references.csv plain/references.csv")
    rolled, latents = (
        [DIRECTORY / "set" / row.split(",")[0] for row in manifest.read_text().splitlines()[1:]]
        for manifest in (DIRECTORY / "set/references.csv", DIRECTORY / "set/probes.csv")
    )
    shutil.copy(latents[1], DIRECTORY / "latent.png")
    shutil.copy(rolled[1], DIRECTORY / "rolled.png")
    shutil.copy(min((DIRECTORY / "plain").glob("*.png")), DIRECTORY / "plain.png")
    (DIRECTORY / "card.an2").write_bytes(encode_tenprint_card(rolled[:10]))
    lift = Image.new("L", (1000, 1000), 200)
    lift.paste(Image.open(latents[1]), (180, 180))
    lift.resize((2000, 2000), Image.Resampling.BICUBIC).save(
        DIRECTORY / "lift.png", dpi=(1000, 1000)
    )


def main() -> None:
    make_inputs()
    print("| Command | 1 thread | 2 threads |\n|---|---|---|")
    for command in [
        "enroll new plain.png",
        "enroll new rolled.png",
        "enroll new card.an2",
        "search g latent.png",
        "search g lift.png",
        "search g lift.png --report report.html",
        "compare latent.png rolled.png",
        "compare lift.png card.an2",
        "inspect plain.png --reference --out inspected",
        "inspect lift.png --out inspected",
        "evaluate g set/probes.csv",
        "gallery list g",
        "gallery check g",
        "gallery merge new g",
        "synth prints --count 10 --out more",
    ]:
        commands = [f"{command} --threads {threads}" for threads in (1, 2)]
        one, two = (measure_min_time(lambda command=command: run(command)) for command in commands)
        print(f"| `{command}` | {one:.2f} s | {two:.2f} s |", flush=True)
    shutil.rmtree(DIRECTORY)


if __name__ == "__main__":
    main()
