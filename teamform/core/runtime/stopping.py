"""The stopping rule that every run is given."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from teamform.errors import InputError


class SolvingClock:
    """A monotonic clock that stands still while code is loaded or compiled."""

    def __init__(self) -> None:
        self._lost = 0.0
        self._pauses = 0
        self._paused_at = 0.0
        self._lock = threading.Lock()

    def __call__(self) -> float:
        with self._lock:
            return (self._paused_at if self._pauses else time.monotonic()) - self._lost

    def charge(self, seconds: float) -> None:
        """Count solving that was done elsewhere while it stood still."""
        with self._lock:
            self._lost -= seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            if not self._pauses:
                self._paused_at = time.monotonic()
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                if not self._pauses:
                    self._lost += time.monotonic() - self._paused_at


clock = SolvingClock()


class Stop:
    """Call it between steps: once it is true, return the best valid result so far.

    Without a time limit it is true only after Ctrl-C, and effort must be counted in iterations
    so that the same seed gives the same plan.
    """

    def __init__(self, seconds: float | None = None) -> None:
        self._deadline = math.inf if seconds is None else clock() + seconds
        self._interrupted = threading.Event()

    def __call__(self) -> bool:
        return self.interrupted or clock() >= self._deadline

    @property
    def remaining(self) -> float | None:
        """The seconds left, or None when there is no time limit."""
        return None if self._deadline == math.inf else max(0.0, self._deadline - clock())

    @property
    def interrupted(self) -> bool:
        return self._interrupted.is_set()

    def interrupt(self) -> None:
        self._interrupted.set()

    def share(self, fraction: float) -> "Stop":
        """A rule for one step of the work: that fraction of the time left, and the same Ctrl-C."""
        remaining = self.remaining
        part = Stop(None if remaining is None else remaining * fraction)
        part._interrupted = self._interrupted
        return part

    @contextmanager
    def on_ctrl_c(self) -> Iterator[None]:
        """Turn the first Ctrl-C into a request to stop. A second one interrupts as usual."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def request_stop(*_: object) -> None:
            self.interrupt()
            signal.signal(signal.SIGINT, usual)

        usual = signal.signal(signal.SIGINT, request_stop)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)


def check_time_limit(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"the time limit must be a number of seconds above 0, not {seconds:g}")
