"""From a request's question to its plan, reusing what earlier requests read and measured."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from ...catalog.files.access import Seen, is_confined, is_unchanged, noting
from ..plans import Plan, best_plan
from ..question.situation import Situation
from ..workflows.format import Workflow
from ..workflows.loading import load, replay
from .models import Question

MOST_KEPT = 4
MOST_USES = 1000
"""What a situation remembers grows with each new question, so after so many it is made afresh."""

Made = TypeVar("Made", Plan, Situation)


class _Kept:
    def __init__(self) -> None:
        self.made: Any = None
        self.seen: Seen = {}
        self.uses = 0


class Desk:
    """Keeps the latest few sets of open layers for as long as none of their files changes.

    Files are watched only in a confined process, so nothing is kept in any other.
    """

    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._latest = _Kept()

    def plan(self, question: Question) -> Plan:
        if (workflow := question.workflow) is not None:
            key = workflow if isinstance(workflow, str) else workflow.model_dump_json()
            return self._recall(f"workflow {key}", lambda: _load(workflow))
        options = question.options
        # `--overlap first` cuts a layer back when it first serves as a source, which other questions must not see.
        apart = question.wants if options.overlap == "first" else None
        key = json.dumps([question.sources, question.on, options.model_dump_json(), apart])
        situation = self._recall(key, lambda: Situation(question.wants, question.sources, question.on, options))
        with self.watching():
            self._latest.made = situation = situation.asking(question.wants)  # with all that it goes on to work out
            return best_plan(situation)

    def watching(self) -> AbstractContextManager[None]:
        """Use the latest plan in this block, so that files which it opens only now are watched too."""
        return noting(self._latest.seen)

    def _recall(self, key: str, make: Callable[[], Made]) -> Made:
        kept = self._kept.pop(key, None)
        if kept is None or kept.uses >= MOST_USES or not is_unchanged(kept.seen):
            kept = _Kept()
            with noting(kept.seen):
                kept.made = make()
        kept.uses += 1
        self._latest = kept
        if is_confined():
            self._kept = dict([*self._kept.items(), (key, kept)][-MOST_KEPT:])
        return kept.made


def _load(given: str | Workflow) -> Plan:
    return load(given) if isinstance(given, str) else replay(given, Path())
