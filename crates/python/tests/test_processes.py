import os
import signal
import threading

import pytest
import ridgepair


def run_in_forked_child(function):
    """Returns whether `function` returns true in a child. The alarm ends a hang."""
    process_id = os.fork()
    if process_id == 0:
        try:
            signal.alarm(120)
            os._exit(0 if function() else 1)
        finally:
            os._exit(2)
    return os.waitpid(process_id, 0)[1] == 0


def test_a_gallery_loaded_before_a_fork_is_searched_in_the_child(pipeline, directory, latent_file):
    gallery = pipeline.load(directory / "g")

    def search():
        return [(c.id, c.score) for c in gallery.search(pipeline.latent(latent_file)).candidates]

    def search_on_three_threads():
        ridgepair.set_thread_count(3)
        return search() == expected and len(os.listdir("/proc/self/task")) == 1 + 3

    expected = search()
    assert run_in_forked_child(lambda: search() == expected)
    assert run_in_forked_child(search_on_three_threads)
    assert search() == expected


def test_a_loaded_gallery_follows_other_processes(pipeline, run_command, plain_prints, tmp_path):
    (ann, _), (bob, latent_path) = plain_prints
    run_command("enroll", tmp_path / "g", ann)
    gallery, latent = pipeline.load(tmp_path / "g"), pipeline.latent(latent_path)
    run_command("enroll", tmp_path / "g", bob)
    assert gallery.search(latent).candidates[0].id == bob.stem
    run_command("gallery", "remove", tmp_path / "g", bob.stem)
    assert (gallery.ids, len(gallery), gallery.search(latent).searched) == ([ann.stem], 1, 1)


def test_a_signal_interrupts_an_enrolment(pipeline, plain_prints, tmp_path):
    prints = [ridgepair.Reference(plain_prints[0][0], str(number)) for number in range(5000)]
    # A background process inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        pipeline.enroll(tmp_path / "g", prints)
    assert len(pipeline.load(tmp_path / "g")) < len(prints)
