import numpy as np
import pytest
import ridgepair
from PIL import Image
from ridgepair import components


def compute_angle_errors(actual, expected):
    return np.abs((actual - expected + 90) % 180 - 90)


def test_stripes_have_their_orientation_and_full_coherence():
    y, x = np.mgrid[:128, :128]
    stripes = 0.5 + 0.4 * np.sin(0.7 * (y * np.cos(np.radians(30)) - x * np.sin(np.radians(30))))
    ridges = components.enhance_stft(stripes)
    assert ridges.map.shape == (64, 64)
    assert np.corrcoef(ridges.map[8:-8, 8:-8].flat, stripes[16:-16:2, 16:-16:2].flat)[0, 1] < -0.8
    for angles in ridges.orientation, components.estimate_orientation((255 * stripes).astype("u1")):
        assert compute_angle_errors(angles[4:-4, 4:-4], 30).max() < 2
    assert components.compute_coherence(stripes)[20:-20, 20:-20].min() > 0.95


def test_fomfe_fills_a_hole():
    y, x = np.mgrid[:30, :30]
    expected = np.degrees(np.arctan2(y + 20, x + 20))
    angles = expected.copy()
    angles[12:18, 12:18] = np.nan
    actual = components.fit_fomfe(angles, order=4)
    assert compute_angle_errors(actual, expected)[12:18, 12:18].max() < 2


def test_dlo_and_m_dlo_find_a_quarter_turn(pipeline, plain_prints):
    image = np.asarray(Image.open(plain_prints[0][0]))
    images = image, np.rot90(image, -1)
    fields = [components.estimate_orientation(image) for image in images]
    minutiae = tuple(pipeline.reference(image).minutiae for image in images)
    x, y = image.shape[1] / 2, image.shape[0] / 2
    for options in {}, {"minutiae": minutiae}:
        best = components.align_fields(*fields, **options)[0]
        assert np.hypot(*(best.pose @ [x, y, 1] - [image.shape[0] - 1 - y, x])) < 12
        assert best.pose[1, 0] > 0.99 and best.cost < 10


def test_patches_are_slices_of_the_tensor():
    probe, reference = np.random.default_rng(1).random((2, 40, 50), dtype=np.float32)
    patches = components.extract_patches(components.build_fit(probe, reference), size=20, stride=10)
    assert patches.shape == (3 * 4, 1, 2, 20, 20, 2)
    assert np.array_equal(patches[5, 0, 0, :, :, 1], reference[10:30, 10:30])
    assert np.allclose(components.build_oft([[45]], [[np.nan]])[0, 0, 0], [0, 1, 0, 0], atol=1e-6)


def test_a_pair_network_scores_equal_ridges_above_different_ones(plain_prints):
    maps = [
        components.enhance_stft(np.asarray(Image.open(finger[0]))).map[60:140, 40:120]
        for finger in plain_prints
    ]
    networks = components.load_pair_networks()
    network = networks["fit-64"]
    mated, unmated = (network(components.build_fit(maps[0], other)) for other in maps)
    assert (len(networks), network.window_size, network.sample_step) == (24, 64, 2)
    assert mated.shape == (2, 7, 7) and mated.mean() > 0 > unmated.mean()


def test_an_rbm_learns_exclusive_or():
    inputs = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (50, 1))
    mated = inputs[:, 0] != inputs[:, 1]
    rbm = components.Rbm(inputs, mated, epochs=500)
    assert np.array_equal(rbm.compute_log_odds(inputs) > 0, mated)


@pytest.mark.parametrize(
    "call",
    [
        lambda: components.enhance_stft(np.zeros((9, 9)), unknown=1),
        lambda: components.enhance_stft(np.full((9, 9), np.nan)),
        lambda: components.estimate_orientation(np.zeros(9)),
        lambda: components.fit_fomfe(np.full((9, 9), np.nan)),
        lambda: components.fit_fomfe(np.zeros((9, 9)), order=99),
        lambda: components.align_fields(np.zeros((9, 9)), np.zeros((9, 9)), block_size=0),
        lambda: components.build_fit(np.zeros((9, 9)), np.zeros((9, 8))),
        lambda: components.extract_patches(np.zeros((2, 9, 9, 2)), stride=0),
        lambda: components.load_pair_networks()["fit-64"](np.zeros((2, 40, 40, 3))),
        lambda: components.Rbm(np.zeros((3, 2)), [True, False]),
    ],
)
def test_invalid_arguments_are_input_errors(call):
    with pytest.raises(ridgepair.InputError):
        call()
