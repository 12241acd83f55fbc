"""The `tensity` process. It handles signals before it imports anything, since imports are most of a short run."""

import _thread
import atexit
import gc
import os
import signal
import sys
import time

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_REPEAT_SECONDS = 0.2
_SHOW_CURSOR = b"\x1b[?25h"


class _Interruption:
    """A signal handler that unwinds the stack, so that scratch files are removed.

    Libraries print a `KeyboardInterrupt`, turn it into another error or swallow it. So the process says nothing more
    after the signal, and the exception is raised again until the process has ended.
    """

    def __init__(self) -> None:
        self.signal, self._is_muted = 0, False

    def __call__(self, number: int, frame: object) -> None:
        if not self.signal:
            self.signal = number
            _thread.start_new_thread(self._repeat, ())
            if number == signal.SIGINT:  # A progress bar may have hidden the cursor.
                _say(_SHOW_CURSOR * os.isatty(2) + b"\nInterrupted. No file is left half written.\n")
            _mute(1, 2)
            self._is_muted = True
        if self._is_muted and sys.exception() is None:  # A second signal breaks into neither this nor the clean-up.
            raise KeyboardInterrupt

    def _repeat(self) -> None:
        while True:
            time.sleep(_REPEAT_SECONDS)
            _thread.interrupt_main(signal.Signals(self.signal))


def _say(message: bytes) -> None:
    try:  # noqa: SIM105 - contextlib is not imported yet
        os.write(2, message)
    except OSError:
        pass


def _mute(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def start() -> None:
    interruption = _Interruption()
    try:
        for number in _SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:  # as it is for a script's background job
                signal.signal(number, interruption)
        _run()
    finally:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        if interruption.signal == signal.SIGINT:
            raise KeyboardInterrupt  # Python then ends by the signal, which also stops a shell's loop.
        if interruption.signal:
            sys.exit(128 + interruption.signal)


def _run() -> None:
    gc.set_threshold(100_000)  # Collecting garbage during imports and at exit would take a tenth of a run.
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # Looking for them reads every installed package.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # Idle BLAS threads would spin for a tenth of a second.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: PTH123, SIM115 - closed, as some schedulers leave it
    from .cli import main
    from .terminal import REFUSED

    try:
        main(prog_name="tensity")
    except OSError as error:  # As when standard output is a file on a full disk.
        _say(f"Stopped: {error}\n".encode(errors="replace"))
        _mute(1, 2)  # Or the flush at exit would fail again.
        sys.exit(REFUSED)
