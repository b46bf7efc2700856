import json
import os
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
import ridgepair


@pytest.fixture(scope="session")
def run_command():
    def run(*arguments):
        program = os.environ.get("RIDGEPAIR", "ridgepair")
        return subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE).stdout

    return run


@pytest.fixture(scope="session")
def directory(run_command, tmp_path_factory):
    """Generated references, latents of them, and the gallery that the command line makes."""
    path = tmp_path_factory.mktemp("prints")
    run_command("synth", "latents", "--count", "6", "--out", path)
    run_command("enroll", path / "g", path / "references.csv")
    return path


@pytest.fixture(scope="session")
def latent_file(directory):
    return directory / (directory / "probes.csv").read_text().splitlines()[1].split(",")[0]


@pytest.fixture(scope="session")
def expected(run_command, directory, latent_file):
    """What the command line says of that latent."""
    return json.loads(run_command("search", directory / "g", latent_file, "--json"))


@pytest.fixture(scope="session")
def pipeline():
    return ridgepair.Pipeline()


@pytest.fixture(scope="session")
def plain_prints(run_command, tmp_path_factory):
    """The paths of two impressions of each of two fingers, as [finger][impression]."""
    path = tmp_path_factory.mktemp("plain")
    options = ["--count", "2", "--impressions", "2", "--pressing", "plain"]
    run_command("synth", "prints", *options, "--out", path)
    return [[path / f"s1-0000{finger}_{number}.png" for number in (1, 2)] for finger in (1, 2)]


@pytest.fixture
def run_manual_program(plain_prints, tmp_path, monkeypatch):
    """Runs a program of the released manual among the files that it names. Never edit those."""
    (ann, _), (bob, latent) = plain_prints
    for name, source in {"ann.png": ann, "bob.png": bob, "latent.png": latent}.items():
        shutil.copy(source, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(str(Path(__file__).parent / "manual" / name))
