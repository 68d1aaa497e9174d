"""A process that runs one job at a time, and can be killed without harm to any other.

It is a new interpreter, so it inherits no numba state and does not run the caller's script again.
"""

import ctypes
import logging
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from logging.handlers import QueueHandler
from queue import Empty, SimpleQueue
from typing import IO, Any, Literal, NamedTuple

from teamform.core.runtime.stopping import clock
from teamform.errors import TeamformError

IMPORT_SECONDS = 60.0  # For starting, and for importing a job's code.
BEAT_SECONDS = 0.25
SILENCE_SECONDS = 2.0  # How long past its limit a process that cannot report is left alive.
PR_SET_PDEATHSIG = 1
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Reply(NamedTuple):
    kind: Literal["ok", "failed", "timeout", "error", "time left", "log"]
    content: Any = None


class WorkerProcess:
    """The parent's end. Use it from the thread that made it: the process dies with that thread."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ONE_THREAD | os.environ,
            start_new_session=True,  # Ctrl-C is for the parent, and must not fail a job.
        )
        self._killed = False
        self._held: Sequence[bytes] = ()
        self._replies: SimpleQueue[Reply | None] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._killed and self._process.poll() is None

    def run(self, parts: Sequence[bytes], limit: float | None) -> Reply:
        """Call a pickled function with its pickled arguments. The value comes back pickled."""
        held = dict(enumerate(self._held))
        news = [None if part == held.get(i) else part for i, part in enumerate(parts)]
        level = logging.getLogger("teamform").getEffectiveLevel()
        with suppress(OSError, ValueError):  # If it has died, the listener says so.
            _write(self._process.stdin, (news, limit, level))
        reply = self._await_end()
        self._held = parts if reply.kind == "ok" else ()
        return reply

    def kill(self) -> None:
        """End it, and whatever it started."""
        if self._killed:  # Its id may be another process's by now.
            return
        self._killed = True
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]

    def _await_end(self) -> Reply:
        left = IMPORT_SECONDS
        while left > 0:
            try:
                reply = self._replies.get(
                    timeout=min(left + SILENCE_SECONDS, threading.TIMEOUT_MAX)
                )
            except Empty:
                break
            if reply is None:
                return Reply("failed", self._cause_of_death())
            if reply.kind == "time left":
                left = reply.content
            elif reply.kind == "log":
                logging.getLogger(reply.content.name).handle(reply.content)
            else:
                return reply
        self.kill()
        return Reply("timeout", "it ran past its time limit")

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SILENCE_SECONDS)
        self.kill()
        if (status := self._process.wait()) < 0:
            return f"its process died: {signal.strsignal(-status)}"
        return f"its process exited with status {status}"

    def _listen(self) -> None:
        _read_all(self._process.stdout, self._replies.put)
        self._replies.put(None)


def _write(pipe: Any, message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _read_all(pipe: Any, receive: Callable[[Any], None]) -> None:
    with pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            receive(pickle.load(pipe))


class _Parent:
    """The worker's end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.RLock()
        self._deadline = math.inf

    def allow(self, seconds: float | None) -> None:
        with self._lock:
            self._deadline = math.inf if seconds is None else clock() + seconds
            self.send(Reply("time left", self._deadline - clock()))

    def beat(self) -> None:
        """Only this process knows how long its clock has stood still for the compiler."""
        while True:
            time.sleep(BEAT_SECONDS)
            with self._lock:
                if self._deadline < math.inf:
                    self.send(Reply("time left", self._deadline - clock()))

    def finish(self, reply: Reply) -> None:
        with self._lock:
            self._deadline = math.inf
            self.send(reply)

    def put_nowait(self, record: logging.LogRecord) -> None:
        self.send(Reply("log", record))

    def send(self, reply: Reply) -> None:
        with self._lock:
            try:
                _write(self._pipe, reply)
            except OSError:
                os._exit(1)


_parent: _Parent | None = None


def allow(seconds: float | None) -> None:
    """From inside a job: replace its limit by this many seconds from now, or by none.

    A job that imports a plugin calls it with `IMPORT_SECONDS` before, and with its limit after.
    """
    if _parent is not None:
        _parent.allow(seconds)


def serve() -> None:
    """Run jobs until the parent goes."""
    global _parent
    requests, _parent = _take_pipes()
    if sys.platform == "linux":  # Closed pipes go unnoticed while a job holds the GIL.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    jobs: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        _read_all(requests, jobs.put)
        os._exit(0)

    for target in (listen, _parent.beat):
        threading.Thread(target=target, daemon=True).start()
    logger = logging.getLogger("teamform")
    logger.addHandler(QueueHandler(_parent))  # type: ignore[arg-type]
    logger.propagate = False
    held: list[Any] = []
    while True:
        news, limit, level = jobs.get()
        logger.setLevel(level)
        _parent.finish(_call(held, news, limit))


def _take_pipes() -> tuple[IO[bytes], _Parent]:
    """Keep stdin and stdout for the parent. What a job prints, even from C, goes to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, _Parent(replies)


def _call(held: list[Any], news: Sequence[bytes | None], limit: float | None) -> Reply:
    try:
        allow(IMPORT_SECONDS)
        held[:] = [held[i] if part is None else pickle.loads(part) for i, part in enumerate(news)]
        function, *arguments = held
        allow(limit)
        value = function(*arguments)
        allow(IMPORT_SECONDS)
        return Reply("ok", pickle.dumps(value))
    except TeamformError as error:
        return Reply("error", error)
    except BaseException as error:
        logging.getLogger(__name__).debug("A job failed", exc_info=error)
        return Reply("failed", f"{type(error).__name__}: {error}")
