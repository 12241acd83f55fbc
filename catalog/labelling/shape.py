"""Features of one column's values. Those that few rows could show by chance are shrunk towards zero on small layers."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from .sample import Sample

Features = dict[str, float]
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)[.,]\d+")


def trust(rows: int | np.ndarray) -> float | np.ndarray:
    """How far a pattern in so many rows is believed: not at all in two, half in ten."""
    spare = np.maximum(rows - 2, 0)
    return spare / (spare + 8)


def holds_numbers(text: pd.Series) -> bool:
    """Whether a column left as text is numbers after all, among unknown marks or with an ambiguous comma."""
    cells = text.dropna().head(100).tolist()
    return sum(bool(_DECIMAL.fullmatch(str(cell))) for cell in cells) > 0.3 * len(cells)


def text_features(column: pd.Series) -> Features:
    texts = [str(text) for text in column.dropna()]
    if not texts:
        return {"text": 1}
    distinct = set(texts)
    weight = float(trust(len(texts)))
    return {
        "text": 1,
        "text_distinct": (0.3 + 0.7 * weight) * (len(distinct) > 0.8 * len(texts)),
        "text_levels": min(np.log(len(distinct)) / 4, 1.2),
        "text_few": weight * (len(distinct) <= min(12, len(texts) / 2)),
        "text_digits": np.mean([any(map(str.isdigit, text)) for text in distinct]).item(),
        "text_one_width": len({len(text) for text in distinct}) == 1 and len(distinct) > 2,
    }


def number_features(sample: Sample, at: int) -> Features:
    values = sample.values[:, at]
    values = values[~np.isnan(values)]
    if not len(values):
        return {}
    low, high, whole = values.min(), values.max(), bool(sample.whole[at])
    levels, counts = np.unique(values, return_counts=True)
    weight = float(trust(len(values)))
    positive = values[values > 0]
    size = np.log10(np.median(positive)) if len(positive) else 0
    spread = np.log(positive).std() if len(positive) else 0
    deviation = values.std() or 1
    fractional = not whole
    few = whole and 2 < len(levels) <= min(12, len(values) / 2)
    plain = {
        "whole": whole,
        "whole_to_100": whole and low >= 0 and 1 < high <= 100,
        "whole_size": whole * np.clip(size / 3, 0, 2),
        "fraction": fractional and low >= 0 and high <= 1,
        "fractional_to_100": fractional and low >= 0 and high <= 100,
        "fractional_size": fractional * np.clip(size / 3, 0, 2),
        "few_decimals": fractional and sample.steps[at] >= 0.01,
        "whole_over_100": whole and high > 100,
        "negative": low < 0,
        "years": whole and low >= 1800 and high <= 2100,
    }
    patterns = {
        "rows": 1,
        "constant": len(levels) == 1,
        "binary": whole and len(levels) == 2 and high <= 2 and low >= 0,
        "few_levels": few,
        "levels_from_one": few and low == 1 and high == len(levels),
        "tapering": whole and len(levels) > 2 and counts[0] == counts.max() and counts[0] > 4 * counts[-1] and low <= 1,
        "numbered": whole and len(levels) == len(values) and sample.spans[at] < 1.3,
        "never_repeats": whole and len(levels) == len(values) and _expected_repeats(levels) > 4,
        "repeats": whole and len(levels) > 2 and _expected_repeats(levels) < 1 and np.median(counts) > 1,
        "one_width": whole and low >= 1000 and len(str(int(low))) == len(str(int(high))),
        "reaches_100": len(levels) > 5 and low >= 0 and (high == 100 or high == 1),
        "near_100": len(levels) > 5 and low >= 0 and 90 < high <= 100,
        "centred": low < 0 and abs(values.mean()) < 0.15 * deviation,
        "all_negative": high < 0,
        "round_hundreds": whole and low > 1000 and (values % 100 == 0).mean() > 0.1,
        "zeros": (values == 0).mean(),
        "skew": np.clip((((values - values.mean()) / deviation) ** 3).mean() / 3, -1, 1.5),
        "narrow": np.clip(-np.log(spread / 0.15 + 1e-3) / 2, 0, 1.5),
        "spread": min(spread, 0.6),
        "whole_spread": whole * min(spread, 1.5),
        "fractional_spread": fractional * np.clip(spread - 0.6, 0, 1.5),
        "large_and_spread": (high > 1000) * np.clip(spread - 0.4, 0, 1),
        "large_and_narrow": (size > 3) * np.clip(0.6 - spread, 0, 0.4) * 2.5,
    }
    shrunk = {key: weight * float(value) for key, value in patterns.items()}
    return {key: float(value) for key, value in plain.items()} | shrunk | _against_area(sample, at)


def _expected_repeats(levels: np.ndarray) -> float:
    """How many values would coincide if they were measurements as closely packed as these: codes never do."""
    return float(np.exp(-np.diff(levels)).sum())


def _against_area(sample: Sample, at: int) -> Features:
    both = (sample.values[:, at] > 0) & (sample.values[:, -1] > 0)
    if both.sum() < 3:
        return {}
    value, area = np.log(sample.values[both, at]), np.log(sample.values[both, -1])
    weight = float(trust(int(both.sum())))
    if area.std() < 0.02 or value.std() < 1e-9:
        return {}
    correlation = np.corrcoef(value, area)[0, 1]
    slope = correlation * value.std() / area.std()
    return {
        "rises_with_area": weight * max(correlation, 0),
        "falls_with_area": weight * max(-correlation, 0),
        "is_area": weight * (correlation > 0.95 and 0.85 < slope < 1.15),
        "exactly_area": weight * (correlation > 0.985 and 0.95 < slope < 1.05),
        "is_outline": weight * (correlation > 0.85 and 0.4 < slope < 0.68),
        "inverse_of_area": weight * (correlation < -0.6 and slope < -0.6),
    }
