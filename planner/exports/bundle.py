"""The files of one export, which are written together or not at all."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from ...catalog.data.layers import Layer
from ...catalog.files import whole_file, write_result
from ...catalog.files.whole import check_target
from ..plans import Plan
from ..running.output import refuse_input
from ..workflows.format import Workflow
from ..workflows.saving import as_workflow
from .naming import Names


class Bundle:
    """A format adds `texts` by path, all in one folder, and says in `usage` what to do with them."""

    def __init__(self, plan: Plan, path: Path, overwrite: bool) -> None:
        self.plan, self.path, self._overwrite = plan, path, overwrite
        self.texts: dict[Path, Iterable[str]] = {}
        self.usage = ""
        self._frames: dict[Path, Any] = {}
        self._target = self._check(path)
        if self._target != path.parent.resolve() / path.name:
            self.path = self._target  # A link or `~`: the other files go where this one does.

    @property
    def paths(self) -> list[Path]:
        return [self.path, *(path for path in [*self.texts, *self._frames] if path != self.path)]

    @property
    def layers(self) -> list[Layer]:
        """The sources, and then the target's own layer if it is none of them."""
        situation = self.plan.situation
        return list(dict.fromkeys([*situation.layers, *filter(None, [situation.given])]))

    @property
    def plain_name(self) -> str:
        """The export's name as any tool takes it."""
        return Names().new(self.path.stem)

    @cached_property
    def workflow(self) -> Workflow:
        """The plan with paths from the export's folder. Layers that were frames in memory are saved there."""
        workflow, self._frames = as_workflow(self.plan, self._target)
        return workflow

    def beside(self, ending: str) -> Path:
        return self.path.with_name(f"{self.path.stem}.{ending}")

    def result_name(self) -> str:
        """The file that a runnable export writes on each run, which must therefore be nobody else's."""
        self._check(path := self.path.with_name(f"{self.plain_name}.result.gpkg"))
        return path.name

    def write(self) -> None:
        for path in self.paths:
            self._check(path)
        with whole_file(self.path, self._overwrite) as temporary:
            for path, text in self.texts.items():
                place = temporary if path == self.path else temporary.with_name(path.name)
                with place.open("w", encoding="utf-8", newline="") as stream:
                    stream.writelines([text] if isinstance(text, str) else text)
            for path, frame in self._frames.items():
                write_result(frame, temporary.with_name(path.name), overwrite=False)

    def _check(self, path: Path) -> Path:
        refuse_input(self.plan, path)
        return check_target(path, self._overwrite)
