"""From a name in a question to the typed quantity that it stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...catalog.catalog import Catalog
from ...catalog.declarations import unquoted
from ...catalog.labelling.unsettled import Unsettled
from ...catalog.labels import Kind, Label
from ...catalog.quantities import AREA, Absent, Column, Count, Implied, Quantity, Ratio, quoted
from ...catalog.refusal import Refusal
from ...catalog.units import km2_in
from ...operations.margins import margin_of
from ...operations.transfer.parts import is_part
from .syntax import Name


def area_unit(name: Name, catalog: Catalog) -> float | None:
    """The km² in one unit of area, if that is what the name means."""
    unit = km2_in(name.text.lower())
    return unit if unit and (name.after_per or not catalog.matches(name.text)) else None


class References:
    """Where several layers hold one quantity, the first of the `preferred` data sets is read."""

    def __init__(self, catalog: Catalog, preferred: Sequence[str] = ()) -> None:
        self.catalog, self._preferred = catalog, list(preferred)
        self.others: dict[Column, list[Column]] = {}
        """For each column read, the other columns that hold its quantity."""
        self.labels: dict[Column, Label] = {}
        """The labels that were acted on."""

    def features(self, reference: str) -> Quantity:
        """As `quantity`, but a layer's name wins over a column's."""
        if (name := unquoted(reference)) not in self.catalog.datasets:
            return self.quantity(reference)
        return self._typed(Count(name), self.catalog.label(Count(name)))

    def quantity(self, reference: str, *, is_height: bool = False) -> Quantity:
        column = self._choose(self.catalog.holders(reference))
        label = self.catalog.label(column)
        is_guess = column.name and not self.catalog.datasets[column.dataset].stated(column.name)
        if is_height and is_guess and not (label.settled and label.kind is Kind.INTENSIVE):
            label = Label(column.name, Kind.INTENSIVE, "area", unit=label.unit, per_settled=True)
        if not label.settled:
            raise Unsettled(self.catalog.short(column), label)
        column = self._typed(column, label)
        if label.margin_of:
            return self._margin(column, label.margin_of)
        if margin := self.catalog.margin_of(column):
            self.labels[margin] = self.catalog.label(margin)
        if label.kind is not Kind.INTENSIVE:
            return column
        base = self._base(column, label)
        return Ratio(Implied(column, base), base)

    def wholes(self, goal: Quantity) -> list[Column]:
        """The amounts beside the goal's columns that another layer gives for some parts, and that they are part of."""
        catalog, found = self.catalog, {}
        for column in (column for column in goal.columns() if column.kind is Kind.EXTENSIVE and column.name):
            for name, label in catalog.declared_same(column.dataset).items():
                whole, *others = catalog.same_as(Column(column.dataset, name))
                if others and label.kind is Kind.EXTENSIVE and is_part(catalog.values(column), catalog.values(whole)):
                    found[self._typed(whole, label)] = others
        self.others |= found
        return list(found)

    def _margin(self, column: Column, reference: str) -> Quantity:
        catalog = self.catalog
        found = catalog.matches(reference) or catalog.find(quoted(reference))
        estimate = min(found, key=lambda each: each.dataset != column.dataset)
        if catalog.label(estimate).margin_of or estimate.dataset != column.dataset:
            raise Refusal(
                "bad-declaration", f"{column} must be the margin of an estimate beside it, not of {estimate}."
            )
        catalog.pair_margin(estimate, column)
        return margin_of(self.quantity(str(estimate)))

    def _choose(self, holders: list[Column]) -> Column:
        order = [*self._preferred, *(holder.dataset for holder in holders)]
        chosen = min(holders, key=lambda holder: order.index(holder.dataset))
        self.others[chosen] = [holder for holder in holders if holder != chosen]
        return chosen

    def _typed(self, column: Column, label: Label) -> Column:
        self.labels[column] = label
        is_estimate = self.catalog.datasets[column.dataset].saved.is_estimate(column.name)
        return replace(column, stated_kind=label.kind, stated_unit=label.unit, is_estimate=is_estimate)

    def _base(self, rate: Column, label: Label) -> Quantity:
        """The rate's own layer is looked in first. To be named as a base is to be an amount."""
        catalog = self.catalog
        if label.per is None or not label.per_settled:
            return Absent(None)
        if label.per == "area":
            return AREA
        reference = label.per if catalog.matches(label.per) else quoted(label.per)
        if not (found := catalog.matches(reference)):
            return Absent(label.per)
        own = [column for column in found if column.dataset == rate.dataset]
        base = own[0] if own else self._choose(catalog.holders(reference))
        dataset = catalog.datasets[base.dataset]
        is_labelled = bool(own) and not dataset.stated(rate.name)  # so the base's unit is known at no cost
        unit = catalog.label(base).unit if is_labelled else None
        stated = dataset.stated(base.name) or Label(base.name, Kind.EXTENSIVE, unit=unit)
        if stated.kind is not Kind.EXTENSIVE or base == rate:
            cause = f"The base of {rate} must be an amount, and {base} is {stated.kind}."
            raise Refusal("base-not-extensive", cause, [f"--declare '{catalog.short(rate)}=intensive per AMOUNT'"])
        return self._typed(base, self.labels.get(base, stated))
