"""A plan that is run a step at a time."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...operations.framework.findings import Findings
from ...operations.transfer.setting import Setting
from ..search.routes import Route
from ..search.steps import Step
from .execution import evaluate


class Progress:
    """What the steps that have been run gave."""

    def __init__(self) -> None:
        self.values: dict[Step, np.ndarray] = {}
        self.findings: dict[Step, Findings] = {}

    def run(self, step: Step, setting: Setting) -> np.ndarray:
        """Run a step, and those before it that have not been run."""
        waiting, findings = [each for each in step.walk() if each not in self.values], []
        self.values = evaluate(step, setting, self.values, findings)
        self.findings |= zip(waiting, findings, strict=True)
        return self.values[step]

    def resumed(self, route: Route) -> Route:
        """The route, which will not run these steps again."""
        done = [step for step in route.step.walk() if step in self.values]
        return replace(
            route, made={step: self.values[step] for step in done}, found=[self.findings[step] for step in done]
        )
