"""How a field was predicted and tested, in sentences for a report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...catalog.refusal import joined
from ..prediction.kriging import Kriging
from ..prediction.predictor import Predictor
from .fit import Fit
from .wording import number, worth_telling

_PARAMETERS = {
    "nearest": "the {} nearest samples",
    "power": "a power of {}",
    "angle": "a longest range at {}° from north",
    "ratio": "an anisotropy ratio of {}",
    "trees": "{} trees",
    "leaf": "at least {} samples in a leaf",
    "width": "a width factor of {}",
    "threshold": "a similarity threshold of {}",
    "share": "a share of {} of the samples",
}


def prediction(name: str, samples: int, predictors: Sequence[Predictor]) -> Iterator[str]:
    how = joined([each.in_words for each in predictors])
    if predictors[1:]:
        yield f"Values of {name} were predicted from {samples:,} samples by a weighted mean of {how}."
        yield "The weights were set by cross-validation, and vary with the distance from the nearest sample."
    else:
        settings = _settings(predictors[0])
        yield f"Values of {name} were predicted from {samples:,} samples by {how}{settings and f', with {settings}'}."
        if isinstance(kriging := predictors[0], Kriging):
            sizes = f"a nugget of {number(kriging.nugget)}, a partial sill of {number(kriging.sill)}"
            model = kriging.model.replace("gaussian", "Gaussian")
            yield f"The variogram was {model}, with {sizes} and a range parameter of {number(kriging.range)} m."
    if covariates := list(dict.fromkeys(each for predictor in predictors for each in predictor.covariates_used)):
        yield f"The {'covariates were' if covariates[1:] else 'covariate was'} {joined(covariates)}."


def validation(fit: Fit, unit: str | None, rivals: int) -> Iterator[str]:
    """`rivals` is the number of predictors among which the fit came first."""
    rmse, mae = (f"{number(error)} {unit or ''}".strip() for error in (fit.rmse, fit.mae))
    distances = joined([number(band) for band in fit.bands])
    yield (
        f"Spatial cross-validation, scored at {distances} m from the nearest remaining sample, gave a root mean square "
        f"error of {rmse} and a mean absolute error of {mae}."
    )
    if rivals > 1:
        yield f"The method was chosen by that error, from {rivals} predictors, so the figures are a little optimistic."


def _settings(predictor: Predictor) -> str:
    told = worth_telling(predictor.parameters)
    return joined([words.format(number(told[name])) for name, words in _PARAMETERS.items() if name in told])
