import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from joblib import cpu_count

from formats.errors import Cancelled, InputError
from regress.parallel import run_jobs

SCRIPT = """
import os, signal, subprocess, sys, tempfile, time
from regress.parallel import run_jobs

def work(job):
    tempfile.mkstemp()
    print(os.getpid(), flush=True)
    time.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    run_jobs(work, [1], print, lambda count: None)
except KeyboardInterrupt:
    sys.exit(7)
"""


def has_ended(pid):
    for _ in range(300):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:  # An orphan can be reaped between any two questions about it.
            return True
        time.sleep(0.1)
    return False


def test_every_result_is_kept_and_counted():
    kept, counts = [], []
    run_jobs(abs, [-1, -2, -3], kept.append, counts.append)
    assert (sorted(kept), counts[0], counts[-1]) == ([1, 2, 3], 0, 3)


def test_cancelling_stops_a_job_midway_with_its_child_and_its_files(tmp_path, monkeypatch):
    def work(job):
        tempfile.mkstemp()
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        for pid in (child.pid, os.getpid()):
            Path(job[0], f"{pid}.pid").touch()
        time.sleep(600)

    def cancel(count):
        # Every worker must be midway: a child born during the kill is missed, and this one has no lifeline.
        if len(list(tmp_path.glob("*.pid"))) == 2 * min(cpu_count(), 9):
            raise Cancelled

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(Cancelled):  # The jobs in the queue are too large for a pipe to hold.
        run_jobs(work, [(str(tmp_path), bytes(10**6))] * 9, print, cancel)
    assert all(path.suffix == ".pid" and has_ended(int(path.stem)) for path in tmp_path.iterdir())


def test_a_killed_worker_is_explained():
    with pytest.raises(InputError, match=r"was killed.*resume"):
        run_jobs(os._exit, [1], print, lambda count: None)


@pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX signals")
@pytest.mark.parametrize("ctrl_c", [True, False])
def test_no_worker_outlives_ctrl_c_or_a_killed_parent(tmp_path, ctrl_c):
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as program:
        worker = int(program.stdout.readline())
        if ctrl_c:
            os.killpg(program.pid, signal.SIGINT)
            assert (program.stderr.read(), program.wait(), list(tmp_path.iterdir())) == (b"", 7, [])
        else:
            program.kill()
        assert has_ended(worker)


def test_a_cluster_that_stops_in_mid_run_is_explained(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=0, local_directory=str(tmp_path), **options) as cluster:

        def stop(count):
            if cluster.scheduler.tasks:
                cluster.close()

        with pytest.raises(InputError, match=r"lost a job or stopped.*resume"):
            run_jobs(abs, [1], print, stop, cluster.scheduler_address)
