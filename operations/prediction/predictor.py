"""What every predictor has: parameters that can be tuned and pinned, requirements, and a way to predict."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model
from pydantic_core import to_jsonable_python

from .samples import Places, Prediction, Samples

_THINNEST = 0.05


class Need(NamedTuple):
    what: str
    is_met: Callable[[Samples], bool]


def at_least(count: int) -> Need:
    return Need(f"{count} samples", lambda samples: len(samples) >= count)


OFF_A_LINE = Need("samples that do not lie along one line", lambda samples: samples.index.breadth > _THINNEST)
VARYING = Need("values that vary", lambda samples: samples.values.min() < samples.values.max())
COVARIATE = Need("a covariate", lambda samples: bool(samples.covariates))
NUMERIC_COVARIATE = Need("a numeric covariate", lambda samples: bool(samples.numeric))
NOMINAL_COVARIATE = Need("a nominal covariate", lambda samples: bool(samples.nominal))


class Predictor:
    """A subclass's annotated attributes are its parameters, and its docstring is that of its operation.

    An instance holds the parameters that were given or tuned. The class holds the defaults.
    """

    name: ClassVar[str]
    in_words: ClassVar[str]
    """Its name in a report, after "predicted by"."""
    formula: ClassVar[str]
    claim: ClassVar[str]
    """What it assumes of the attribute."""
    needs: ClassVar[tuple[Need, ...]] = ()

    def __init__(self, **parameters: object) -> None:
        vars(self).update(parameters)

    @classmethod
    def checked(cls, parameters: Mapping[str, object]) -> Self:
        """From parameters that a user or a file gave. Raises pydantic's `ValidationError`."""
        return cls(**_schema(cls).model_validate(parameters).model_dump(exclude_unset=True))

    @classmethod
    def parameter_names(cls) -> list[str]:
        return list(_annotations(cls))

    @classmethod
    def lacks(cls, samples: Samples) -> list[str]:
        return [need.what for need in cls.needs if not need.is_met(samples)]

    @property
    def parameters(self) -> dict[str, Any]:
        """All of them, as JSON holds them."""
        return to_jsonable_python({name: getattr(self, name) for name in self.parameter_names()})

    @property
    def covariates_used(self) -> list[str]:
        return self.parameters.get("covariates", [])

    def tuned(self, samples: Samples) -> Self:
        """With the parameters that were not given fitted to the samples."""
        return self

    def on_trial(self) -> Self:
        """What stands in for it in cross-validation, where it predicts many times."""
        return self

    def predict(self, samples: Samples, at: Places) -> Prediction:
        raise NotImplementedError

    def given(self, *names: str) -> bool:
        return all(name in vars(self) for name in names)

    def filled(self, **found: object) -> Self:
        """With these parameters, except where it has its own."""
        return type(self)(**found | vars(self))

    def replaced(self, **parameters: object) -> Self:
        return type(self)(**vars(self) | parameters)


@cache
def _annotations(predictor: type[Predictor]) -> dict[str, Any]:
    hints = get_type_hints(predictor, include_extras=True)
    return {name: hint for name, hint in hints.items() if get_origin(hint) is not ClassVar}


@cache
def _schema(predictor: type[Predictor]) -> type[BaseModel]:
    """Built on first use: as base classes, pydantic models would slow every start of the program."""
    fields: dict[str, Any] = {name: (hint, getattr(predictor, name)) for name, hint in _annotations(predictor).items()}
    return create_model(predictor.name, __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)
