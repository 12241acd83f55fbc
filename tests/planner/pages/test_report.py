import numpy as np
import pytest
import shapely
from matplotlib.colors import to_rgb
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tensity.catalog import describe
from tensity.catalog.quantities import quoted
from tensity.planner import Refusal, plan
from tensity.planner.pages import plan_html, report, report_html, write_report
from tensity.planner.pictures import map_of
from toys import NA, layer

HTML = "</script><img src=x onerror=window.ran=1><!--$a$&amp;"
TRACTS = layer([(0, 1), (1, 2), (2, 4)], pop=[10, 30, 60], rate=[1.0, 2.0, NA], secret=["s3cret"] * 3)
WARDS = layer([(0, 2), (2, 4)], name=["West", "East"], note=["s3cret"] * 2)
KINDS = {"pop": "extensive", "rate": "intensive per 100 pop"}


@pytest.fixture
def show(browser, tmp_path):
    """Open a plan's report and wait for its maps. Afterwards the page must have logged no error."""

    def opened(asked, **record):
        result = asked.run()
        result.attrs["tensity"] |= record
        write_report(asked, result, path := tmp_path / "report.html")
        browser.get(path.as_uri())
        WebDriverWait(browser, 60, 0.05).until(lambda _: not all_of(browser, "canvas:not([data-painted])"))
        return all_of(browser, "canvas")

    yield opened
    assert browser.get_log("browser") == []


def all_of(browser, selector):
    return browser.find_elements("css selector", selector)


def pointer_at(browser, canvas, across, down=0.5):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
    offsets = (round(canvas.size[side] * (share - 0.5)) for side, share in {"width": across, "height": down}.items())
    return ActionChains(browser, duration=0).move_to_element_with_offset(canvas, *offsets)


def hover(browser, *place):
    pointer_at(browser, *place).perform()
    return all_of(browser, "#tip")[0].text.splitlines()


def test_it_shows_the_run_and_gives_values_on_hover(browser, show):
    asked = plan(["rate", "pop"], {"tracts": TRACTS}, WARDS, declare=KINDS)
    source, result, _, circles = show(asked)
    pixel = "const c = arguments[0]; return [...c.getContext('2d').getImageData(c.width / 4, c.height / 2, 1, 1).data]"
    panel = map_of(asked, with_sources=True).panels[1]
    colour = to_rgb(panel.key.colours[panel.key.classes_of(panel.values)[0]])
    assert browser.execute_script(pixel, result) == [*(round(255 * part) for part in colour), 255]

    assert hover(browser, source, 0.4)[1] == "% of pop: 2"
    assert hover(browser, result, 0.2) == ["West", "% of pop: 1.75"]
    assert hover(browser, result, 0.8) == ["East", "No value"]
    assert hover(browser, result, 0.01) == []
    assert hover(browser, circles, 0.9) == ["East", "pop: 60"]
    text = all_of(browser, "main")[0].text
    for part in ["weightedAverage", "extensify → average", "(for rate) 100 40 0 60", "West 1.75 40"]:
        assert part in text


def test_names_that_hold_html_stay_text(browser, show):
    source = layer([(0, 1), (1, 2)], **{HTML: [1.0, 3.0], "use": [HTML, "b"]})
    wards = layer([(0, 1), (1, 2)], name=[HTML, "b"])
    asked = plan([quoted(HTML), "use"], {HTML: source}, wards, declare={quoted(HTML): "extensive", "use": "nominal"})
    series = [{"label": HTML, "x": [1, 2], "y": [1, None], "as": mark} for mark in ("points", "line", "bars")]
    extras = {
        "tables": [{"title": HTML, "columns": [HTML, "p"], "rows": [[HTML, 0.03125]]}],
        "figures": [{"title": HTML, "x": HTML, "y": "$\\y$", "series": series}],
    }
    canvases = show(asked, notes=[HTML], **extras)
    assert hover(browser, canvases[-1], 0.2) == [HTML, f"use: {HTML}"]
    assert browser.title.startswith(HTML)
    assert f"{HTML} 0.03125" in all_of(browser, "main")[0].text
    assert browser.execute_script("return [window.ran, document.scripts.length]") == [None, 2]
    [chart] = all_of(browser, "img")
    assert chart.get_property("naturalWidth") > 0
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_notebook_views_keep_names_as_text(browser, tmp_path):
    source, kinds = layer([(0, 1)], **{HTML: [1.0]}), {quoted(HTML): "extensive"}
    views = plan_html(plan(quoted(HTML), source, "whole", declare=kinds)), describe(source, declare=kinds)._repr_html_()
    (page := tmp_path / "views.html").write_text("<meta charset=utf-8>" + "".join(views), encoding="utf-8")
    browser.get(page.as_uri())
    planned, labelled = (each.text for each in all_of(browser, "body > div"))
    assert f"{HTML} on whole" in planned
    assert f"{HTML} extensive given" in labelled
    assert (len(all_of(browser, "svg")), all_of(browser, "img, script")) == (2, [])


@pytest.mark.parametrize("shape", [lambda x: shapely.Point(x, 0), lambda x: shapely.LineString([(x, 0), (x, 1)])])
def test_points_and_lines_answer_to_the_pointer(browser, show, shape):
    points = layer([shape(x) for x in range(3)], rate=[1.0, 2.0, NA])
    [canvas] = show(plan("rate", points, declare={"rate": "intensive per area"}))
    assert [hover(browser, canvas, across) for across in (0.5, 0.3, 0.965)] == [
        ["Row 2", "rate: 2"],
        [],
        ["Row 3", "No value"],
    ]


def test_among_35_000_regions_one_is_found_by_zooming(browser, show, tmp_path):
    x, y = (axis.ravel() for axis in np.mgrid[:189, :189])
    cells = layer(shapely.box(x, y, x + 1, y + 1), rate=x * 1000.0 + y)
    [canvas] = show(plan("rate", cells, declare={"rate": "intensive per area"}))
    assert (tmp_path / "report.html").stat().st_size < 100 * len(cells)

    def zoomed(times):
        WebDriverWait(browser, 30, 0.05).until(lambda _: round(float(canvas.get_attribute("data-painted"))) == times)

    pointer_at(browser, canvas, 0.5).double_click().perform()
    zoomed(3)
    assert hover(browser, canvas, 0.5)[1] == "rate: 94,094"
    assert hover(browser, canvas, 0.5 + 30 / (189 * 1.07))[1] == "rate: 104,094"
    ActionChains(browser).send_keys(Keys.ESCAPE).perform()
    zoomed(1)


def test_columns_that_were_not_asked_for_stay_off_the_page():
    asked = plan("pop", {"tracts": TRACTS.assign(name=list("abc"))}, WARDS, declare=KINDS)
    assert "s3cret" not in report_html(asked, asked.run())


def test_what_cannot_be_mapped_is_said_and_the_rest_is_shown(monkeypatch):
    asked = plan("pop", TRACTS, declare={"pop": "identifier"})
    assert "which no map shows" in report_html(asked, asked.run())
    monkeypatch.setattr(report, "MOST_REGIONS", 2)
    assert "A page maps up to 2 regions" in report_html(asked, asked.run())


def test_a_report_is_named_as_a_page_and_replaces_nothing_unasked(tmp_path):
    asked = plan("pop", TRACTS, declare=KINDS)
    (tmp_path / "old.html").write_text("mine")
    for name, words in {"old.html": "already exists", "tracts.gpkg": "web page"}.items():
        with pytest.raises(Refusal, match=words):
            write_report(asked, asked.run(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
