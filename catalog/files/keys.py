"""A column seen as a key: its values in one spelling, and whether a match on it could be chance."""

from __future__ import annotations

import re
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ..values.number_text import pc

_KEY_NAME = re.compile(
    r"(^|_)(id|cd|cod|cve|key|nr|ags|ars|rs|plz|zip|gss|lau|nuts|ubigeo|ward|tract|district|precinct)\d*(_|$)"
    r"|_(no|num)$|^id[^e]|(area|county|poly|region|state|tract|ward|zone)id|^cod|code|codigo|código"
    r"|geoid|fips|fp\d*$|zcta|insee|ibge|istat|teryt|schl(ü|ue)ssel|kennz|nummer"
)
_COUNT_NAME = re.compile(r"^(no|nr|num|number|n)_|(^|_)(count|total|rank|pop|population)(_|$)")
_COUNTER_NAME = re.compile(r"(ogc_)?fid|object_?id(_\d+)?|oid|gid|cartodb_id|index|row(_?(id|no|nr))?|no|nr|column_\d+")
_FEW = 500


def key_text(series: pd.Series) -> pd.Series:
    """Keys as text, so that 7, 7.0 and " 7" meet. Leading zeros stay, for codes that extend their parent's."""
    return pd.Series(exact_text(series).to_numpy(zero_copy_only=False), series.index, "string", series.name)


def exact_text(series: pd.Series) -> pa.Array:
    """Values as Arrow text, null where empty. Only what the eye cannot tell apart is made equal."""
    if series.dtype.kind in "iu":
        return _array(series).cast(pa.large_string())
    if series.dtype.kind == "f":
        values = series.to_numpy(np.float64, na_value=np.nan)
        whole = np.abs(values) < 2**53
        if (values[whole] % 1 == 0).all():
            return pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole).cast(pa.large_string())
    if pd.api.types.infer_dtype(series) != "string":
        series = series.astype(object).map(str, na_action="ignore").astype(object)
    text = pc.utf8_trim_whitespace(_array(series, pa.large_string()))
    if not _all(pc.ascii_is_printable(text)) or _any_holds(text, "  "):
        text = pc.binary_join(pc.utf8_split_whitespace(text), pa.scalar(" ", pa.large_string()))
        text = pa.array([cell and normalize("NFC", cell) for cell in text.to_pylist()], pa.large_string())
    return pc.if_else(pc.equal(pc.binary_length(text), 0), None, text)


def loose_text(series: pd.Series) -> pa.Array:
    """As `exact_text`, undoing what spreadsheets and publishers do: case, zeros, thousands, prefixes and labels."""
    text = exact_text(series)
    if series.dtype.kind in "iu":
        return text
    if not _all(pc.ascii_is_decimal(text)):
        if not _all(pc.string_is_ascii(text)):
            text = pc.utf8_normalize(text, "NFKC")
            for typeset, plain in (("[’‘]", "'"), ("[–—]", "-")):
                text = pc.replace_substring_regex(text, typeset, plain)
        points_group = pc.match_substring_regex(text, r"^[1-9]\d{0,2}(\.\d{3})+$")
        if pc.and_not(points_group, pc.ends_with(text, ".000")).true_count:  # Then 2.000 is not a 2 with decimals.
            text = pc.if_else(points_group, pc.replace_substring(text, ".", ""), text)
        text = pc.replace_substring_regex(pc.utf8_lower(text), r"^'|^\d{3}[0-9a-z]{2,4}us\B|\.0+$|,00?$", "")
        if (is_grouped := pc.match_substring_regex(text, r"^[1-9]\d{0,2}([,. ']\d{3})+$")).true_count:
            text = pc.if_else(is_grouped, pc.replace_substring_regex(text, r"\D", ""), text)
        if _any_holds(text, " : "):  # Nomis writes `lsoa2011:E01011954 : Hartlepool 001A`.
            text = pc.replace_substring_regex(text, r"^(?:\w+:)?([a-z]\d{8}) : .*", r"\1")
    return pc.if_else(pc.ascii_is_decimal(text), pc.utf8_lpad(pc.utf8_ltrim(text, "0"), 1, "0"), text)


def _all(mask: pa.Array) -> bool:
    return not mask.false_count


def _any_holds(text: pa.Array, part: str) -> bool:
    return bool(pc.match_substring(text, part).true_count)


def _array(series: pd.Series, kind: pa.DataType | None = None) -> pa.Array:
    array = pa.array(series, kind, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def sample_rows(rows: int, size: int, seed: int) -> NDArray[np.intp]:
    return np.arange(rows) if rows <= size else np.sort(np.random.default_rng(seed).choice(rows, size, replace=False))


class Key:
    """One column, judged by a few rows. Its sample and its whole are made text only if it remains a candidate."""

    def __init__(self, series: pd.Series, sample: NDArray[np.intp]) -> None:
        self.series, self.name, self._sample = series, str(series.name), sample
        self.snake_name = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", self.name)).lower().strip("_")
        self.has_key_name = bool(_KEY_NAME.search(self.snake_name)) and not _COUNT_NAME.search(self.snake_name)
        self._few = series.iloc[sample[:: max(1, len(sample) // _FEW)]]
        self._few_texts = loose_text(self._few).drop_null()
        self.distinct = len(self._few_texts.unique()) / max(1, len(self._few_texts))
        self._digits = self._few_texts.filter(pc.ascii_is_decimal(self._few_texts))
        self.is_integer = 2 * len(self._digits) > len(self._few_texts)

    @cached_property
    def is_words(self) -> bool:
        """Names, and codes with letters or hyphens, but not dates or numbers with a flag."""
        if self.is_integer or self.series.dtype.kind == "f":
            return False
        if _share(self._few_texts, r"^-?[\d.,]+$") >= 0.5:  # Spares wide tables the slow patterns below.
            return False
        return (
            _share(self._few_texts, r"\pL|\d[-_/]\d")
            > 0.5
            > _share(self._few_texts, r"^\d{4}-\d\d-\d\d|^-?\d*[.,]\d+ ?\pL*$")
        )

    @cached_property
    def is_padded(self) -> bool:
        """Written as only codes are: with leading zeros or a census prefix."""
        return self.series.dtype.kind not in "iuf" and _share(exact_text(self._few), r"^'?0\d+$|^\d+US\d") > 0

    @cached_property
    def is_code(self) -> bool:
        if self.is_words:
            return _share(self._few_texts, r"\d") > 0.5 or self.has_key_name
        if self.has_key_name or (self.is_integer and self.is_padded):
            return True
        values = np.unique(self._values)
        if not self.could_be_code or len(values) < 10:
            return False
        # Codes follow one another, or crowd under a few prefixes, where amounts spread out.
        gap = np.median(np.diff(values))
        return bool(gap <= 2 or gap < 0.02 * np.ptp(values) / len(values))

    @cached_property
    def could_be_code(self) -> bool:
        """Distinct integers of four digits or more, and of one length but for a lost leading zero."""
        if not self.is_integer or self.distinct < 0.95 or _COUNT_NAME.search(self.snake_name):
            return False
        return max(self.lengths) >= 4 and max(self.lengths) - min(self.lengths) <= 1

    @cached_property
    def lengths(self) -> set[int]:
        return set(pc.binary_length(self._digits).unique().to_pylist())

    @cached_property
    def _values(self) -> NDArray[np.float64]:
        return self._digits.cast(pa.float64()).to_numpy()

    @cached_property
    def is_dense(self) -> bool:
        """Small integers packed so closely that any other small integers would match them."""
        if not self.is_integer:
            return False
        low, middle = np.quantile(self._values, [0, 0.5])
        return bool(middle <= 5 * len(self.series) * self.distinct and low <= middle / 2 + 1)

    @cached_property
    def is_weak(self) -> bool:
        """Integers so small that unrelated regions share them."""
        return self.is_dense or (self.is_integer and self._values.max() < 1000)

    @cached_property
    def counts_rows(self) -> bool:
        """A number given by a program, which says where a row stood and not which region it is."""
        return self.is_dense and not self.is_padded and bool(_COUNTER_NAME.fullmatch(self.snake_name))

    @cached_property
    def may_count_rows(self) -> bool:
        """An `id` that rises with the rows."""
        rises = self.is_dense and bool((np.diff(self._values) > 0).all())
        return rises and not self.is_padded and self.snake_name.endswith("id")

    @cached_property
    def sampled_share(self) -> float:
        """Of the column's distinct values. Where they recur often, the sample has met nearly all."""
        return len(self._sample) / len(self.series) if self.distinct > 0.5 else 1.0

    @cached_property
    def sample(self) -> pa.Array:
        return loose_text(self.series.iloc[self._sample]).drop_null().unique()

    @cached_property
    def whole(self) -> pa.Array:
        return loose_text(self.series)

    @property
    def is_unique(self) -> bool:
        return len(self.whole.drop_null().unique()) == len(self.series)


def _share(cells: pa.Array, pattern: str) -> float:
    return pc.match_substring_regex(cells, pattern).true_count / max(1, len(cells) - cells.null_count)


def could_pair(table: Key, layer: Key) -> bool:
    """Whether equal values in these columns would mean the same region."""
    if table.is_words and layer.is_words:
        return True
    if not (table.is_code and layer.is_code):
        plain, other = (layer, table) if table.is_code else (table, layer)
        kept_as_text = layer.series.dtype.kind in "OU" and layer.could_be_code and len(layer.lengths) == 1
        return (other.is_code or kept_as_text) and plain.could_be_code and not other.is_dense and not plain.is_dense
    if not (table.is_dense or layer.is_dense):
        return True
    if table.counts_rows or layer.counts_rows:
        return False
    if table.is_padded or layer.is_padded:
        return not (table.may_count_rows or layer.may_count_rows)
    return table.snake_name == layer.snake_name and not (table.may_count_rows and layer.may_count_rows)


def samples_meet(table: Key, layer: Key) -> bool:
    """Whether the samples share at least a fifth of what a perfect pair's would."""
    if table.is_integer and layer.is_integer and not table.lengths & layer.lengths:
        return False
    shared = pc.sum(pc.is_in(*sorted([table.sample, layer.sample], key=len, reverse=True))).as_py() or 0
    return 5 * shared >= max(1, min(len(table.sample) * layer.sampled_share, len(layer.sample) * table.sampled_share))
