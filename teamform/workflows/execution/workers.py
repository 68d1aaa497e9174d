"""Running jobs in parallel, here or on Dask, so that one job's fault is no other's.

Either way a job runs in a `WorkerProcess`, watched by a thread: one of ours, or a Dask worker's.
"""

import logging
import pickle
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar
from uuid import uuid4

from teamform.core.runtime.cores import cores
from teamform.errors import InputError, TeamformError
from teamform.workflows.execution.worker_process import Reply, WorkerProcess

CONNECT_SECONDS = 10
LARGE_BYTES = 4096  # An argument above this size is sent to a cluster on its own, and so once.

Value = TypeVar("Value")
Share = Callable[[bytes], Any]
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finished(Generic[Value]):
    index: int  # The job's place among the jobs.
    status: Literal["ok", "failed", "timeout"]
    value: Value | None
    reason: str | None
    seconds: float  # By the wall clock, with any importing and compiling.


def run_jobs(
    function: Callable[..., Value],
    jobs: Iterable[Sequence[Any]],
    *,
    limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Generator[Finished[Value], None, None]:
    """Call a module's top-level `function(*job)` for each job, and yield each as it finishes.

    A job that raises or kills its process has `failed`, and one that takes more than `limit`
    seconds, importing `function` and compiling aside, is a `timeout`. Only a `TeamformError` ends
    the whole map. Closing the generator kills the workers.

    An argument that is the same object from job to job is sent once, so do not change it.
    `workers` defaults to the number of cores. `scheduler` is the address of a Dask scheduler.
    """
    check_workers(workers, scheduler)
    session = uuid4().hex
    places: dict[Future[tuple[Reply, float]], int] = {}
    pool = _local(session, workers, places) if scheduler is None else _cluster(session, scheduler)
    with pool as (executor, share):
        for index, parts in enumerate(_pickled(function, jobs, share)):
            places[executor.submit(_watch, session, limit, *parts)] = index
        for future in as_completed(places):
            try:
                reply, seconds = future.result()
            except Exception as error:
                place = f"the cluster at {scheduler}" if scheduler else "a worker process"
                raise TeamformError(f"cannot go on with {place}: {error!r}") from error
            yield _finished(places.pop(future), reply, seconds)


def check_workers(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and scheduler is not None:
        raise InputError("a scheduler brings its own workers: give one or the other")
    if workers is not None and workers < 1:
        raise InputError("there must be at least one worker")


def _pickled(function: object, jobs: Iterable[Sequence[Any]], share: Share) -> Iterator[list[Any]]:
    latest: dict[int, tuple[object, Any]] = {}
    for job in jobs:
        for place, part in enumerate((function, *job)):
            if place not in latest or latest[place][0] is not part:
                latest[place] = part, share(pickle.dumps(part))
        yield [latest[place][1] for place in range(1 + len(job))]


def _finished(index: int, reply: Reply, seconds: float) -> Finished[Any]:
    if reply.kind == "error":
        raise reply.content
    if reply.kind != "ok":
        status: Any = reply.kind
        return Finished(index, status, None, reply.content, seconds)
    try:
        return Finished(index, "ok", pickle.loads(reply.content), None, seconds)
    except Exception as error:
        return Finished(index, "failed", None, f"its result cannot be read: {error}", seconds)


# Each thread's process, and the call of `run_jobs` that it serves. The next call gets a new one,
# because plugins may have been edited in between.
_processes: dict[int, tuple[str, WorkerProcess]] = {}


def _watch(session: str, limit: float | None, *parts: bytes) -> tuple[Reply, float]:
    thread = threading.get_ident()
    owner, process = _processes.get(thread, (None, None))
    if process is None or owner != session or not process.alive:
        if process is not None:
            process.kill()
        process = WorkerProcess()
        _processes[thread] = session, process
    started = time.monotonic()
    return process.run(parts, limit), time.monotonic() - started


def _dismiss(session: str) -> None:
    for thread, (owner, process) in list(_processes.items()):
        if owner == session:
            _processes.pop(thread, None)
            process.kill()


@contextmanager
def _local(
    session: str, workers: int | None, futures: Iterable[Future[Any]]
) -> Iterator[tuple[Executor, Share]]:
    executor = ThreadPoolExecutor(workers or cores())
    try:
        yield executor, bytes
    finally:
        running = {future for future in futures if not future.cancel()}
        while running:  # A thread may be just about to start its process.
            _dismiss(session)
            running = wait(running, timeout=0.05).not_done
        _dismiss(session)
        executor.shutdown()


@contextmanager
def _cluster(session: str, address: str) -> Iterator[tuple[Executor, Share]]:
    try:
        from distributed import Client
    except ImportError:
        raise TeamformError("a scheduler needs Dask: install teamform[dask]") from None
    # Dask logs its own tracebacks as it gives up on a scheduler, even after its client is closed.
    logging.getLogger("distributed.client").addFilter(_has_no_traceback)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None

    def share(part: bytes) -> Any:
        # A task, unlike scattered data, is made again if the worker that holds it is lost.
        return client.submit(bytes, part) if len(part) > LARGE_BYTES else part

    with client:
        if not client.nthreads():
            logger.warning("The scheduler at %s has no workers yet. Waiting for one.", address)
        executor = client.get_executor(pure=False)
        try:
            yield executor, share
        finally:
            with suppress(Exception):  # The cluster may be what failed.
                executor.shutdown(wait=False)
                client.run(_dismiss, session, on_error="ignore")


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info
