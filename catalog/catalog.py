"""All the data sets that a question may draw on, and which of their columns a name stands for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from .caching import remembered
from .data.datasets import Dataset
from .data.hosts import Hosts
from .data.layers import Layer
from .data.named_keys import NamedKey, key_for
from .declarations import SameAs, parse_declaration, unquoted
from .files import Join
from .geometry.atlas import Atlas
from .labelling.nested_labels import labels_beside
from .labels import Kind, Label
from .quantities import Column, Count, quoted
from .refusal import Refusal, listed, suggestion
from .values.censoring import Imputation, imputation

_QUALIFIED = re.compile(r"(`(?:[^`]|``)*`|[^.`]+)\.(.+)", re.DOTALL)
_SHAPEFILE_NAME = 10
_DATA_FILES = (".gpkg", ".shp", ".csv", ".parquet", ".geojson", ".xlsx", ".tif", ".zip", ".fgb")


class Catalog:
    def __init__(
        self,
        layers: Iterable[Layer],
        atlas: Atlas,
        *,
        key: str | Iterable[str] | None = None,
        model: Path | None = None,
    ) -> None:
        self.atlas = atlas
        self.datasets = {layer.name: Dataset(layer, self._host, model) for layer in layers}
        self.target: Layer | None = None
        """The layer that the target is, or is drawn around. It may also be a source."""
        self.aside: str | None = None
        """A data set given only as weights. A bare name means its column only if no other has one."""
        self._model, self._keys = model, [key] if isinstance(key, str) else list(key or ())
        self._asked_of: set[str] = set()
        self._same: dict[Column, list[Column]] = {}
        self._margins: dict[Column, Column] = {}
        self._named: dict[str, list[Column]] = defaultdict(list)
        for dataset in self.datasets.values():
            for name in dataset.columns:
                self._named[name.lower()].append(Column(dataset.name, name))

    @property
    def layers(self) -> dict[str, Layer]:
        """The sources and the target, by the names that options may call them."""
        layers = {name: dataset.rows for name, dataset in self.datasets.items()}
        return layers if self.target is None else {"target": self.target, self.target.name: self.target} | layers

    @property
    def boundaries(self) -> list[Layer]:
        """The layers that have geometry."""
        return [layer for layer in dict.fromkeys(self.layers.values()) if layer.has_geometry]

    def key_for(self, table: Layer, *others: Layer) -> NamedKey:
        """What `--key` says of a table. It may also name the `others`."""
        return key_for(table, self._keys, self.layers | {layer.name: layer for layer in others})

    def _host(self, table: Layer) -> tuple[Layer, Join | None]:
        def is_used(layer: Layer) -> bool:
            return layer.name in (self.aside, *self._asked_of) or bool(self.datasets[layer.name].declared)

        sources = [dataset.rows for dataset in self.datasets.values()]
        return Hosts(table, sources, self.target, self.key_for(table), is_used).best()

    def matches(self, reference: str) -> list[Column]:
        """The columns that `pop` or `tracts.pop` may mean. Letter case matters only where it tells them apart.

        A layer's own name, where no column has it, means the number of its features.
        """
        dataset, name = None, unquoted(reference)
        if name.lower() not in self._named and (parts := _QUALIFIED.fullmatch(reference)):
            dataset, name = unquoted(parts[1]), unquoted(parts[2])
        found = self._named.get(name.lower(), [])
        if dataset is not None:
            datasets = (
                [dataset] if dataset in self.datasets else [d for d in self.datasets if d.lower() == dataset.lower()]
            )
            found = [column for column in found if column.dataset in datasets]
        found = [column for column in found if dataset or column.dataset != self.aside] or found
        if not found and dataset is None and name in self.datasets:
            return [Count(name)]
        spelled_so = {column.dataset for column in found if column.name == name}
        return [column for column in found if column.name == name or column.dataset not in spelled_so]

    def find(self, reference: str) -> list[Column]:
        if found := self.matches(reference):
            return found
        columns = [column for columns in self._named.values() for column in columns]
        known = [str(column) if "." in reference else quoted(column.name) for column in columns]
        cause = f"There is no column {reference} in {listed(self.datasets)}."
        if reference.lower() == "per" or ("." in reference and Path(reference).suffix.lower() in _DATA_FILES):
            raise Refusal(
                "unknown-column", cause, ["Quote a question that has spaces, and give each file its own --from."]
            )
        if cut := self._named.get(unquoted(reference)[:_SHAPEFILE_NAME].lower()):
            raise Refusal("unknown-column", cause, [f"Did you mean {self.short(cut[0])}? Shapefiles cut long names."])
        raise Refusal("unknown-column", cause, [suggestion(reference, known)])

    def short(self, column: Column) -> str:
        """The shortest way to name a column."""
        if isinstance(column, Count):
            return quoted(column.dataset)
        return quoted(column.name) if len(self._named.get(column.name.lower(), [])) == 1 else str(column)

    def pin(self, labels: Mapping[str, str]) -> None:
        """Apply the labels of a saved workflow, which are final. A column may have gone, if nothing needs it."""
        labels = {name: text for name, text in labels.items() if self.matches(name)}
        self.declare(labels)
        for column in (column for name in labels for column in self.find(name)):
            self.datasets[column.dataset].pinned.add(column.name)

    def declare(self, declarations: Mapping[str, str]) -> None:
        """Apply declarations. One for `tracts.pop` wins over one for every `pop`."""
        parsed = [(self.find(name), parse_declaration(name, text)) for name, text in declarations.items()]
        for columns, said in sorted(parsed, key=lambda pair: -len(pair[0])):
            if isinstance(said, SameAs):
                named = [*self.find(said.other), *columns]
                group = list(dict.fromkeys(same for column in named for same in self._same.get(column, [column])))
                self._same |= dict.fromkeys(group, group)
            else:
                for column in columns:
                    self.datasets[column.dataset].declared[column.name] = replace(said, name=column.name)
        for column, group in self._same.items():
            labels = [label for same in group if (label := self.datasets[same.dataset].declared.get(same.name))]
            if len({label.kind for label in labels}) > 1 or len({label.unit for label in labels} - {None}) > 1:
                raise Refusal(
                    "bad-declaration", f"{listed(group)} are declared the same, but of different kinds or units."
                )
            if labels:
                self.datasets[column.dataset].declared.setdefault(column.name, replace(labels[0], name=column.name))

    def label(self, column: Column) -> Label:
        if isinstance(column, Count):
            return Label(column.name, Kind.EXTENSIVE)
        dataset = self.datasets[column.dataset]
        label = dataset.label(column.name)
        for other in () if column.name in dataset.pinned else self._named[column.name.lower()]:
            if other.dataset != dataset.name and other.name == column.name and not label.is_complete:
                label = labels_beside(self.atlas, dataset, self.datasets[other.dataset]).get(column.name, label)
        return label

    @remembered
    def beside(self, layer: Layer) -> Dataset:
        """The columns of a layer that is no source, such as the target, read and labelled as a source's are."""
        return Dataset(layer, lambda rows: (rows, None), self._model)

    def layer(self, column: Column) -> Layer:
        return self.datasets[column.dataset].layer

    def imputation(self, column: Column) -> Imputation | None:
        """The estimates of an intensive column's samples that give only a limit, if it has any."""
        return imputation(self.datasets[column.dataset], column.name) if column.kind is Kind.INTENSIVE else None

    def values(self, column: Column) -> np.ndarray:
        if imputed := self.imputation(column):
            return imputed.values
        dataset = self.datasets[column.dataset]
        return np.ones(len(dataset.layer)) if isinstance(column, Count) else dataset.values(column.name)

    def pair_margin(self, estimate: Column, margin: Column) -> None:
        """Take a column as an estimate's margin of error, as when a question asks for the margin by its name."""
        self._margins[estimate] = margin

    def margin_of(self, estimate: Column) -> Column | None:
        """The column that holds an estimate's margin of error. Beside a stated label, only plain names are tried."""
        if estimate in self._margins:
            return self._margins[estimate]
        dataset = self.datasets[estimate.dataset]
        is_given = isinstance(estimate, Count) or estimate.name in dataset.pinned
        is_plain = is_given or (dataset.stated(estimate.name) and not dataset.names_margins)
        labels = dataset.margins if is_plain else dataset.inferred.values()
        margins = (label for label in labels if label.settled and label.margin_of)
        return next(
            (Column(dataset.name, each.name) for each in margins if estimate in self.matches(each.margin_of or "")),
            None,
        )

    def margins(self, estimate: Column) -> np.ndarray:
        column = self.margin_of(estimate)
        assert column is not None
        return self.datasets[column.dataset].values(column.name, margin=True)

    def load(self, references: Iterable[str]) -> None:
        """Read the named columns with one pass over each file."""
        columns = [column for reference in references for column in self.matches(reference)]
        for name in {column.dataset for column in columns}:
            self._asked_of.add(name)
            self.datasets[name].rows.load(column.name for column in columns if column.dataset == name and column.name)

    def same_as(self, column: Column) -> list[Column]:
        """The column, and then those declared to measure the same."""
        return list(dict.fromkeys([column, *self._same.get(column, [])]))

    def declared_same(self, dataset: str) -> dict[str, Label]:
        """The labels of those of a data set's declared columns that take part in a `same as`."""
        names = {column.name for column in self._same if column.dataset == dataset}
        declared = self.datasets[dataset].declared if names else {}
        return {name: label for name, label in declared.items() if name in names}

    def holders(self, reference: str) -> list[Column]:
        """The columns that hold the one quantity a name stands for."""
        found = self.find(reference)
        if found[1:]:  # An estimate of ours, saved beside the data, is no rival of what it was made from.
            found = [each for each in found if not self.datasets[each.dataset].saved.is_estimate(each.name)] or found
        holders = self.same_as(found[0])
        for other in found[1:]:
            if other not in holders and not self._sums_agree(found[0], other):
                fixes = [
                    f"Name one: {' or '.join(map(str, found))}",
                    f"If they measure the same thing: --declare '{other}=same as {found[0]}'",
                    "If the layers are neighbouring parts of one area, append them into one file.",
                ]
                cause = (
                    f"{reference} is in {listed(c.dataset for c in found)}, and nothing shows that it is one quantity."
                )
                raise Refusal("ambiguous-column", f"{cause} They may be of different years.", fixes)
            holders = list(dict.fromkeys([*holders, *self.same_as(other)]))
        return holders

    def _sums_agree(self, first: Column, second: Column) -> bool:
        try:
            sums = [np.nansum(self.values(column)) for column in (first, second)]
        except Refusal:
            return False
        labels = self.label(first), self.label(second)
        one_unit = len({label.unit for label in labels} - {None}) <= 1
        if labels[0].kind is labels[1].kind is Kind.EXTENSIVE:
            return one_unit and sums[0] != 0 and bool(np.isclose(sums[0], sums[1], rtol=1e-6, atol=0))
        return np.array_equal(self.values(first), self.values(second), equal_nan=True)
