"""A crosswalk as an input: it hosts the source tables, names the targets, and tells the atlas their pieces."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..catalog import Catalog
from ..data.layers import Layer
from ..files import Join
from ..quantities import quoted
from ..refusal import Refusal, listed, suggestion
from ..targets.forms import Target, is_derived
from . import names
from .ids import NAME_THEM, Ids, matching, names_beside
from .pieces import Rows, zones_and_pieces
from .weights import Choice, Weight, parse_choice, sounds_like_weight
from .zones import ShapelessLayer, Zones


class _Hosting(NamedTuple):
    sources: Ids
    zones: Zones
    notes: list[str]


class Crosswalk:
    """`given` is the layer or table that `on` names, if it names one. `target` is known once a table is hosted."""

    def __init__(
        self,
        rows: Layer,
        on: Target,
        given: Layer | None,
        catalog: Catalog,
        *,
        ids: str | None = None,
        weights: Sequence[str] = (),
    ) -> None:
        self.rows = rows
        self._on, self._given, self._catalog = on, given, catalog
        self._is_ours, self._unweighted = names.is_ours(self.rows.columns), list(weights) == ["none"]
        self._choices = [] if self._unweighted else [parse_choice(spec, self.rows.columns) for spec in weights]
        ids, _, target_key = (ids or "").partition("=")
        self._named, self._target_key = self._named_ids(ids), target_key.strip()
        self._hosting: _Hosting | None = None
        self.target = given or rows
        for amount in filter(None, (choice.amount for choice in self._choices)):
            catalog.find(quoted(amount))
        for dataset in catalog.datasets.values():
            if dataset.rows is not given:
                dataset.follow(self.host)

    def host(self, table: Layer) -> tuple[Layer, Join]:
        """The first table to ask settles which column holds the sources."""
        source, target = self._named
        known = self._hosting.sources if self._hosting else source
        candidates = [ids for ids in self._ids.values() if ids is not target] if known is None else [known]
        key = self._catalog.key_for(table, self.rows).columns
        source, join = matching(table, candidates, key, self.rows.name)
        self._hosting = self._hosting or _Hosting(source, *self._zones(source))
        return self._hosting.zones, replace(join, notes=[*join.notes, *self._hosting.notes])

    @property
    def zones(self) -> Zones:
        if self._hosting is None:
            cause = f"The question names no column that {self.rows.name} could move."
            raise Refusal("bad-question", cause, ["Add a table of its sources: --from FILE"])
        return self._hosting.zones

    def _numbers(self, name: str) -> np.ndarray | None:
        with suppress(Refusal):
            return self.rows.numbers(name).values

    def _is_named_as_weight(self, name: str) -> bool:
        """Whether a column has a weight's name and holds numbers, even if not only numbers."""
        if self._is_ours or not sounds_like_weight(name):
            return False
        return self._numbers(name) is not None or bool(self.rows.column(name).astype(str).str.match(r"[\d.]").any())

    @cached_property
    def _ids(self) -> dict[str, Ids]:
        """The columns that may hold ids."""
        if not len(self.rows):
            raise Refusal("empty-layer", f"The crosswalk {self.rows.name} has no rows.")
        table = self.rows.table()
        if self._is_ours:
            return {name: Ids(table.loc[:, name], name.partition("_")[2]) for name in self.rows.columns[:2]}
        return {name: Ids(table.loc[:, name], name) for name in self.rows.columns}

    def _column(self, name: str) -> Ids:
        found = (ids for own, ids in self._ids.items() if name.lower() in (own.lower(), ids.name.lower()))
        if (ids := self._ids.get(name, next(found, None))) is None:
            raise Refusal("unknown-column", f"{self.rows.name} has no column {name}.", [suggestion(name, self._ids)])
        return ids

    def _named_ids(self, typed: str | None) -> tuple[Ids | None, Ids | None]:
        on = self._on if isinstance(self._on, str) and is_derived(self._on) else None
        if on and not on.startswith("by:"):
            fixes = ["--on takes a layer or table of the targets, or by:COLUMN for a column of the crosswalk."]
            raise Refusal("bad-target", f"A crosswalk leads to its own targets, and not to {on}.", fixes)
        source, target = self._ids.values() if self._is_ours else (None, None)
        if typed and typed.count(",") != 1:
            raise Refusal("bad-option", f"--via-ids takes two columns, not {typed!r}.", [NAME_THEM])
        if typed:
            source, target = (self._column(name.strip()) for name in typed.split(","))
        if on and (target is None or on[3:].lower() != target.name.lower()):
            target = self._column(on[3:])
        if source is not None and source is target:
            raise Refusal("bad-target", f"{source.name} cannot hold both the sources and the targets.", [NAME_THEM])
        if self._is_ours and source is not self._ids[self.rows.columns[0]]:
            fixes = ["Write one the other way: tensity run ... --crosswalk FILE"]
            raise Refusal("reverse-weight", f"{self.rows.name} was written for the other direction.", fixes)
        return source, target

    def _zones(self, sources: Ids) -> tuple[Zones, list[str]]:
        targets, target_rows, notes = self._targets(sources)
        choices = self._choices or self._evident_weights(sources, targets)
        if self._is_ours:
            choices = [Choice(names.SOURCE_SHARE), *choices]
        weights = {
            choice: Weight(choice.column, self.rows.numbers(choice.column).values, sources, targets)
            for choice in choices
        }
        rows = Rows(sources, targets, target_rows, weights)
        if self._is_ours:
            km2 = self.rows.numbers(names.KM2).values if names.KM2 in self.rows.columns else None
            rows = replace(rows, cover=self.rows.numbers(names.TARGET_SHARE).values, km2=km2)
        zones, table, reach = zones_and_pieces(self.rows.name, rows, len(self.target))
        self._catalog.atlas.tell(zones, self.target, table, reach)
        used = listed(dict.fromkeys(choice.column for choice in choices))
        how = f"weighted by {used}" if choices else "with no weights: a best-fit lookup counts each source whole"
        notes = [f"{self.rows.name} leads from {sources.name} to {targets.name}, {how}.", *notes]
        return zones, [*notes, *(self.rows.file.notes if self.rows.file else ())]

    def _targets(self, sources: Ids) -> tuple[Ids, np.ndarray, list[str]]:
        """Their column, the target's row for each of the crosswalk's, and what there is to say of the match."""
        others = [ids for ids in self._ids.values() if ids is not sources]
        named = self._named[1]
        if (given := self._given) is not None:
            key = f"{self._target_key}={named.name}" if named is not None and self._target_key else None
            targets, join = matching(given, others if named is None else [named], key, self.rows.name)
            self.target = given if given.has_geometry else ShapelessLayer(given.name, given.origin)
            lacking = np.flatnonzero(join.rows < 0)
            notes = [f"Not in {given.name}, and so outside: {targets.shown(lacking)}."] if len(lacking) else []
            return targets, targets.rows_in(join), notes
        words = [ids for ids in others if self._numbers(str(ids.column.name)) is None]
        targets = self._only_other(sources, others) if named is None else named
        shown = [targets, *names_beside(targets, words)]
        table = pd.concat([ids.distinct for ids in shown], axis=1)
        order = np.argsort(table.iloc[:, 0].rank(method="first").to_numpy())
        self.target = ShapelessLayer(f"{self.rows.name}'s {targets.name}", table.iloc[order].reset_index(drop=True))
        return targets, np.append(np.argsort(order), -1)[targets.codes], []

    def _only_other(self, sources: Ids, others: list[Ids]) -> Ids:
        def could_be(ids: Ids) -> bool:
            if ids.name in {choice.column for choice in self._choices} or self._is_named_as_weight(ids.name):
                return False
            values = self._numbers(str(ids.column.name))
            return values is None or not np.nansum(values % 1)

        left = [ids for ids in others if could_be(ids)]
        if left and len(names_beside(left[0], left)) == len(left) - 1:
            return left[0]
        cause = f"It is not clear which column of {self.rows.name} holds the targets of {sources.name}."
        raise Refusal("no-target", cause, [f"Name one of {listed((ids.name for ids in others), 12)}: --on by:COLUMN"])

    def _evident_weights(self, sources: Ids, targets: Ids) -> list[Choice]:
        """The one column of allocation factors, or none for a plain lookup."""
        columns = self.rows.columns
        if self._is_ours:
            own = [name for name in columns if name.startswith(names.WEIGHT)]
            return [Choice(name, name.removeprefix(names.WEIGHT).lower()) for name in own]
        if self._unweighted:
            return []
        weights = []
        for name in (name for name in columns if name not in (sources.name, targets.name)):
            # A weight that cannot be read is refused: without it, the table might pass for a plain lookup.
            values = self.rows.numbers(name).values if self._is_named_as_weight(name) else self._numbers(name)
            if values is not None and (values > 0).any() and not (values == 1).all():
                weights.append(Weight(name, values, sources, targets))
        factors = [each for each in weights if each.whole_of(sources)]
        found = factors or [each for each in weights if sounds_like_weight(each.name)]
        if found[1:]:
            cause = f"{self.rows.name} has several weights: {listed((each.name for each in found), 12)}."
            fixes = [f"Name one: --weight {found[0].name}", "For one amount alone: --weight AMOUNT=COLUMN"]
            raise Refusal("several-weights", cause, fixes)
        return [Choice(each.name) for each in found]
