import os
import zlib

import numpy as np
import pytest
import ridgepair
from PIL import Image

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Makes Ray a single node that binds to loopback.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


@pytest.fixture(scope="module")
def ray():
    import ray

    ray.init(
        address="local",
        num_cpus=2,
        num_gpus=0,
        include_dashboard=False,
        object_store_memory=100_000_000,
        _node_ip_address="127.0.0.1",
    )
    yield ray
    ray.shutdown()


def test_shards_match_one_gallery_and_a_lost_one_is_restarted_or_reported(
    ray, pipeline, directory, latent_file, expected, tmp_path
):
    from ridgepair.cluster import ShardedGallery, ShardError

    paths = [tmp_path / "0", tmp_path / "1"]
    gallery = ShardedGallery(paths, create=True)
    assert len(gallery.enroll(ridgepair.read_manifest(directory / "references.csv")).added) == 6
    assert all(len(pipeline.load(path)) > 0 for path in paths)
    latent = pipeline.latent(latent_file)

    def assert_complete():
        ranking = gallery.search(latent)
        found = [(candidate.id, candidate.score) for candidate in ranking.candidates]
        assert found == [(c["id"], np.float32(c["score"])) for c in expected["candidates"]]
        assert (ranking.searched, ranking.false_alarm_rate) == (6, expected["false_alarm_rate"])

    assert_complete()
    ray.kill(gallery.actors[0], no_restart=False)
    assert_complete()
    ray.kill(gallery.actors[1], no_restart=True)
    with pytest.raises(ShardError, match="1 failed"):
        for _ in range(100):
            # Killing is not instant, and until it is done the answer must be whole.
            assert_complete()
    with pytest.raises(ShardError, match="absent"):
        ShardedGallery([paths[0], tmp_path / "absent"]).search(latent)


def test_split_and_enrolment_assign_each_id_to_the_same_shard(
    ray, pipeline, run_command, directory, plain_prints, tmp_path
):
    from ridgepair.cluster import ShardedGallery

    pages = [Image.open(path) for finger in plain_prints for path in finger]
    pages[0].save(tmp_path / "card.tif", save_all=True, append_images=pages[1:])
    prints = [*ridgepair.read_manifest(directory / "references.csv"), tmp_path / "card.tif"]
    pipeline.enroll(tmp_path / "whole", prints)
    split_paths, enrolled_paths = ([tmp_path / f"{name}{n}" for n in (0, 1)] for name in "se")
    run_command("gallery", "split", tmp_path / "whole", *split_paths)
    assert len(ShardedGallery(enrolled_paths, create=True).enroll(prints).added) == 10
    for shard, paths in enumerate(zip(split_paths, enrolled_paths, strict=True)):
        split_ids, enrolled_ids = (pipeline.load(path).ids for path in paths)
        assert split_ids == enrolled_ids
        assert {zlib.crc32(id.encode()) % 2 for id in split_ids} == {shard}

    # In this order every print is in the wrong shard, and still none is enrolled twice.
    enrolled = ShardedGallery(split_paths[::-1]).enroll([*prints, tmp_path / "absent.png"])
    assert (enrolled.added, len(enrolled.already_there), len(enrolled.failed)) == ([], 10, 1)


def test_an_actor_sees_prints_that_another_process_enrols(ray, pipeline, plain_prints, tmp_path):
    from ridgepair.cluster import ShardedGallery

    (ann, _), (bob, latent_path) = plain_prints
    pipeline.enroll(tmp_path / "g", [ann])
    gallery, latent = ShardedGallery([tmp_path / "g"]), pipeline.latent(latent_path)
    assert gallery.search(latent).searched == 1
    pipeline.enroll(tmp_path / "g", [bob])
    assert gallery.search(latent).candidates[0].id == bob.stem


def test_an_actor_that_cannot_be_placed_times_out(ray, tmp_path):
    from ridgepair.cluster import ShardedGallery, ShardError

    options = [{"resources": {"absent": 1}}]
    with pytest.raises(ShardError, match="within 1 s"):
        ShardedGallery([tmp_path / "g"], create=True, actor_options=options, timeout=1)


def test_the_released_manuals_program_runs_unchanged(ray, run_manual_program, monkeypatch, capsys):
    monkeypatch.setattr(ray, "init", lambda: None)  # The fixture has started Ray on loopback.
    run_manual_program("shards.py")
    assert "[<Candidate bob with" in capsys.readouterr().out
