"""The operations as a taxonomy and tool annotations for the APE synthesizer, and the plan's problem as its config.

APE's types have no variables, so each declaration becomes one tool for each kind and each of the plan's supports or
moves. Nor do they hold quantities: `Role` only keeps a size, such as area, from being taken for the answer.
"""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from ...catalog.labels import Kind
from ...catalog.types import Support, Type
from ...operations import COARSE, FINE, HERE, REGISTRY, Operation, Q, R
from ...operations.framework.patterns import Bindings
from ..plans import Plan
from ..workflows.format import support_text
from .bundle import Bundle
from .naming import Names, printable
from .vocabulary import OWN, class_name, kind_name, signatures

_NAMESPACES = {
    "xmlns:rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xmlns:rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xmlns:owl": "http://www.w3.org/2002/07/owl#",
}


def fill(bundle: Bundle) -> None:
    domain, taxonomy, tools = _Domain(bundle.plan), bundle.beside("taxonomy.owl"), bundle.beside("tools.json")
    steps = [step for route in bundle.plan.routes for step in route.step.walk()]
    config = {
        "ontology_path": f"./{taxonomy.name}",
        "ontologyPrefixIRI": OWN,
        "toolsTaxonomyRoot": "Tool",
        "dataDimensionsTaxonomyRoots": ["Kind", "Support", "Role"],
        "tool_annotations_path": f"./{tools.name}",
        "strict_tool_annotations": "true",
        "solutions_dir_path": "./",
        "inputs": [domain.data(each) for each in dict.fromkeys(step.type for step in steps if _reads(step.operation))],
        "outputs": [domain.data(route.step.type) for route in bundle.plan.routes],
        "solution_length": {"min": 1, "max": max(1, sum(not _reads(step.operation) for step in steps))},
        "solutions": "10",
        "number_of_execution_scripts": "0",
        "number_of_generated_graphs": "0",
        "use_workflow_input": "all",
        "use_all_generated_data": "all",
    }
    bundle.texts[bundle.path] = json.dumps(config, indent=2) + "\n"
    bundle.texts[taxonomy] = domain.taxonomy()
    bundle.texts[tools] = json.dumps({"functions": list(domain.tools())}, indent=2) + "\n"
    bundle.usage = f"In its folder, run: java -jar APE.jar {shlex.quote(bundle.path.name)}"


def _reads(operation: Operation) -> bool:
    """What such an operation gives is an input of the synthesis, and not something a tool may conjure up."""
    return not operation.takes and not operation.size


class _Domain:
    def __init__(self, plan: Plan) -> None:
        settings, names = [route.reading.setting for route in plan.routes], Names()
        self._splits = list(dict.fromkeys(move for setting in settings for move in setting.splits))
        self._merges = list(dict.fromkeys(move for setting in settings for move in setting.merges))
        used = [step.type.support for route in plan.routes for step in route.step.walk()]
        used += [support for move in [*self._splits, *self._merges] for support in move]
        self._supports = {support: names.new(f"on {support_text(support)}") for support in dict.fromkeys(used)}

    def data(self, type: Type) -> dict[str, list[str]]:
        return self._data(type.kind, type.support, "Attribute")

    def _data(self, kind: Kind | None, support: Support, role: str | None) -> dict[str, list[str]]:
        terms = {"Kind": kind and kind_name(kind), "Support": self._supports[support], "Role": role}
        return {dimension: [term] for dimension, term in terms.items() if term}

    def _places(self, operation: Operation) -> list[Bindings]:
        if operation.gives.on is FINE:
            return [{COARSE: start, FINE: end} for start, end in self._splits]
        if operation.gives.on is COARSE:
            return [{FINE: start, COARSE: end} for start, end in self._merges]
        return [{HERE: support} for support in self._supports]

    def tools(self) -> Iterator[dict[str, Any]]:
        names = Names()
        for operation in (operation for operation in REGISTRY if not _reads(operation)):
            roles = ["Attribute" if slot.quantity in (Q, R) else None for slot in operation.takes]
            roles[:1] = ["Attribute"] * len(roles[:1])
            for place in self._places(operation):
                if any(slot.on not in place for slot in (*operation.takes, operation.gives)):
                    continue
                for takes, gives in signatures(operation):
                    slots = zip(takes, (place[slot.on] for slot in operation.takes), roles, strict=True)
                    support = place[operation.gives.on]
                    yield {
                        "id": names.new(f"{operation.name} {self._supports[support]}"),
                        "label": operation.name,
                        "taxonomyOperations": [class_name(operation)],
                        "inputs": [self._data(*slot) for slot in slots],
                        "outputs": [self._data(gives, support, "Size" if operation.size else "Attribute")],
                    }

    def taxonomy(self) -> str:
        """OWL in RDF/XML. APE reads only classes, their labels and `subClassOf`."""
        members = {
            "Tool": {class_name(each): each.name for each in REGISTRY if not _reads(each)},
            "Kind": {kind_name(kind): kind_name(kind) for kind in Kind},
            "Support": {name: support_text(support) for support, name in self._supports.items()},
            "Role": {role: role for role in ("Attribute", "Size")},
        }
        root = ElementTree.Element("rdf:RDF", _NAMESPACES)
        ElementTree.SubElement(root, "owl:Ontology", {"rdf:about": OWN.rstrip("#")})
        for parent, children in members.items():
            for name, label in ({parent: parent} | children).items():
                node = ElementTree.SubElement(root, "owl:Class", {"rdf:about": OWN + name})
                ElementTree.SubElement(node, "rdfs:label").text = printable(label)
                if name != parent:
                    ElementTree.SubElement(node, "rdfs:subClassOf", {"rdf:resource": OWN + parent})
        ElementTree.indent(root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
