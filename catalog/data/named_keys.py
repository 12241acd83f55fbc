"""`--key [TABLE.]COLUMN[=[LAYER.]COLUMN]`, and which of several is meant for a table."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..files import Join
from ..refusal import Refusal, listed
from .layers import Layer
from .points import PointTable


class NamedKey(NamedTuple):
    columns: str | None = None
    """`COLUMN` or `TABLE_COLUMN=LAYER_COLUMN`, as `join_rows` takes it."""
    table: Layer | None = None
    layer: Layer | None = None


def is_table(layer: Layer) -> bool:
    return not layer.has_geometry or isinstance(layer, PointTable)


def key_flag(table: Layer, layer: Layer, join: Join | None = None) -> str:
    """The flag that names this join or, without one, its form."""
    ours, theirs = (join.table_key, join.layer_key) if join else ("COLUMN", "COLUMN")
    return f"--key {shlex.quote(f'{table.name}.{ours}={layer.name}.{theirs}')}"


def key_for(table: Layer, specs: Iterable[str], layers: Mapping[str, Layer]) -> NamedKey:
    """The key that names this table; else the one that names a column of it; else one that is no other table's."""
    keys = {spec: _parse(spec, table, layers) for spec in specs}
    unowned = {spec: key for spec, key in keys.items() if key.table is None}
    ranks = (
        [spec for spec, key in keys.items() if key.table is table],
        [spec for spec, key in unowned.items() if _starts_in(key, table)],
        [spec for spec, key in unowned.items() if not _is_anothers(key, layers.values())],
    )
    meant = next(filter(None, ranks), [])
    if len({keys[spec] for spec in meant}) > 1:
        cause = f"Several keys may be meant for {table.name}: {listed(meant)}."
        raise Refusal("several-keys", cause, ["Give each table one: --key TABLE.COLUMN=LAYER.COLUMN"])
    return keys[meant[0]] if meant else NamedKey()


def calling_target(spec: str, target: Layer, layers: Mapping[str, Layer]) -> str:
    """The key with the target called `target`, which holds whatever its file is named."""
    sides = ((text, *_side(text, layers)) for text in spec.split("=", 1))
    return "=".join(f"target.{column}" if layer is target else text for text, layer, column in sides)


def _parse(spec: str, table: Layer, layers: Mapping[str, Layer]) -> NamedKey:
    left, equals, right = spec.partition("=")
    (owner, ours), (host, theirs) = _side(left, layers), _side(right, layers)
    if host is table:
        return NamedKey(f"{theirs}={ours}", table, owner)
    if not equals and owner not in (None, table) and not is_table(owner):
        return NamedKey(ours, None, owner)
    return NamedKey(f"{ours}{equals}{theirs}", owner, host)


def _side(text: str, layers: Mapping[str, Layer]) -> tuple[Layer | None, str]:
    """A column's own name may hold a dot, and so may a layer's."""
    names = [name for name in layers if text.strip().lower().startswith(f"{name.lower()}.")]
    if not names or any(_has(layer, text) for layer in layers.values()):
        return None, text
    name = max(names, key=lambda name: (len(name), text.strip().startswith(name)))
    return layers[name], text.strip()[len(name) + 1 :]


def _has(layer: Layer, column: str) -> bool:
    return column.strip().lower() in (name.lower() for name in layer.columns)


def _starts_in(key: NamedKey, layer: Layer) -> bool:
    return _has(layer, key.columns or "") or _has(layer, (key.columns or "").partition("=")[0])


def _is_anothers(key: NamedKey, layers: Iterable[Layer]) -> bool:
    """A lone column that boundaries have too is their key, for every table."""
    holders = [layer for layer in layers if _starts_in(key, layer)]
    return any(map(is_table, holders)) and ("=" in (key.columns or "") or all(map(is_table, holders)))
