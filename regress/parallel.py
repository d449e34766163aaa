"""Independent jobs on this machine's cores, or on a Dask cluster that the researcher names."""

import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from multiprocessing import Pipe
from typing import Any, TypeVar

from formats.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")
_CONNECT_TIMEOUT_S = 10
_POLL_S = 0.1
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_RESUME = "What was finished is kept; start the same run again to resume."


def run_jobs(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    keep: Callable[[Result], object],
    report: Callable[[int], None],
    scheduler: str | None = None,
) -> None:
    """Hands each result to ``keep`` as it comes.

    ``report`` hears ten times a second how many are done. If either raises, the jobs stop at once.
    """
    from joblib import cpu_count

    report(0)
    if not jobs:
        return
    # loky fails on being stopped while it holds more jobs than its queue does, so it gets one a core.
    at_once = len(jobs) if scheduler else min(cpu_count(), len(jobs))
    with _cluster(scheduler) if scheduler else _cores(at_once) as executor:
        unsent, done = iter(jobs), 0
        waiting: set[Future[Result]] = set()
        while done < len(jobs):
            waiting |= {executor.submit(work, job) for job in islice(unsent, at_once - len(waiting))}
            finished, waiting = wait(waiting, _POLL_S, FIRST_COMPLETED)
            for future in finished:
                keep(future.result())
            done += len(finished)
            report(done)


@contextmanager
def _cores(count: int) -> Iterator[Executor]:
    # Unlike the standard pool, loky's can be stopped in mid-job, and does not run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    lifeline, held = Pipe(duplex=False)
    with lifeline, held, tempfile.TemporaryDirectory(prefix="breastplan-") as scratch:
        executor = ProcessPoolExecutor(
            count,
            initializer=_start_worker,
            initargs=(lifeline, scratch),
            env=dict.fromkeys(_THREAD_COUNTS, "1"),
        )
        try:
            yield executor
        except BrokenProcessPool as error:
            raise InputError(f"A worker was killed, perhaps for lack of memory. {_RESUME}") from error
        finally:
            executor.shutdown(kill_workers=True)


def _start_worker(lifeline: Any, scratch: str) -> None:
    def end_with_parent() -> None:
        try:
            lifeline.recv()  # Nothing is ever sent: this ends when the parent does.
        finally:
            os._exit(1)

    # Ctrl-C is the parent's to handle, and so are the files that a stopped worker leaves.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(scheduler: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("A cluster needs Dask. Install breastplan with its `cluster` extra.") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
    with client:  # Closing it withdraws the jobs that have not started.
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError) as error:
            raise InputError(f"The cluster at {scheduler} lost a job or stopped. {_RESUME}") from error
