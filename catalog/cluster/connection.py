"""Reaching a Dask scheduler, and running tasks on it a few at a time."""

from __future__ import annotations

import atexit
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, closing, nullcontext
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from ..progress import stage
from ..refusal import Refusal, optional

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
WORKER_SECONDS = 120


class Cluster:
    """`scheduler` is an address, "local", or a `distributed.Client`, which is left open."""

    def __init__(self, scheduler: Any) -> None:
        self._dask = optional("distributed", "dask")
        self._scheduler = _local_client() if scheduler == "local" else scheduler
        with self._connection() as client:
            try:
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError as error:
                fix = f"Start some: dask worker {client.scheduler.address}"
                raise Refusal("no-workers", f"No worker joined the cluster in {WORKER_SECONDS} s.", [fix]) from error
            self.threads = _threads(client)

    def _connection(self) -> AbstractContextManager[Any]:
        """An address is connected to for each stage of work, so that a plan kept for later holds nothing open."""
        if isinstance(address := self._scheduler, self._dask.Client):
            return nullcontext(address)
        fixes = ["Give the address that `dask scheduler` prints, such as tcp://HOST:8786, or: --scheduler local"]
        if not isinstance(address, str) or not address.rpartition(":")[2].isdecimal():
            raise Refusal("no-scheduler", f"{address!r} is not a scheduler's address.", fixes)
        try:
            return closing(self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise Refusal("no-scheduler", f"No Dask scheduler answers at {address}: {error}", fixes) from error

    def map(self, title: str, work: Callable[[Job], Result], jobs: Sequence[Callable[[], Job]]) -> list[Result]:
        """Results in the order of the jobs, each of which is made only when a worker is nearly ready for it.

        A task holds all that it needs, so the scheduler can run it again if its worker dies.
        """
        waiting, places, results = iter(enumerate(jobs)), {}, {}
        with self._connection() as client, stage(title) as progress:
            running = self._dask.as_completed(loop=client.loop)
            try:
                while len(results) < len(jobs):
                    for place, job in islice(waiting, max(2 * _threads(client) - len(places), 0)):
                        places[future := client.submit(work, job(), pure=False)] = place
                        running.add(future)
                    for future in running.next_batch():
                        results[places.pop(future)] = self._result(future)
                    if progress:
                        progress(len(results), len(jobs))
            finally:
                if places:
                    client.cancel(list(places))
        return [results[place] for place in range(len(jobs))]

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except self._dask.KilledWorker as error:
            fixes = ["Give each worker more memory, or fewer threads: dask worker --nthreads 1 --memory-limit 2GB"]
            raise Refusal("workers-died", "One part of the job ended every worker that tried it.", fixes) from error
        except CancelledError as error:
            cause = "The scheduler stopped, or cancelled the job."
            raise Refusal("no-scheduler", cause, ["See its log, and run the job again."]) from error
        except ImportError as error:
            fixes = ["Install the same Tensity on the scheduler and on every worker."]
            raise Refusal("workers-differ", f"A worker cannot run the job: {error}.", fixes) from error


def _threads(client: Any) -> int:
    return max(sum(client.nthreads().values()), 1)


@cache
def _local_client() -> Any:
    """One worker process for each core, for as long as this process lives.

    A scheduler runs any code that it is sent, so a throwaway certificate shuts out the machine's other users.
    """
    distributed = optional("distributed", "dask")
    optional("cryptography", "dask")
    cluster = distributed.LocalCluster(
        host="127.0.0.1",
        threads_per_worker=1,
        security=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    client = distributed.Client(cluster, set_as_default=False)
    atexit.register(cluster.close)
    atexit.register(client.close)
    return client
