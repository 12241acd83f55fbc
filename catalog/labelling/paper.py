"""The features and classifiers of Scheider and Huisjes (2019), section 3: the labeller's baseline.

Values and areas are divided by their standard deviations but not centred, since centring makes every intercept zero.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from ..refusal import optional

FEATURES = (
    "Intercept", "Slope", "Pearson's R", "R²", "Levene's W", "Median of residuals", "Median of secondary residuals",
    "Moran's I", "Z-value of I", "Getis–Ord G", "Z-value of G",
)  # fmt: skip


class PaperFeatures:
    """The eleven features of any attribute of one layer, given its regions' areas and centroids."""

    def __init__(self, area: np.ndarray, centroids: np.ndarray) -> None:
        self.area, self.centroids = area, centroids
        self._weights = lru_cache(maxsize=8)(self._distance_band)

    def of(self, values: np.ndarray) -> np.ndarray:
        """In the order of FEATURES. One that is undefined, as a slope is where all areas are equal, is NaN."""
        known = np.isfinite(values) & (self.area > 0)
        if known.sum() < 5 or not np.ptp(values[known]):
            return np.full(len(FEATURES), np.nan)
        scaled = values[known] / values[known].std()
        esda, weights = optional("esda", "train"), self._weights(known.tobytes())
        with np.errstate(all="ignore"):
            moran = esda.Moran(scaled, weights, permutations=0)
            getis = esda.G(scaled - min(scaled.min(), 0), weights, permutations=0)  # G is for positive values
        features = np.array([*_regression(scaled, self.area[known]), moran.I, moran.z_norm, getis.G, getis.z_norm])
        return np.where(np.isfinite(features), features, np.nan)

    def _distance_band(self, known: bytes) -> Any:
        """Sparse binary weights, within the least distance that gives every region a neighbour."""
        tree = optional("scipy.spatial", "train").KDTree(self.centroids[np.frombuffer(known, dtype=bool)])
        reach = tree.query(tree.data, k=2)[0][:, 1].max() * (1 + 1e-9)
        near = tree.query_ball_point(tree.data, reach)
        neighbours = {row: [other for other in others if other != row] for row, others in enumerate(near)}
        return optional("libpysal.weights", "train").W(neighbours, silence_warnings=True)


def _regression(values: np.ndarray, area: np.ndarray) -> list[float]:
    """Levene's test compares the smaller regions' residuals with the larger ones'. The paper leaves secondary
    residuals undefined; here they are what is left of the absolute residuals after their own regression on area.
    """
    if area.std() < 1e-6 * area.mean():
        return [np.nan] * 7
    stats = optional("scipy.stats", "train")
    area = area / area.std()
    line = stats.linregress(area, values)
    residuals = values - line.intercept - line.slope * area
    second = stats.linregress(area, np.abs(residuals))
    secondary = np.abs(residuals) - second.intercept - second.slope * area
    with np.errstate(all="ignore"):
        levene = stats.levene(*np.array_split(residuals[np.argsort(area, kind="stable")], 2)).statistic
    medians = [float(np.median(residuals)), float(np.median(secondary))]
    return [line.intercept, line.slope, line.rvalue, line.rvalue**2, levene, *medians]


def classifiers() -> dict[str, Any]:
    """The paper's nine, with the settings that it gives, each behind imputation and standardisation."""

    def make(module: str, name: str, *steps: Any, **settings: Any) -> Any:
        return getattr(optional(f"sklearn.{module}", "train"), name)(*steps, **settings)

    models = {
        "AdaBoost": make("ensemble", "AdaBoostClassifier", random_state=0),
        "Decision Tree": make("tree", "DecisionTreeClassifier", max_depth=5, random_state=0),
        "K-Neighbors": make("neighbors", "KNeighborsClassifier", n_neighbors=3),
        "Linear SVM": make("svm", "SVC", kernel="linear", C=0.025),
        "Multilayer Perceptron": make("neural_network", "MLPClassifier", alpha=1, max_iter=1000, random_state=0),
        "Naive Bayes Gaussian": make("naive_bayes", "GaussianNB"),
        "Random Forest": make("ensemble", "RandomForestClassifier", random_state=0),
        "RBF Gaussian": make("gaussian_process", "GaussianProcessClassifier", warm_start=True),
        "RBF SVM": make("svm", "SVC", kernel="rbf", C=1),
    }
    return {
        name: make(
            "pipeline",
            "make_pipeline",
            make("impute", "SimpleImputer", strategy="median"),
            make("preprocessing", "StandardScaler"),
            model,
        )
        for name, model in models.items()
    }
