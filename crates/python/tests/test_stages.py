import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import ridgepair
from PIL import Image
from ridgepair import Pipeline, components


def enhance_by_stft(image):
    ridges = np.kron(components.enhance_stft(image).map, np.ones((2, 2)))
    return 0.5 - 0.5 * np.clip(ridges[: image.shape[0], : image.shape[1]], -1, 1)


def compare_with_mate_and_impostor(pipeline, latent, plain_prints):
    return [pipeline.compare(latent, pipeline.reference(finger[0])) for finger in plain_prints]


def test_a_custom_enhancer_finds_the_mate_with_templates_of_its_own(pipeline, plain_prints):
    custom = Pipeline(enhancer=enhance_by_stft)
    latent = custom.latent(plain_prints[0][1])
    mate, impostor = compare_with_mate_and_impostor(custom, latent, plain_prints)
    assert mate.score > impostor.score + 10 and mate.false_match_rate == 1
    for other in pipeline, Pipeline(enhancer=enhance_by_stft):
        with pytest.raises(ridgepair.InputError, match="extractor id"):
            compare_with_mate_and_impostor(other, latent, plain_prints)


def test_a_custom_aligner_and_fusion_decide_the_pose_and_the_score(pipeline, plain_prints):
    image = np.asarray(Image.open(plain_prints[0][0]))
    latent, reference = pipeline.latent(image[40:, 24:]), pipeline.reference(image)
    true_pose = np.array([[1, 0, 24], [0, 1, 40]])
    aligned = Pipeline(aligner=lambda latent, reference: [true_pose]).compare(latent, reference)
    assert np.allclose(aligned.pose, true_pose, atol=3) and aligned.score > 10
    assert Pipeline(aligner=lambda latent, reference: []).compare(latent, reference).pose is None

    name = next(iter(aligned.networks))
    fused = Pipeline(fusion=lambda features: 2 * features[name]).compare(latent, reference)
    assert fused.score == 2 * fused.networks[name]


@pytest.mark.parametrize(
    ("stages", "expected"),
    [
        ({"enhancer": lambda image: image[1:]}, ridgepair.StageError),
        ({"enhancer": lambda image: image[0]}, ridgepair.StageError),
        ({"enhancer": lambda image: image * np.nan}, ridgepair.StageError),
        ({"aligner": lambda latent, reference: [np.eye(3)]}, ridgepair.StageError),
        ({"aligner": lambda latent, reference: [2 * np.eye(2, 3)]}, ridgepair.StageError),
        ({"fusion": lambda features: np.nan}, ridgepair.StageError),
        ({"fusion": lambda features: features["absent"]}, KeyError),
        ({"reference_enhancer": lambda image: 1 / 0}, ZeroDivisionError),
    ],
)
def test_a_faulty_stage_raises(stages, expected, plain_prints):
    pipeline = Pipeline(**stages)
    with pytest.raises(expected):
        pipeline.compare(
            pipeline.latent(plain_prints[0][1]), pipeline.reference(plain_prints[0][0])
        )


def test_templates_are_built_from_an_enhanced_image_or_from_minutiae(pipeline, plain_prints):
    enhanced = enhance_by_stft(np.asarray(Image.open(plain_prints[0][1])))
    latent = pipeline.extract_from_enhanced(enhanced, "latent")
    minutiae = latent.minutiae[:12]
    reduced = pipeline.replace_minutiae(latent, minutiae)
    assert np.allclose(reduced.minutiae, minutiae, atol=1e-3)
    for template in latent, reduced:
        mate, impostor = compare_with_mate_and_impostor(pipeline, template, plain_prints)
        assert mate.score > impostor.score + 10
    with pytest.raises(ridgepair.InputError):
        pipeline.replace_minutiae(latent, [[1, 2]])


def test_config_overrides_a_parameter(pipeline, plain_prints):
    limited = Pipeline(config={"reference": {"detector": {"max_minutiae": 7}}})
    assert len(limited.reference(plain_prints[0][0]).minutiae) == 7
    assert limited.config["latent"] == pipeline.config["latent"]
    with pytest.raises(ridgepair.InputError, match="max_minutia"):
        Pipeline(config={"reference": {"detector": {"max_minutia": 7}}})


def test_evaluate_gives_the_command_lines_figures(pipeline, run_command, directory, latent_file):
    arguments = directory / "g", directory / "probes.csv"
    expected = json.loads(run_command("evaluate", *arguments, "--json"))
    evaluation = pipeline.evaluate(*arguments, score_matrix=True)
    assert evaluation.summary == {key: expected[key] for key in evaluation.summary}
    reference = pipeline.reference(directory / f"{evaluation.reference_ids[2]}.png")
    assert evaluation.scores.shape == (6, 6)
    assert (
        evaluation.scores[0, 2] == pipeline.compare(pipeline.latent(latent_file), reference).score
    )


def test_the_example_evaluates_two_enhancers(directory):
    example = Path(__file__).parents[1] / "examples" / "custom_enhancer.py"
    arguments = [sys.executable, example, directory / "g", directory / "probes.csv"]
    output = subprocess.run(arguments, check=True, capture_output=True, text=True).stdout
    built_in, band_pass = (int(line.split()[-1].rstrip("%")) for line in output.splitlines())
    assert built_in >= band_pass > 0


def test_the_released_manuals_program_runs_unchanged(run_manual_program):
    variables = run_manual_program("search.py")
    assert variables["ranking"].candidates[0].id == "bob" and variables["ranking"].hit
