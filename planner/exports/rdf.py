"""Labels, tools and the workflow as linked data, after section 4.1 of Scheider and Huisjes (2019)."""

from __future__ import annotations

import hashlib
import re
from urllib.parse import quote

import rdflib
from rdflib import URIRef

from ...catalog.data.datasets import Dataset
from ...catalog.labels import Kind, Label
from ...catalog.quantities import Column, Quantity, published_rate
from ...catalog.refusal import Refusal
from ...catalog.types import Pieces, Support
from ...catalog.wording import spoken
from ...operations import COARSE, FINE, REGISTRY, Operation, Slot
from ...operations.framework.assumptions import sentences
from ..plans import Plan
from ..search.routes import Route
from .bundle import Bundle
from .vocabulary import OWN, PUBLISHED, class_name, kind_iri, kind_name, signatures

_SYNTAXES = {".nt": "nt", ".jsonld": "json-ld", ".json": "json-ld", ".rdf": "xml", ".owl": "xml", ".xml": "xml"}
_PREFIXES = {
    "t": OWN,
    "em": f"{PUBLISHED}ExtensiveMeasures.rdf#",
    "wf": f"{PUBLISHED}Workflow.rdf#",
    "ada": f"{PUBLISHED}AnalysisData.rdf#",
}


class Graph:
    """Triples, with terms written as `prefix:name`. A value that is not a `URIRef` is a literal."""

    def __init__(self) -> None:
        self.graph = rdflib.Graph()
        for prefix, iri in _PREFIXES.items():
            self.graph.bind(prefix, iri)

    def term(self, name: str) -> URIRef:
        return self.graph.namespace_manager.expand_curie(name)

    def add(self, subject: URIRef, *classes: URIRef | str, **properties: object) -> URIRef:
        """`rdfs_label="x"` stands for `rdfs:label "x"`. A list gives several triples, and None gives none."""
        for each in classes:
            self.graph.add((subject, rdflib.RDF.type, each if isinstance(each, URIRef) else self.term(each)))
        for name, values in properties.items():
            for value in values if isinstance(values, list) else [values]:
                if value is not None:
                    node = value if isinstance(value, URIRef) else rdflib.Literal(value)
                    self.graph.add((subject, self.term(name.replace("_", ":", 1)), node))
        return subject


def fill(bundle: Bundle) -> None:
    graph = Graph()
    _ontology(graph)
    _Instances(graph, bundle.plan).add()
    syntax = _SYNTAXES.get(bundle.path.suffix.lower(), "turtle")
    text = graph.graph.serialize(format=syntax)
    if syntax == "xml" and re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", text):
        raise Refusal("cannot-export", "A name holds a control character, which XML cannot.", ["Write a .ttl file."])
    bundle.texts[bundle.path] = text
    bundle.usage = f"It holds {len(graph.graph):,} triples, as {syntax}."


def _ontology(graph: Graph) -> None:
    attribute = graph.add(graph.term("t:RegionAttribute"), "owl:Class")
    for kind in Kind:
        graph.add(URIRef(kind_iri(kind)), "owl:Class", rdfs_subClassOf=attribute, rdfs_label=str(kind))
    for name in ("Tool", "Slot", "Regions", "Pieces", "Resolution"):
        graph.add(graph.term(f"t:{name}"), "owl:Class")
    for level in (FINE, COARSE):
        graph.add(graph.term(f"t:{level.name}"), "t:Resolution")
    for operation in REGISTRY:
        kind = graph.add(_class(operation), "owl:Class", rdfs_subClassOf=graph.term("wf:Operation"))
        graph.add(kind, rdfs_label=operation.name, rdfs_comment=operation.doc)
        for takes, gives in signatures(operation):
            tool = _tool(operation, takes[0] if takes else gives)
            slots = [
                _slot(graph, tool, at, *pair) for at, pair in enumerate(zip(operation.takes, takes, strict=True), 1)
            ]
            graph.add(tool, "t:Tool", rdfs_label=operation.name, t_implements=kind, t_formula=operation.formula)
            graph.add(tool, t_takes=slots, t_gives=_slot(graph, tool, None, operation.gives, gives))


def _class(operation: Operation) -> URIRef:
    return URIRef(OWN + class_name(operation))


def _tool(operation: Operation, first: Kind | None) -> URIRef:
    """Declarations may share a name, as the two of mereoDiv do."""
    number = [each for each in REGISTRY if each.name == operation.name].index(operation) + 1
    return URIRef(f"{_class(operation)}-{number}-{kind_name(first)}")


def _slot(graph: Graph, tool: URIRef, position: int | None, slot: Slot, kind: Kind | None) -> URIRef:
    node = URIRef(f"{tool}-{position or 'result'}")
    level = graph.term(f"t:{slot.on.name}") if slot.on in (FINE, COARSE) else None
    graph.add(node, t_position=position, t_resolution=level)
    return graph.add(node, "t:Slot", t_kind=URIRef(kind_iri(kind)), t_quantity=str(slot.quantity))


class _Instances:
    """The data sets and steps of one plan, named under a digest so that graphs of several plans can be merged."""

    def __init__(self, graph: Graph, plan: Plan) -> None:
        self.graph, self.plan, self.catalog = graph, plan, plan.situation.catalog
        layers = [*plan.situation.layers, plan.situation.target]
        facts = [(each.name, each.file and each.file.path.resolve(), each.columns, len(each)) for each in layers]
        facts += [[(step.operation.name, str(step.type)) for step in route.step.walk()] for route in plan.routes]
        self._base = f"urn:tensity:{hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]}"
        self._acted_on = {column: label for route in plan.routes for column, label in route.reading.labels.items()}

    def add(self) -> None:
        for dataset in self.catalog.datasets.values():
            self._dataset(dataset)
        for name, route in zip(self.plan.names, self.plan.routes, strict=True):
            self._workflow(name, route)

    def _node(self, *path: object) -> URIRef:
        return URIRef("/".join([self._base, *(quote(str(part), safe="") for part in path)]))

    def _regions(self, name: str) -> URIRef:
        return self.graph.add(self._node("regions", name), "t:Regions", rdfs_label=name)

    def _support(self, support: Support) -> URIRef:
        if not isinstance(support, Pieces):
            return self._regions(support.name)
        cut = [self._regions(support.name), self._regions(support.target)]
        return self.graph.add(self._node("pieces", support.name), "t:Pieces", rdfs_label=str(support), t_cutFrom=cut)

    def _dataset(self, dataset: Dataset) -> None:
        try:
            support = self._regions(dataset.layer.name)
        except Refusal:  # A table that the plan does not use need not fit any boundaries.
            support = None
        node = self.graph.add(self._node("data", dataset.name), "ada:DataSet", rdfs_label=dataset.name)
        for name in dataset.columns:
            column = Column(dataset.name, name)
            measure = self._measure(dataset, self._acted_on.get(column) or self.catalog.label(column), name)
            self.graph.add(node, ada_hasSupport=support, ada_hasMeasure=self.graph.add(measure, ada_hasSupport=support))

    def _measure(self, dataset: Dataset, label: Label, name: str) -> URIRef:
        """A label that is not settled is a guess, and gives the column no class."""
        graph, kind = self.graph, URIRef(kind_iri(label.kind))
        node = graph.add(self._node("data", dataset.name, name), "t:RegionAttribute", rdfs_label=name)
        graph.add(node, t_confidence=float(label.confidence), t_evidence=list(label.evidence), t_unit=label.unit)
        if not label.settled:
            return graph.add(node, t_guessedKind=kind)
        return graph.add(node, kind, t_per=label.per if label.per_settled else None, t_scale=label.scale)

    def _column(self, quantity: Quantity) -> URIRef | None:
        column = published_rate(quantity) or quantity
        return self._node("data", column.dataset, column.name) if type(column) is Column else None

    def _workflow(self, name: str, route: Route) -> None:
        graph = self.graph
        values = {step: self._node("workflow", name, "value", at) for at, step in enumerate(route.step.walk(), 1)}
        workflow = graph.add(self._node("workflow", name), "wf:Workflow", rdfs_label=name, t_exact=route.step.exact)
        graph.add(workflow, t_question=route.reading.want.text, t_answer=values[route.step])
        for number, (step, value) in enumerate(values.items(), 1):
            graph.add(value, "t:RegionAttribute", URIRef(kind_iri(step.type.kind)), t_unit=step.type.quantity.unit)
            graph.add(value, rdfs_label=spoken(step.type.quantity), ada_hasSupport=self._support(step.type.support))
            inputs = [values[each] for each in step.inputs]
            node = graph.add(self._node("workflow", name, "step", number), "wf:Operation", _class(step.operation))
            graph.add(node, rdfs_label=step.operation.name, t_position=number, t_assumes=sentences(step.assumes))
            graph.add(node, wf_input=inputs or self._column(step.type.quantity), wf_output=value)
            graph.add(node, **{f"t_input{at}": each for at, each in enumerate(inputs, 1)})
            graph.add(workflow, wf_edge=node)
