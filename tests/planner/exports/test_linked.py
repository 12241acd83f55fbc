"""Linked data, and APE's domain."""

import json
import runpy
from pathlib import Path

import pytest
import rdflib

from tensity.operations import REGISTRY
from tensity.planner import plan
from tensity.planner.exports import export
from tensity.planner.exports.vocabulary import OWN, kind_name
from toys import MOSAIC, mosaic

EXAMPLES = Path(__file__).parents[3] / "examples" / "exports"
APE_REQUIRES = {
    *("ontology_path", "ontologyPrefixIRI", "toolsTaxonomyRoot", "dataDimensionsTaxonomyRoots"),
    *("tool_annotations_path", "solution_length", "solutions"),
    *("number_of_execution_scripts", "number_of_generated_graphs"),
}
"""The tags that have no default in APE's APEConfigTagFactory.java."""


@pytest.fixture
def made():
    tracts = mosaic(12, seed=1).assign(q=[3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8], median=range(12))
    declare = MOSAIC | {"median": "order_statistic"}
    return plan(["pop", "rate"], {"tracts": tracts}, mosaic(4, seed=2).geometry, declare=declare, method="area")


def rows(graph, query):
    return {tuple(map(str, row)) for row in graph.query(query)}


def test_queries_find_tools_for_data_and_data_for_a_tool(made, tmp_path):
    export(made, "rdf", tmp_path / "plan.ttl")
    graph = rdflib.Graph().parse(tmp_path / "plan.ttl")
    found = rows(graph, (EXAMPLES / "tools_for_data.rq").read_text())
    tools = {column: {row[2] for row in found if row[1] == column} for column in ("pop", "rate", "median", "q")}
    assert {"mereoSum", "mereoDiv", "intensify", "proportionalSymbols"} <= tools["pop"] - tools["rate"]
    assert {"weightedAverage", "interpolate", "choropleth"} <= tools["rate"] - tools["pop"]
    assert "choropleth" in tools["median"] and not {"mereoSum", "weightedAverage"} & tools["median"]
    assert not tools["q"], "a guess is not a label"
    assert rows(graph, (EXAMPLES / "data_for_tool.rq").read_text()) == {("tracts", "rate", "pop")}


def test_a_workflow_leads_from_a_column_to_its_answer(made, tmp_path):
    export(made, "rdf", tmp_path / "plan.ttl")
    query = """
        PREFIX wf: <http://geographicknowledge.de/vocab/Workflow.rdf#>
        PREFIX ada: <http://geographicknowledge.de/vocab/AnalysisData.rdf#>
        SELECT ?column ?kind ?support WHERE {
            [] a wf:Workflow ; rdfs:label "rate" ; wf:edge ?last ; t:answer ?answer .
            ?last a wf:Operation, t:weightedAverage ; wf:output ?answer .
            ?answer (^wf:output/wf:input)+ ?measure .
            [] ada:hasMeasure ?measure .
            ?measure rdfs:label ?column ; a [ rdfs:label ?kind ] ; ada:hasSupport [ rdfs:label ?support ] }"""
    found = rows(rdflib.Graph().parse(tmp_path / "plan.ttl"), query)
    assert found == {("rate", "intensive", "tracts"), ("pop", "extensive", "tracts")}


@pytest.mark.parametrize("suffix", ["ttl", "nt", "jsonld", "rdf"])
def test_names_stay_text_in_every_syntax(awkward, tmp_path, suffix):
    export(awkward(awkward.odd), "rdf", tmp_path / f"plan.{suffix}")
    labels = {
        str(label) for label in rdflib.Graph().parse(tmp_path / f"plan.{suffix}").objects(None, rdflib.RDFS.label)
    }
    assert awkward.odd[1:-1].replace("``", "`") in labels


def test_apes_files_have_its_documented_form_and_admit_the_plan(made, tmp_path):
    export(made, "ape", tmp_path / "config.json")
    config = json.loads((tmp_path / "config.json").read_text())
    tools = json.loads((tmp_path / config["tool_annotations_path"]).read_text())["functions"]
    taxonomy = rdflib.Graph().parse(tmp_path / config["ontology_path"], format="xml")
    assert config["ontologyPrefixIRI"] == OWN
    assert config.keys() >= APE_REQUIRES

    def under(root):
        return {term.removeprefix(OWN) for term in taxonomy.subjects(rdflib.RDFS.subClassOf, rdflib.URIRef(OWN + root))}

    assert len({tool["id"] for tool in tools}) == len(tools)
    assert {name for tool in tools for name in tool["taxonomyOperations"]} <= under(config["toolsTaxonomyRoot"])
    assert {each.name for each in REGISTRY if each.takes} <= under(config["toolsTaxonomyRoot"])
    for data in (data for each in [config, *tools] for data in [*each["inputs"], *each["outputs"]]):
        assert all(root in config["dataDimensionsTaxonomyRoots"] and {*data[root]} <= under(root) for root in data)

    def reachable(names):
        known = list(config["inputs"])
        for tool in [tool for tool in tools if tool["label"] in names] * config["solution_length"]["max"]:
            if all(any(needed.items() <= data.items() for data in known) for needed in tool["inputs"]):
                known += [data for data in tool["outputs"] if data not in known]
        return [data["Kind"][0] for data in config["outputs"] if data in known]

    used = {step.operation.name for route in made.routes for step in route.step.walk()}
    assert reachable(used) == [kind_name(route.step.type.kind) for route in made.routes]
    assert reachable(used - {"mereoSum"}) == ["IRA"]


def test_the_example_runs(tmp_path, capsys):
    runpy.run_path(str(EXAMPLES / "export_all.py"))["main"](tmp_path / "out", "rdf")
    assert "tracts poverty weightedAverage" in capsys.readouterr().out
