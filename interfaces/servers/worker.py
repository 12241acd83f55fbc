"""The process in which requests are answered. It is confined to the root folder for as long as it lives."""

from __future__ import annotations

import logging
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from ...catalog.refusal import Refusal
from .drivers import keep_known_drivers
from .limits import MOST_REPLY_BYTES


def work(pipe: Connection, root: Path, other_drivers: set[str]) -> None:
    """Say that we are ready, and then answer each request with its code of refusal, if any, and its reply."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwinding removes a half-written file
    os.dup2(2, 1)  # standard output may be the server's channel to its client
    os.environ["PROJ_NETWORK"] = "OFF"

    from ...catalog.files.access import confined
    from ...planner.requests.messages import answer, encode, refused
    from ...planner.requests.plan_cache import PlanCache

    keep_known_drivers(other_drivers)
    os.chdir(root)
    cache = PlanCache()
    with confined(root), suppress(EOFError, ConnectionError):
        pipe.send("ready")
        while True:
            request = pipe.recv()
            try:
                reply = answer(request, cache)
                if len(content := encode(reply)) > MOST_REPLY_BYTES:
                    cause = f"The reply would be over {MOST_REPLY_BYTES // 10**6} MB."
                    raise Refusal("too-large", cause, ["Write the result to a file with `output`, or set `rows`."])
            except Exception as error:
                cache = PlanCache()
                content = encode(reply := refused(_as_refusal(error)))
            pipe.send((reply["refusal"]["code"] if "refusal" in reply else None, content))


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, MemoryError):
        return Refusal("out-of-memory", "There is not enough memory for this.", ["Ask on fewer regions."])
    logging.getLogger("tensity").exception("A request failed.")
    return Refusal("internal-error", f"Tensity failed with {type(error).__name__}. The server's log has the details.")
