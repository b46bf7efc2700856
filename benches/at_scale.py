"""Measures rank-1 in a gallery with generated prints, their realism, and what the cascade loses.

Usage: python benches/at_scale.py RIDGEPAIR GALLERY REFERENCES.csv PROBES.csv [--no-exhaustive]
REFERENCES.csv lists the gallery's real prints, one of each finger.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

Row = dict[str, str]
PROGRAM, GALLERY = sys.argv[1:3]
REFERENCES, PROBES = map(Path, sys.argv[3:5])


def run(*arguments: str | Path) -> Any:
    """A latent without ridges sets the exit status, and counts as a miss."""
    process = subprocess.run([PROGRAM, *arguments, "--json"], stdout=subprocess.PIPE, check=False)
    return json.loads(process.stdout)


def read_rows(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines()))


def main() -> None:
    real = {row["id"]: REFERENCES.parent / row["path"] for row in read_rows(REFERENCES)}
    mates = {(PROBES.parent / row["path"]).resolve(): row["mate"] for row in read_rows(PROBES)}
    lists: dict[Path, list[Row]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        summary = run("evaluate", GALLERY, PROBES, "--out", directory)
        for row in read_rows(Path(directory) / "scores.csv"):
            lists[Path(row["probe"]).resolve()].append(row)
    print(json.dumps(summary), flush=True)

    above: list[str] = []
    undecided = []
    for probe, scored in lists.items():
        if scored[0]["reference"] != mates[probe]:
            mate = run("compare", probe, real[mates[probe]])["score"]
            impostors = [row for row in scored if row["reference"] != mates[probe]]
            higher = [row["reference"] for row in impostors if float(row["score"]) >= mate]
            above += higher
            # A impostor that outranks the mate here would do so in an exhaustive search too.
            undecided += [] if higher else [probe]
    by_real = sum(impostor in real for impostor in above)
    by_generated = len(above) - by_real
    generated = summary["references"] - len(real)
    ratio = by_generated / generated / (by_real / (len(real) - 1))
    print(f"Outranking a mate: {by_generated} generated, {by_real} real; {ratio:.2f} as often each")
    print(f"The cascade loses at most {len(undecided)} of {len(mates)} mates", flush=True)

    if "--no-exhaustive" not in sys.argv:
        firsts = (run("search", "--exhaustive", GALLERY, probe) for probe in undecided)
        candidates = zip(undecided, (line["candidates"][0]["id"] for line in firsts), strict=True)
        print(
            f"An exhaustive search finds {sum(mates[probe] == id for probe, id in candidates)} of those"
        )


if __name__ == "__main__":
    main()
