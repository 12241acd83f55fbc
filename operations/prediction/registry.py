"""Every predictor, by name."""

from __future__ import annotations

from .cokriging import CoKriging
from .forest import RandomForest
from .kriging import (
    BoxCoxKriging,
    BoxCoxUniversalKriging,
    ClassKriging,
    DirectionalKriging,
    OrdinaryKriging,
    UniversalKriging,
)
from .nearby import InverseDistance, MovingAverage, NearestNeighbour, SampleMean
from .predictor import Predictor
from .regression import LinearRegression, RegressionKriging, WeightedRegression
from .similarity import Ipsm, OptimalSimilarity

PREDICTORS: dict[str, type[Predictor]] = {
    each.name: each
    for each in (
        *(SampleMean, NearestNeighbour, MovingAverage, InverseDistance),
        *(OrdinaryKriging, UniversalKriging, BoxCoxKriging, BoxCoxUniversalKriging),
        *(LinearRegression, RegressionKriging, CoKriging, RandomForest),
        *(WeightedRegression, ClassKriging, DirectionalKriging),
        *(Ipsm, OptimalSimilarity),
    )
}
