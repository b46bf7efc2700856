import os
import pickle
import threading

import numpy as np
import pytest
import ridgepair
from PIL import Image
from ridgepair import Reference, Template


def list_scores(ranking):
    return [(candidate.id, candidate.score) for candidate in ranking.candidates]


def test_a_search_gives_what_the_command_line_gives(pipeline, directory, latent_file, expected):
    latent = pipeline.latent(latent_file)
    ranking = pipeline.load(directory / "g").search(latent)
    assert list_scores(ranking) == [
        (c["id"], np.float32(c["score"])) for c in expected["candidates"]
    ]
    assert (ranking.hit, ranking.searched, pipeline.quality(latent)) == (
        True,
        6,
        expected["quality"],
    )
    best, expected_best = ranking.candidates[0], expected["candidates"][0]
    assert best.false_match_rate == expected_best["false_match_rate"]
    assert len(best.correspondences) == len(expected_best["correspondences"]) > 3
    latent_points, reference_points = best.correspondences[:, 0, :2], best.correspondences[:, 1, :2]
    assert (
        np.median(
            np.hypot(*(latent_points @ best.pose[:, :2].T + best.pose[:, 2] - reference_points).T)
        )
        < 12
    )


def test_every_form_of_an_image_gives_the_same_features(pipeline, latent_file):
    pixels = np.asarray(Image.open(latent_file))
    forms = [
        latent_file.read_bytes(),
        pixels,
        np.asfortranarray(pixels),
        pixels.astype(">u2") * 257,
    ]
    expected_bytes = pipeline.latent(str(latent_file)).to_bytes()
    assert all(
        pipeline.latent(form).to_bytes() == expected_bytes for form in [*forms, pixels / 255]
    )


def test_memory_a_file_and_a_pair_agree(pipeline, directory, latent_file, tmp_path):
    rows = ridgepair.read_manifest(directory / "references.csv")
    arrays = [Reference(np.asarray(Image.open(row.image)), row.id) for row in rows]
    enrolled = pipeline.enroll(tmp_path / "g", [*arrays, tmp_path / "absent.png"])
    assert enrolled.added == [row.id for row in rows] and "absent.png" in enrolled.failed[0]
    assert pipeline.enroll(tmp_path / "g", arrays).already_there == enrolled.added

    latent = pickle.loads(pickle.dumps(pipeline.latent(latent_file)))
    templates = {
        row.id: Template.from_bytes(pipeline.reference(row.image).to_bytes()) for row in rows
    }
    stored = pipeline.load(tmp_path / "g").search(latent)
    assert list_scores(stored) == list_scores(pipeline.search(latent, templates))
    best = stored.candidates[0]
    assert pipeline.compare(latent, templates[best.id]).score == best.score
    assert np.nanmean(pipeline.window_scores(latent, templates[best.id])[0]) > 0


def test_fields_are_in_the_pixels_of_the_image(pipeline, directory):
    image = Image.open(ridgepair.read_manifest(directory / "references.csv")[0].image)
    pixels = np.asarray(image.resize((2 * image.width, 2 * image.height), Image.BICUBIC))
    template = pipeline.reference(pixels, ppi=1000)
    ridges, (x, y), step = template.field("ridges")
    assert step == (4, 4)
    sampled = pixels[round(y) :: 4, round(x) :: 4][: ridges.shape[0], : ridges.shape[1]]
    shared = ridges[: sampled.shape[0], : sampled.shape[1]]
    assert np.corrcoef(sampled.ravel(), shared.ravel())[0, 1] < -0.5
    assert template.field("orientation")[0].shape == template.field("quality")[0].shape
    assert template.descriptors.shape == (len(template.anchors), 96)
    assert np.array_equal(template.anchors[: len(template.minutiae)], template.minutiae)


def test_a_mirrored_latents_orientations_are_those_of_its_image(pipeline, latent_file):
    means = []
    for mirrored in False, True:
        degrees = pipeline.latent(latent_file, mirrored=mirrored).field("orientation")[0]
        means.append(np.nanmean(np.exp(2j * np.radians(degrees))))
    assert abs(means[0] - means[1]) < abs(means[0] - means[1].conjugate()) / 2


def test_failures_are_ordinary_exceptions(pipeline, latent_file, tmp_path):
    pixels = np.asarray(Image.open(latent_file))
    latent = pipeline.latent(pixels)
    for kind, call in [
        (FileNotFoundError, lambda: pipeline.latent(tmp_path / "absent.png")),
        (FileNotFoundError, lambda: ridgepair.read_manifest(tmp_path / "absent.csv")),
        (ridgepair.NoRidgesError, lambda: pipeline.latent(np.zeros((99, 99), np.uint8))),
        (ridgepair.WrongScaleError, lambda: pipeline.latent(pixels, ppi=250)),
        (ridgepair.GalleryError, lambda: pipeline.load(tmp_path / "absent")),
        (ValueError, lambda: pipeline.latent(pixels.astype(float))),
        (ValueError, lambda: pipeline.latent(np.zeros((0, 5), np.uint8))),
        (ValueError, lambda: pipeline.latent(pixels, region=np.ones((3, 3)))),
        (ValueError, lambda: pipeline.compare(latent, latent)),
        (ValueError, lambda: pipeline.enroll(tmp_path / "g", [Reference(pixels)])),
        (ValueError, lambda: Template.from_bytes(b"nonsense")),
    ]:
        with pytest.raises(kind):
            call()
    assert not list(tmp_path.iterdir())


def test_python_runs_while_a_call_does(pipeline, latent_file, tmp_path):
    """Reading a pipe blocks inside the call until this thread writes, which needs the GIL."""
    os.mkfifo(tmp_path / "pipe")
    found = []
    reader = threading.Thread(target=lambda: found.append(pipeline.latent(tmp_path / "pipe")))
    reader.start()
    (tmp_path / "pipe").write_bytes(latent_file.read_bytes())
    reader.join()
    assert len(found[0].minutiae) > 0
