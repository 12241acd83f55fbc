"""What every predictor has: parameters that can be tuned and pinned, requirements, and a way to predict."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from .samples import Places, Prediction, Samples

_THINNEST = 0.05


class Need(NamedTuple):
    what: str
    is_met: Callable[[Samples], bool]


def at_least(count: int) -> Need:
    return Need(f"{count} samples", lambda samples: len(samples) >= count)


OFF_A_LINE = Need("samples that do not lie along one line", lambda samples: samples.breadth > _THINNEST)
VARYING = Need("values that vary", lambda samples: samples.values.min() < samples.values.max())
COVARIATE = Need("a covariate", lambda samples: bool(samples.covariates))
NUMERIC_COVARIATE = Need("a numeric covariate", lambda samples: bool(samples.numeric))
NOMINAL_COVARIATE = Need("a nominal covariate", lambda samples: bool(samples.nominal))


class Predictor(BaseModel):
    """A subclass's fields are its parameters, and its docstring is that of its operation."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]
    formula: ClassVar[str]
    claim: ClassVar[str]
    """What it assumes of the attribute."""
    needs: ClassVar[tuple[Need, ...]] = ()

    @classmethod
    def lacks(cls, samples: Samples) -> list[str]:
        return [need.what for need in cls.needs if not need.is_met(samples)]

    def tuned(self, samples: Samples) -> Self:
        """With the parameters that were not given fitted to the samples."""
        return self

    def predict(self, samples: Samples, at: Places) -> Prediction:
        raise NotImplementedError

    def given(self, *names: str) -> bool:
        return self.model_fields_set.issuperset(names)

    def filled(self, **found: Any) -> Self:
        return self.model_copy(update={name: value for name, value in found.items() if not self.given(name)})
