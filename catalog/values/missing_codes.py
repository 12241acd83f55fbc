"""Numbers that publishers use as codes for a missing value, such as -666666666 and -9999."""

from __future__ import annotations

from collections import Counter

import numpy as np
from numpy.typing import NDArray

_CENSUS_CODES = [-111_111_111 * digit for digit in range(1, 10)]
_NINES = [last - 10**digits for digits in range(7, 13) for last in (1, 2, 3, 5)]  # as CBS and INSEE write them
CERTAIN_CODES = [*_CENSUS_CODES, -(2**31), 1 - 2**31, *_NINES]
"""Too long to be met by chance."""

_DOUBTFUL: dict[float, float] = {
    **{last - 10**digits: 10**digits / 2 for digits in (5, 6) for last in (1, 2, 3, 4, 5, 9)},
    **dict.fromkeys([-88888, -77777], 5000),
    -32768: 16384,
    **dict.fromkeys([-9999, -9998, -9997, -9999.9, -9999.99, -8888, -7777], 500),
    **dict.fromkeys([-999.9, -999.99], 100),
    **dict.fromkeys([-999, -888, -777], 10),
    **dict.fromkeys([-99, -99.9], 0),
}
"""Codes that could be real values, each with how far below 0 other values must reach for that to be believed."""

_FROM_FLOAT32 = {float(np.float32(code)): code for code in (*_DOUBTFUL, -99_999_999, *_CENSUS_CODES)}
_ALL_CODES = [*CERTAIN_CODES, *_DOUBTFUL, *_FROM_FLOAT32]
_HIGHEST_CODE = -99
_NO_DATA = 1e30  # Rasters mark gaps with the ends of the float range.


def blank_codes(values: NDArray[np.float64], *, was_float32: bool) -> Counter[str]:
    """Turn codes into NaN, in place, and count each. A clean column costs two passes."""
    blanked: Counter[str] = Counter()
    if np.fmin.reduce(values, initial=0) > _HIGHEST_CODE and np.fmax.reduce(values, initial=0) < _NO_DATA:
        return blanked
    suspects = values[(values <= _HIGHEST_CODE) | (values >= _NO_DATA)]
    suspects = suspects[np.isin(suspects, _ALL_CODES) | (np.abs(suspects) >= _NO_DATA)]
    found, counts = np.unique(suspects, return_counts=True)
    negatives = values[(values < 0) & ~np.isin(values, found)]
    for value, count in zip(found.tolist(), counts.tolist(), strict=True):
        code = _FROM_FLOAT32.get(float(value), float(value))
        is_round = value in (-1e8, -1e9)  # All that float32 keeps of eight or nine nines, but also a likely amount.
        if (code in _DOUBTFUL or is_round) and _is_real(value, count, negatives, _DOUBTFUL.get(code, 1e6)):
            continue
        if count == 1 and ((is_round and not was_float32) or (code == -99 and len(values) < 30)):
            continue
        values[values == value] = np.nan
        blanked[f"{code:.15g}"] += count
    return blanked


def _is_real(value: float, count: int, negatives: NDArray[np.float64], reach: float) -> bool:
    """A value is believed among other negatives of its size, unless it recurs as no neighbour of it does."""
    is_spike = count >= 3 and count > np.count_nonzero(np.abs(negatives / value - 1) < 0.03)
    return bool((negatives <= -reach).any()) and not is_spike
