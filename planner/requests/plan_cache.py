"""From a request's question to its plan, reusing what earlier requests read and measured."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from ...catalog.files.access import Seen, is_confined, is_unchanged, noting
from ..plans import Plan, best_plan
from ..question.situation import Situation
from ..workflows.format import Workflow
from ..workflows.loading import load, replay
from .models import Question

MOST_KEPT = 4
MOST_USES = 1000
"""What a situation remembers grows with each new question, so after so many it is made afresh."""

Opened = TypeVar("Opened", Plan, Situation)


@dataclass
class _Entry(Generic[Opened]):
    opened: Opened
    seen: Seen
    """The files that it has read."""
    uses: int = 0


class PlanCache:
    """Keeps the latest few sets of open layers for as long as none of their files changes.

    Files are watched only in a confined process, so nothing is kept in any other.
    """

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._seen: Seen = {}

    def plan(self, question: Question) -> Plan:
        if (workflow := question.workflow) is not None:
            key = workflow if isinstance(workflow, str) else workflow.model_dump_json()
            return self._entry(f"workflow {key}", lambda: _load(workflow)).opened
        options = question.options
        # `--overlap first` cuts a layer back when it first serves as a source, which other questions must not see.
        apart = question.wants if options.overlap == "first" else None
        key = json.dumps([question.sources, question.on, options.model_dump_json(), apart])
        entry = self._entry(key, lambda: Situation(question.wants, question.sources, question.on, options))
        with self.watching():
            entry.opened = entry.opened.asking(question.wants)  # Kept, with all that it goes on to work out.
            return best_plan(entry.opened)

    def watching(self) -> AbstractContextManager[None]:
        """Use the latest plan in this block, so that files which it opens only now are watched too."""
        return noting(self._seen)

    def _entry(self, key: str, open_files: Callable[[], Opened]) -> _Entry[Opened]:
        entry = self._entries.pop(key, None)
        if entry is None or entry.uses >= MOST_USES or not is_unchanged(entry.seen):
            with noting(seen := {}):
                entry = _Entry(open_files(), seen)
        entry.uses += 1
        self._seen = entry.seen
        if is_confined():
            self._entries = dict([*self._entries.items(), (key, entry)][-MOST_KEPT:])
        return entry


def _load(given: str | Workflow) -> Plan:
    return load(given) if isinstance(given, str) else replay(given, Path())
