import json
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest

from tensity.operations import Q, Slot
from tensity.operations.framework import declaration
from tensity.planner import Refusal, plan
from tensity.planner.pictures import diagrams, paper_diagram, steps_diagram
from tensity.planner.pictures.maps import ending_in_maps
from tensity.planner.search.states import state_graph
from toys import MOSAIC, layer, mosaic

ODD = '<b>"a\\N" & `$x$`;'
SVG = "{http://www.w3.org/2000/svg}"


def crossing(*wants):
    return plan(list(wants), {"tracts": mosaic(12, 1)}, mosaic(5, 2).geometry, declare=MOSAIC, method="area")


def edges(sketch, marked=False):
    return {(a.start.lines[0], a.label, a.end.lines[0]) for a in sketch.arrows if a.marked or not marked}


def odd_sketch():
    name = "`" + ODD.replace("`", "``") + "`"
    return steps_diagram(plan(name, layer([(0, 1)], **{ODD: [1.0]}), "whole", declare={name: "extensive"}))


def test_the_papers_diagram_has_the_papers_arrows():
    assert edges(paper_diagram()) >= {
        ("ERA fine", "mereoSum", "ERA coarse"),
        ("ERA coarse", "mereoDiv", "ERA fine"),
        ("IRA fine", "weightedAverage", "IRA coarse"),
        ("IRA coarse", "interpolate", "IRA fine"),
        ("ERA fine", "average", "IRA coarse"),
        ("ERA coarse", "intensify", "IRA coarse"),
        ("IRA fine", "extensify", "ERA fine"),
        ("IRA fine", "isopleth", "map of rates"),
        ("ERA coarse", "proportionalSymbols", "map of amounts"),
    }
    assert not edges(paper_diagram(), marked=True)


def test_a_new_declaration_appears_in_it(monkeypatch):
    monkeypatch.setattr(declaration, "REGISTRY", added := list(declaration.REGISTRY))
    declaration.operation("blur", takes=[Slot(Q, kinds=("intensive",))], gives=Slot(Q), formula="r")(lambda at, r: r)
    monkeypatch.setattr(diagrams, "state_graph", lambda: state_graph(added))
    assert ("IRA fine", "blur", "IRA fine") in edges(paper_diagram())
    assert paper_diagram().svg().count(">blur<") == 2


def test_a_path_is_marked_in_order_down_to_its_map():
    assert edges(paper_diagram(ending_in_maps(crossing("pop"), "choropleth")), marked=True) == {
        ("ERA coarse", "1. mereoDiv", "ERA fine"),
        ("ERA fine", "2. mereoSum", "ERA coarse"),
        ("ERA coarse", "3. intensify", "IRA coarse"),
        ("IRA coarse", "4. choropleth", "map of rates"),
    }


def test_steps_that_answers_share_are_drawn_once():
    sketch = steps_diagram(crossing("pop", "poor per pop"))
    assert [box.lines[1] for box in sketch.boxes if box.lines[0].startswith("mereoDiv")] == ["pop", "poor"]
    assert {("intensify: x / s", "", "poor per pop"), ("mereoSum: Σ x", "", "pop")} <= edges(sketch, marked=True)


def test_boxes_lie_inside_the_picture_and_never_overlap():
    root = ElementTree.fromstring(steps_diagram(crossing("pop", "rate", "(pop - poor) per km2", "mean(poor)")).svg())
    page, *boxes = ([float(rect.get(key)) for key in ("x", "y", "width", "height")] for rect in root.iter(f"{SVG}rect"))
    assert len(boxes) > 15
    assert all(page[at] <= box[at] <= page[at] + page[at + 2] - box[at + 2] for box in boxes for at in (0, 1))
    for a, b in combinations(boxes, 2):
        assert any(a[at] + a[at + 2] < b[at] or b[at] + b[at + 2] < a[at] for at in (0, 1))


def test_names_stay_text_in_svg_and_mermaid():
    sketch = odd_sketch()
    assert ODD in [text.text for text in ElementTree.fromstring(sketch.svg()).iter(f"{SVG}text")]
    assert "#60;b#62;#34;a#92;N#34; #38; #96;#36;x#36;#96;#59;" in sketch.mermaid()


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_the_dot_as_it_was_meant():
    sketch = odd_sketch()
    graph = json.loads(subprocess.check_output(["dot", "-Tjson"], input=sketch.dot().encode()))
    drawn = [tuple(mark["text"] for mark in node["_ldraw_"] if "text" in mark) for node in graph["objects"]]
    assert drawn == [box.lines for box in sketch.boxes]
    assert len(graph["edges"]) == len(sketch.arrows)


def test_saving_goes_by_the_extension_and_replaces_nothing_unasked(tmp_path):
    paper_diagram().save(path := tmp_path / "d.MMD")
    assert path.read_text(encoding="utf-8").startswith("flowchart")
    for name, words in {"d.MMD": "already exists", "d.png": "no format"}.items():
        with pytest.raises(Refusal, match=words):
            paper_diagram().save(tmp_path / name)
