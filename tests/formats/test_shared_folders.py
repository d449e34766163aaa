"""Saves as real processes: killed at every step, and side by side."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from formats.atomic import atomic_folder
from formats.errors import InputError
from formats.writable import ResultFolder, check_writable, only_run_in, written_with

OLD = {"a": "old", "b": "old", "stale": "old", "notes": "hers"}
NEW = {"a": "new", "b": "new", "c": "new", "notes": "hers"}
SAVE = """
import itertools, os, sys, time
from pathlib import Path
from formats.atomic import atomic_folder

folder, text, fatal_move = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
moves, move = itertools.count(), Path.replace

def slow_move(source, target):
    if next(moves) == fatal_move:
        os.kill(os.getpid(), 9)
    time.sleep(0.002)
    move(source, target)

Path.replace = slow_move
with atomic_folder(folder, lambda _: ["stale"]) as scratch:
    for name in "abc":
        (scratch / name).write_text(text)
    print(flush=True)
    sys.stdin.read()
"""


def start(folder, text="new", fatal_move=-1):
    """A save that has written its files, and moves them in once its input is closed."""
    arguments = [sys.executable, "-c", SAVE, folder, text, str(fatal_move)]
    save = subprocess.Popen(
        arguments, cwd=Path(__file__).parents[2], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    save.stdout.readline()
    return save


def finish(save):
    save.communicate()
    return save.returncode


def content(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    for name, text in OLD.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("fatal_move", range(7))
def test_a_later_run_puts_back_the_result_that_a_killed_one_was_replacing(folder, fatal_move):
    assert finish(start(folder, fatal_move=fatal_move)) != 0
    assert any(folder.glob("earlier-*"))
    check_writable(folder)
    assert content(folder) == OLD


def test_a_run_that_is_killed_while_putting_back_loses_nothing(folder):
    assert finish(start(folder, fatal_move=5)) != 0
    assert finish(start(folder, fatal_move=1)) != 0
    check_writable(folder)
    assert content(folder) == OLD


def test_a_file_saved_after_the_kill_is_not_replaced_by_the_one_put_back(folder):
    finish(start(folder, fatal_move=4))
    (folder / "a").write_text("hers")
    check_writable(folder)
    assert (folder / "a").read_text() == "hers"
    assert content(next(folder.glob("earlier-*"))) == {"a": "old", "b": "old", "stale": "old"}


def test_a_later_run_clears_a_killed_ones_scratch_and_leaves_a_live_ones(folder):
    (folder / "earlier-scans").mkdir()
    live, killed = start(folder), start(folder, "killed")
    killed.kill()
    finish(killed)
    check_writable(folder)
    assert {path.read_text() for path in folder.glob(".breastplan-*/*")} == {"new"}
    assert finish(live) == 0
    assert content(folder) == NEW | {"earlier-scans": False}


def test_runs_that_end_at_the_same_moment_do_not_mix_their_files(tmp_path):
    saves = [start(tmp_path / "new", str(number)) for number in range(4)]
    for save in saves:
        save.stdin.close()
    for save in saves:
        with save:
            assert save.wait() == 0
    found = content(tmp_path / "new")
    assert sorted(found) == ["a", "b", "c"] and len(set(found.values())) == 1


def test_a_failed_save_takes_away_the_folders_that_it_made(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "new" / "deeper"):
        raise KeyboardInterrupt
    assert content(tmp_path) == {}


def test_a_file_that_turns_up_during_the_work_is_not_replaced(tmp_path):
    with pytest.raises(InputError, match="in the way"), ResultFolder(tmp_path, lambda _: []).writing() as new:
        (new / "a").write_text("new")
        (tmp_path / "a").write_text("hers")
    assert content(tmp_path) == {"a": "hers"}


def test_an_input_is_known_under_another_name_and_even_if_a_result_wrote_it(folder, tmp_path_factory):
    link = tmp_path_factory.mktemp("elsewhere") / "source"
    os.link(folder / "stale", link)
    with pytest.raises(InputError, match="stale is one of the files being read"):
        ResultFolder(folder, lambda _: ["a", "stale"], [link]).check(["a"])


def test_a_file_that_was_saved_again_after_its_result_is_the_users(folder):
    target = ResultFolder(folder, lambda folder: written_with(folder / "b", ["a"]))
    target.check(["a", "b"])
    os.utime(folder / "a", (0, (folder / "b").stat().st_mtime + 10))
    with pytest.raises(InputError, match="a was saved after the earlier result"):
        target.check(["a", "b"])


def test_a_folder_that_is_filled_file_by_file_takes_one_run_at_a_time(tmp_path):
    with only_run_in(tmp_path), pytest.raises(InputError, match="Another run"), only_run_in(tmp_path):
        pass
    with only_run_in(tmp_path):
        pass
    assert content(tmp_path) == {}
