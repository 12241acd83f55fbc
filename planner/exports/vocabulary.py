"""Kinds and operations as classes, for CWL's formats, linked data and APE."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from ...catalog.labels import Kind
from ...catalog.quantities import Column
from ...operations import Operation, Slot

OWN = "https://tensity.example/vocab#"
PUBLISHED = "http://geographicknowledge.de/vocab/"
_PAPER = {Kind.EXTENSIVE: "ERA", Kind.INTENSIVE: "IRA"}


class Signature(NamedTuple):
    takes: tuple[Kind, ...]
    gives: Kind | None
    """None where the question decides it."""


def kind_name(kind: Kind | None) -> str:
    if kind is None:
        return "RegionAttribute"
    return _PAPER.get(kind) or kind.title().replace("_", "")


def kind_iri(kind: Kind | None) -> str:
    return (f"{PUBLISHED}ExtensiveMeasures.rdf#" if kind in _PAPER else OWN) + kind_name(kind)


def class_name(operation: Operation) -> str:
    return quote(operation.name, safe="")


def signatures(operation: Operation) -> Iterator[Signature]:
    """A type rule spelled out for each kind that its first slot admits, since classes have no variables.

    A slot that names no kinds takes amounts and rates or, where nothing is taken, gives any kind.
    """
    first = operation.takes[0] if operation.takes else operation.gives
    for kind in first.kinds or (tuple(_PAPER) if operation.takes or operation.size else tuple(Kind)):
        yield Signature(tuple(_admitted(slot, kind) for slot in operation.takes), _given(operation.gives, kind))


def _admitted(slot: Slot, first: Kind) -> Kind:
    return first if first in slot.kinds or not slot.kinds else slot.kinds[0]


def _given(slot: Slot, first: Kind) -> Kind | None:
    kind = _admitted(slot, first) if slot.kinds else slot.fill(defaultdict(lambda: Column("", "", first)))[0].kind
    return kind if isinstance(kind, Kind) else None
