"""How the programs replace a file. All of them share one routine, so `run` stands for the rest."""

import os
import resource
import signal
import subprocess

import numpy as np
import pytest

RUN = ("run", "lrn size=3", "-i", "x.npy", "-o", "y.npy")


@pytest.fixture(autouse=True)
def _files(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((1, 4, 5000), np.float32))
    (tmp_path / "y.npy").write_text("earlier")


def assert_untouched(folder):
    assert sorted(os.listdir(folder)) == ["x.npy", "y.npy"]
    assert (folder / "y.npy").read_text() == "earlier"


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(saltern, tmp_path, mode):
    (tmp_path / "y.npy").chmod(mode)
    saltern(*RUN)
    assert (tmp_path / "y.npy").stat().st_mode & 0o777 == mode
    assert np.load(tmp_path / "y.npy").shape == (1, 4, 5000)


def test_a_link_is_followed_to_a_new_file_with_the_longest_name(saltern, tmp_path):
    name = "n" * 255
    (tmp_path / "link").symlink_to(name)
    saltern(*RUN[:-1], "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / name).stat().st_mode == (tmp_path / "x.npy").stat().st_mode


@pytest.mark.parametrize("again", ["y.npy", "./y.npy", "../link"])
def test_one_file_for_two_outputs_is_refused(saltern, tmp_path, again):
    (tmp_path.parent / "link").unlink(missing_ok=True)
    (tmp_path.parent / "link").symlink_to(tmp_path / "y.npy")
    assert "two outputs" in saltern(*RUN, "-o", again, status=2)
    assert_untouched(tmp_path)


def test_a_full_disk_leaves_the_old_file(saltern, tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "cannot write y.npy" in saltern(*RUN, status=1, preexec_fn=fill_disk)
    assert_untouched(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_draft(build, tmp_path, number):
    def draft_has_data():
        try:
            return any(file.stat().st_size for file in tmp_path.glob(".*"))
        except FileNotFoundError:
            return False

    words = [build / "bin/saltern", "run", "vol2col kernel=2000", *RUN[2:]]
    options = {"cwd": tmp_path, "preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with subprocess.Popen(words, **options) as run:
        while run.poll() is None and not draft_has_data():
            pass
        run.send_signal(number)
    assert run.returncode == -number
    assert_untouched(tmp_path)
