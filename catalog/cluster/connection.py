"""Reaching a Dask scheduler, and running tasks on it a few at a time."""

from __future__ import annotations

import atexit
import logging
import weakref
from collections.abc import Callable, Sequence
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
        if isinstance(scheduler, self._dask.Client):
            self._client = scheduler
        elif scheduler == "local":
            self._client = _local_client()
        else:
            self._client = self._connected(scheduler)
            weakref.finalize(self, self._client.close)
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            fix = f"Start some: dask worker {self._client.scheduler.address}"
            raise Refusal("no-workers", f"No worker joined the cluster in {WORKER_SECONDS} s.", [fix]) from error

    def _connected(self, address: Any) -> Any:
        fixes = ["Give the address that `dask scheduler` prints, such as tcp://HOST:8786, or: --scheduler local"]
        if not isinstance(address, str) or not address.rpartition(":")[2].isdecimal():
            raise Refusal("no-scheduler", f"{address!r} is not a scheduler's address.", fixes)
        try:
            return self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise Refusal("no-scheduler", f"No Dask scheduler answers at {address}: {error}", fixes) from error

    @property
    def threads(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)

    def map(self, title: str, work: Callable[[Job], Result], jobs: Sequence[Callable[[], Job]]) -> list[Result]:
        """Results in the order of the jobs, each of which is made only when a worker is nearly ready for it.

        A task holds all that it needs, so the scheduler can run it again if its worker dies.
        """
        waiting, places, results = iter(enumerate(jobs)), {}, {}
        running = self._dask.as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for place, job in islice(waiting, max(count, 0)):
                places[future := self._client.submit(work, job(), pure=False)] = place
                running.add(future)

        try:
            with stage(title) as progress:
                submit(2 * self.threads)
                for future in running:
                    results[places.pop(future)] = self._result(future)
                    submit(2 * self.threads - len(places))
                    if progress:
                        progress(len(results), len(jobs))
        finally:
            if places:
                self._client.cancel(list(places))
        return [results[place] for place in range(len(jobs))]

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except self._dask.KilledWorker as error:
            fixes = ["Give each worker more memory, or fewer threads: dask worker --nthreads 1 --memory-limit 2GB"]
            raise Refusal("workers-died", "One part of the job ended every worker that tried it.", fixes) from error
        except ImportError as error:
            fixes = ["Install the same Tensity on the scheduler and on every worker."]
            raise Refusal("workers-differ", f"A worker cannot run the job: {error}.", fixes) from error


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
