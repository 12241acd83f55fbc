"""Long work says how far it is to whoever listens; the command line draws a bar from that."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Report = Callable[[int, int], None]
Listener = Callable[[str], AbstractContextManager[Report | None]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def stage(title: str) -> AbstractContextManager[Report | None]:
    """Open a stage of work. It yields a function to call with (done, total), or None if nobody listens."""
    listener = _listener.get()
    return listener(title) if listener else nullcontext()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
