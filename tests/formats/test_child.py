import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import psutil
import pytest

from formats.child import Child, ChildStopped

PARENT = """
import os, sys, time
from formats.child import Child
with Child(scratch=sys.argv[1]) as child:
    print(child.call(os.getpid, limit_s=60), flush=True)
    child.call(time.sleep, 600, limit_s=600) if sys.argv[2] == "busy" else time.sleep(600)
"""


def test_one_child_serves_many_calls_and_is_replaced_after_a_crash():
    with Child() as child:
        first = child.call(os.getpid, limit_s=60)
        assert child.call(print, "noise from a library", limit_s=60) is None
        assert child.call(os.getpid, limit_s=60) == first != os.getpid()
        with pytest.raises(ChildStopped, match="invalid literal"):
            child.call(int, "乳房", limit_s=60)
        second = child.call(os.getpid, limit_s=60)
    assert second != first
    assert not psutil.pid_exists(second)


@pytest.mark.parametrize(
    "code",
    [
        "bytearray(2**60)",
        "import numpy; numpy.ones(2**57)",
        "import os; os.write(2, b'  what():  std::bad_alloc'); os._exit(134)",
        pytest.param("import os; os.kill(os.getpid(), 9)", marks=pytest.mark.skipif("os.name == 'nt'")),
    ],
)
def test_a_child_without_memory_is_not_blamed_on_the_file(code):
    with Child() as child, pytest.raises(MemoryError):
        child.call(exec, code, {}, limit_s=60)


def test_a_missing_library_is_not_blamed_on_the_file():
    with Child("no_such_library") as child, pytest.raises(ImportError, match="no_such_library"):
        child.call(import_module, "no_such_library", limit_s=60)


def test_a_users_own_modules_in_the_working_folder_are_not_imported(tmp_path, monkeypatch):
    for name in ("formats", "cli", "pickle"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('hers')")
    monkeypatch.chdir(tmp_path)
    with Child() as child:
        assert Path(child.call(os.getcwd, limit_s=60)).samefile(tmp_path)


def test_ctrl_c_ends_the_child():
    def interrupt(seconds):
        raise KeyboardInterrupt

    with Child() as child:
        pid = child.call(os.getpid, limit_s=60)
        with pytest.raises(KeyboardInterrupt):
            child.call(time.sleep, 600, limit_s=600, waiting=interrupt)
        assert not psutil.pid_exists(pid)


@pytest.mark.parametrize("state", ["busy", "idle"])
def test_a_child_ends_and_clears_its_folder_when_the_parent_is_killed(tmp_path, state):
    scratch = tmp_path / "Müller"
    scratch.mkdir()
    (scratch / "volume.nrrd").touch()
    with subprocess.Popen([sys.executable, "-c", PARENT, scratch, state], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    for _ in range(600):
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                break
        except psutil.NoSuchProcess:
            break
        time.sleep(0.05)
    else:
        child.kill()
        pytest.fail("the child lives on")
    assert not scratch.exists()
