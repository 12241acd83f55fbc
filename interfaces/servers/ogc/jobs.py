"""A pygeoapi job manager that keeps jobs in memory, queues them, and keeps a refusal as data."""

from __future__ import annotations

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event, Lock
from typing import Any

from pygeoapi.process.base import JobNotFoundError
from pygeoapi.process.manager.base import BaseManager
from pygeoapi.util import JobStatus, RequestedProcessExecutionMode, get_current_datetime

from ....planner.requests.actions import Data
from ..pool import Outcome, Pool, busy
from .processes import JSON, OUTPUT, TensityProcessor, pool_for

MOST_WAITING = 100
MOST_KEPT = 1000
MOST_KEPT_BYTES = 200_000_000


@dataclass
class Job:
    record: Data
    """In the form that pygeoapi's pages read."""
    is_document: bool
    stop: Event = field(default_factory=Event)
    outcome: Outcome | None = None

    def report(self, status: JobStatus, message: str, *moments: str) -> None:
        times = dict.fromkeys(("updated", *moments), get_current_datetime())
        progress = 100 if "finished" in moments else 0
        self.record = self.record | times | {"status": status.value, "message": message, "progress": progress}

    def result(self) -> Data:
        """Raises the refusal, if the job ended in one."""
        assert self.outcome is not None
        if self.outcome.code:
            raise self.outcome.refusal()
        reply = json.loads(self.outcome.content)
        return {OUTPUT: {"value": reply, "mediaType": JSON}} if self.is_document else reply


class Jobs(BaseManager):
    """A `Refusal` passes through pygeoapi, for the server to send."""

    def __init__(self, manager_def: Data) -> None:
        super().__init__(manager_def)
        self.is_async = True
        self._jobs: dict[str, Job] = {}
        self._lock = Lock()
        self._queue = ThreadPoolExecutor(manager_def["workers"])

    def execute_process(
        self,
        process_id: str,
        data_dict: Data,
        execution_mode: Any = None,
        requested_outputs: Any = None,
        subscriber: Any = None,
        requested_response: Any = "raw",
    ) -> Any:
        processor = self.get_processor(process_id)
        assert isinstance(processor, TensityProcessor)
        request, pool = processor.request(data_dict), pool_for(processor.limits)
        identifier = str(uuid.uuid4())
        record = {"identifier": identifier, "process_id": process_id, "mimetype": JSON, "finished": None}
        job = Job(record, requested_response == "document")
        job.report(JobStatus.accepted, "Waiting for a worker", "created", "started")
        self._add(identifier, job)
        if execution_mode is RequestedProcessExecutionMode.respond_async:
            self._queue.submit(_do, job, request, pool)
            return identifier, JSON, None, JobStatus.accepted, {"Preference-Applied": "respond-async"}
        _do(job, request, pool)
        return identifier, JSON, job.result(), JobStatus.successful, None

    def _add(self, identifier: str, job: Job) -> None:
        """The oldest finished jobs make room."""
        with self._lock:
            sizes = {name: len(kept.outcome.content) for name, kept in self._jobs.items() if kept.outcome}
            if len(self._jobs) - len(sizes) >= MOST_WAITING:
                raise busy()
            held = sum(sizes.values())
            for name, size in sizes.items():
                if len(self._jobs) < MOST_KEPT and held <= MOST_KEPT_BYTES:
                    break
                del self._jobs[name]
                held -= size
            self._jobs[identifier] = job

    def job(self, job_id: str) -> Job:
        if (job := self._jobs.get(job_id)) is None:
            raise JobNotFoundError
        return job

    def get_job(self, job_id: str) -> Data:
        return self.job(job_id).record

    def get_jobs(self, status: Any = None, limit: int | None = None, offset: int | None = None) -> Data:
        with self._lock:
            records = [job.record for job in reversed(self._jobs.values())]
        return {"jobs": records[offset:][:limit], "numberMatched": len(records)}

    def get_job_result(self, job_id: str) -> tuple[str, Any]:
        return JSON, self.job(job_id).result()

    def delete_job(self, job_id: str) -> bool:
        with self._lock:
            self.job(job_id).stop.set()
            del self._jobs[job_id]
        return True


def _do(job: Job, request: Data, pool: Pool) -> None:
    job.outcome = pool.ask(request, job.stop, lambda: job.report(JobStatus.running, "Running", "started"))
    if job.outcome.code:
        job.report(JobStatus.failed, str(job.outcome.refusal()), "finished")
    else:
        job.report(JobStatus.successful, "Done", "finished")
