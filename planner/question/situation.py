"""A question once its files are open: the catalog, the target, and what has been measured between them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.crosswalks import Crosswalk
from ...catalog.data.exploded import refuse_if_exploded
from ...catalog.data.layers import Layer
from ...catalog.data.sources import Sources, assume_decimal, crosswalk_among, open_sources
from ...catalog.declarations import unquoted
from ...catalog.geometry.atlas import Atlas
from ...catalog.labels import Kind
from ...catalog.quantities import Column, Quantity
from ...catalog.refusal import Refusal, listed, suggestion
from ...catalog.targets.forms import FORMS, Target, derive, given_layer, is_derived
from ...catalog.types import Relation
from ...operations.transfer.ground import Footprint, Ground
from ...operations.transfer.operands import Operands
from ..requests.guard import check_options
from .counted_points import possible_targets
from .options import Options
from .references import area_unit
from .syntax import Name, Want, names_in, parse
from .weights import add_weights, methods_of, weights_dataset

if TYPE_CHECKING:
    from ...operations.methods.choice import Methods

MOST_WANTS = 5000


class Situation:
    def __init__(
        self,
        wants: str | Sequence[str],
        sources: Sources,
        on: Target,
        options: Options,
        labels: Mapping[str, str] | None = None,
        scheduler: Any = None,
    ) -> None:
        check_options(options)
        self.on, self.options = on, options
        self.layers = open_sources(sources)
        via = None if options.via is None else crosswalk_among(self.layers, options.via)
        if via is None and (options.weight or options.via_ids):
            raise Refusal("bad-option", "--weight and --via-ids describe a crosswalk.", ["Name it: --via FILE"])
        if via is None and scheduler is not None:
            from ...catalog.cluster import scatter

            self.layers = scatter(self.layers, scheduler)
        self.weights = add_weights(self.layers, options.weights)
        """The layer or column that amounts are to follow, by its name in the catalog."""
        data = [layer for layer in self.layers if layer is not via]
        self.atlas = Atlas(options.overlap)
        model = Path(options.model) if options.model else None
        self.catalog = Catalog(data, self.atlas, key=options.key, model=model)
        self.catalog.aside = self.weights and weights_dataset(self.weights, self.catalog)
        self.wants = self._parse([wants] if isinstance(wants, str) else wants)
        self.given = given_layer(on, self.catalog, may_be_table=via is not None)
        """The layer that the target is, or is drawn around."""
        self.catalog.target = self.given
        self.crosswalk = None if via is None else self._crosswalk(via)
        self._assume_decimal_and_crs()
        self.catalog.pin(labels or {})
        self.catalog.declare(options.declare)
        self.target = self._target(self._layers_asked_of())
        self.pinned: Mapping[str, Any] | None = None
        """The parameters of methods, if a workflow gives them. Nothing is then chosen anew."""
        self._grounds: dict[object, Ground] = {}

    def asking(self, wants: Sequence[str]) -> Situation:
        """Other questions of the same layers. What has been read, labelled and measured is shared."""
        other = copy(self)
        other.wants = self._parse(wants)
        if (layers := other._layers_asked_of()) != self._layers_asked_of():
            other.target = other._target(layers)
        if other.target is not self.target:
            other._grounds = {}
        return other

    @cached_property
    def methods(self) -> Methods | None:
        """None where all is spread by area."""
        return methods_of(self.catalog, self.options.method, self.weights, self.pinned)

    def moved_to(self, layer: Layer) -> Situation:
        """The same question and open files, asked on the regions of one of the sources."""
        moved = copy(self)
        moved.on, moved.given, moved.target, moved._grounds = None, None, layer, {}
        return moved

    def name_of(self, want: Want) -> str:
        """The result's column: as named, or else the column's own name or the question as typed."""
        if want.name is None and isinstance(want.expression, Name):
            found = self.catalog.matches(want.expression.text)
            return found[0].name or found[0].dataset if found else unquoted(want.text)
        return want.name or want.text

    def operands(self, goal: Quantity, wholes: Sequence[Column] = ()) -> Operands:
        """The columns that a goal draws on, and their common ground. See `References.wholes`."""
        for column in goal.columns() if self.options.overlap != "add" else ():
            if column.kind is Kind.EXTENSIVE and column.name:
                dataset = self.catalog.datasets[column.dataset]
                refuse_if_exploded(dataset.rows, dataset.repeats, column.name)
        layers = self.catalog, self.atlas, self.target
        return Operands(goal, *layers, self.ground, same_extent=self.options.same_extent, wholes=wholes)

    def ground(self, footprints: list[Footprint]) -> Ground:
        """Expressions with the same layers and the same gaps share their ground."""
        key = tuple((each.layer, np.packbits([each.known, each.missing]).tobytes(), each.copied) for each in footprints)
        if key not in self._grounds:
            for footprint in footprints:
                _require_regions(footprint.layer, self.target)
            same_extent, skip = self.options.same_extent, self.options.missing == "skip"
            self._grounds[key] = Ground(self.atlas, self.target, footprints, same_extent=same_extent, skip_missing=skip)
        return self._grounds[key]

    def _parse(self, texts: Sequence[str]) -> list[Want]:
        if not isinstance(texts, list | tuple) or not texts or not all(isinstance(text, str) for text in texts):
            raise Refusal("bad-question", "A question is a text or a list of texts, such as ['pop', 'pop per km2'].")
        if len(texts) > MOST_WANTS:
            raise Refusal("too-large", f"One run answers up to {MOST_WANTS:,} questions, not {len(texts):,}.")
        return [parse(text, lambda name: bool(self.catalog.matches(name))) for text in dict.fromkeys(texts)]

    def _crosswalk(self, rows: Layer) -> Crosswalk:
        return Crosswalk(rows, self.on, self.given, self.catalog, ids=self.options.via_ids, weights=self.options.weight)

    def _assume_decimal_and_crs(self) -> None:
        layers = self.catalog.layers | {layer.name: layer for layer in self.layers}
        assume_decimal(layers, self.options.decimal)
        for spec in sorted(self.options.crs, key=lambda spec: "=" not in spec):
            name, named, crs = spec.partition("=")
            if not named or name.startswith("+") or "[" in name:
                for layer in layers.values():
                    layer.assume_crs(spec, override=False)
            elif name in layers:
                layers[name].assume_crs(crs, override=True)
            else:
                raise Refusal("bad-crs", f"--crs names a layer {name}, and there is none.", [suggestion(name, layers)])

    def _layers_asked_of(self) -> list[tuple[Layer, ...]]:
        """The layer of each quantity or, for a target that is laid over the sources, all the layers that hold it."""
        catalog = self.catalog
        names = [name for want in self.wants for name in names_in(want.expression) if not area_unit(name, catalog)]
        known = list(dict.fromkeys(name.text for name in names if catalog.matches(name.text)))
        if not known and names:
            catalog.find(names[0].text)
        if not known:
            raise Refusal(
                "bad-question",
                "The question names no column.",
                ["Write, for example: 'pop per km2'", "Put a column named like a number between backticks: `2020`"],
            )
        catalog.load(known)
        holders = (catalog.holders(reference)[: None if is_derived(self.on) else 1] for reference in known)
        return list(dict.fromkeys(tuple(map(catalog.layer, columns)) for columns in holders))

    def _target(self, holders: list[tuple[Layer, ...]]) -> Layer:
        if self.crosswalk:
            return self.crosswalk.target
        if isinstance(self.on, str) and is_derived(self.on):
            return derive(self.on, self.given, self.catalog, holders)
        if self.given is not None:
            return self.given
        layers = [first for first, *_ in holders]
        layers = possible_targets(layers, self.wants, self.catalog)
        if any(self.atlas.pieces(other, layers[0]).relation is not Relation.SAME for other in layers[1:]):
            cause = f"The question draws on {listed(layer.name for layer in layers)}, whose regions differ."
            raise Refusal("no-target", cause, [f"Say where the answer is wanted: --on takes {FORMS}"])
        return layers[0]


def _require_regions(source: Layer, target: Layer) -> None:
    for layer in () if source is target else (source, target):
        if not len(layer):
            raise Refusal("empty-layer", f"{layer.name} has no rows.")
        if not layer.is_regions:
            file = layer.file.address if layer.file else "FILE"
            fixes = [f"For the ground around them: --on buffer:{file}:500m"] if layer is target else []
            raise Refusal("not-regions", f"{layer.name} holds points or lines, and this needs polygons.", fixes)
