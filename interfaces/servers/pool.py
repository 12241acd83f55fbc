"""A few worker processes. One that runs over its time, or dies, is replaced, and the server goes on."""

from __future__ import annotations

import json
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from queue import Empty, LifoQueue
from threading import Event
from typing import Any

from ...catalog.refusal import Refusal
from ...planner.requests.messages import check_size, encode, refusal_in, refused
from .drivers import other_raster_drivers
from .limits import Limits
from .worker import work

_STARTING_SECONDS = 120
_UNWINDING_SECONDS = 2
_GLANCE_SECONDS = 0.1


@dataclass(frozen=True)
class Outcome:
    code: str | None
    """That of the refusal, if it is one."""
    content: bytes
    """The reply, as JSON."""

    @classmethod
    def of(cls, refusal: Refusal) -> Outcome:
        return cls(refusal.code, encode(refused(refusal)))

    def refusal(self) -> Refusal:
        return refusal_in(json.loads(self.content))


def _start_uninterruptible(process: BaseProcess) -> None:
    """Ctrl-C reaches the server's whole process group, and a child inherits the signals that are blocked."""
    if sys.platform == "win32":
        return process.start()
    resource_tracker.ensure_running()  # Starting it would unblock them.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Worker:
    def __init__(self, limits: Limits) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=work, args=(theirs, limits.root, other_raster_drivers()), daemon=True)
        _start_uninterruptible(self.process)
        theirs.close()
        self._seconds, self._is_ready = limits.seconds, False

    def ask(self, request: dict[str, Any], stop: Event) -> Outcome:
        try:
            if not self._is_ready:
                self._is_ready = bool(self._receive(_STARTING_SECONDS, stop))
            self._pipe.send(request)
            return Outcome(*self._receive(self._seconds, stop))
        except (EOFError, OSError):
            cause = "The process that worked on this request died, perhaps for want of memory."
            raise Refusal("worker-died", cause, ["Ask on fewer regions, or use the command line."]) from None

    def _receive(self, seconds: float, stop: Event) -> Any:
        deadline = time.monotonic() + seconds
        while not self._pipe.poll(min(seconds, _GLANCE_SECONDS)):
            if stop.is_set():
                raise _cancelled()
            if time.monotonic() >= deadline:
                fixes = ["Ask on fewer regions, or start the server with more --seconds."]
                raise Refusal("timed-out", f"The request was stopped at the limit of {seconds:g} s.", fixes)
        return self._pipe.recv()

    def end(self) -> None:
        self.process.terminate()
        self.process.join(_UNWINDING_SECONDS)
        self.process.kill()
        self.process.join()


class Pool:
    """Safe to call from many threads. The worker used last is used first, since it has the files open."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._workers = [_Worker(limits) for _ in range(limits.workers)]
        self._is_closed = False
        self._idle: LifoQueue[int] = LifoQueue()
        for number in range(limits.workers):
            self._idle.put(number)

    def ask(
        self, request: dict[str, Any], stop: Event | None = None, begin: Callable[[], None] = lambda: None
    ) -> Outcome:
        """Wait for a worker, call `begin`, and wait for the reply. Setting `stop` ends the work."""
        try:
            check_size(len(encode(request)))
            number = self._idle.get(timeout=self.limits.seconds)
        except Refusal as refusal:
            return Outcome.of(refusal)
        except Empty:
            return Outcome.of(busy())
        try:
            if self._is_closed or (stop and stop.is_set()):
                return Outcome.of(_cancelled())
            if not self._workers[number].process.is_alive():
                self._replace(number)
            begin()
            return self._workers[number].ask(request, stop or Event())
        except Refusal as refusal:
            self._replace(number)
            return Outcome.of(refusal)
        finally:
            self._idle.put(number)

    def _replace(self, number: int) -> None:
        self._workers[number].end()
        if not self._is_closed:
            self._workers[number] = _Worker(self.limits)

    def close(self) -> None:
        self._is_closed = True
        for worker in self._workers:
            worker.end()


def busy() -> Refusal:
    return Refusal("busy", "The server has too much work.", ["Try again later, or start it with more --workers."])


def _cancelled() -> Refusal:
    return Refusal("cancelled", "The request was cancelled.")
