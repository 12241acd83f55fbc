import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely

from toys import NA, answer, close, layer, lonlat


def test_distance_to_a_class(field):
    found = field(soil=[list("abb"), list("bbb")]).ask("proximity(soil, a)")
    assert list(found.z) == close([0, 1, 2, 1, 2**0.5, 5**0.5], rel=1e-5)


def test_distance_to_the_edge_passes_over_holes(field):
    values = np.ones((5, 5))
    values[1, 2] = NA
    found = field(a=values).ask("proximity(a, edge)").z.reshape(5, 5)
    assert list(found[:, 2]) == close([0.5, NA, 2.5, 1.5, 0.5], rel=1e-5)


@pytest.mark.parametrize("crs", [3035, 4326])
@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (shapely.Point(0.5, 4.5), [4, 17**0.5, 20**0.5, 5]),
        (shapely.MultiLineString([[(1, -9), (1, 9)]]), [0.5, 0.5, 1.5, 2.5]),
        (shapely.box(0, -1, 2, 2), [0, 0, 0.5, 1.5]),
    ],
)
def test_distance_to_another_layers_features(field, shape, expected, crs):
    strip = field(a=[1, 2, 3, 4])
    strip.others = {"things": layer([shape]).to_crs(crs)}
    assert list(strip.ask("proximity(a, 'things')").z) == close(expected, rel=1e-3)


def test_distances_in_degrees_are_true_across_the_antimeridian():
    sources = {
        "cells": lonlat([(178.4, 60.4, 178.6, 60.6), (-178.6, 60.4, -178.4, 60.6)], use=["a", "b"]),
        "port": gpd.GeoDataFrame(geometry=[shapely.Point(-178.5, 60.5)], crs=4326),
    }
    km = pyproj.Geod(ellps="WGS84").inv(178.5, 60.5, -178.5, 60.5)[2] / 1000
    for to in ("b", "'port'"):
        assert answer(f"proximity(use, {to})", sources, declare={"use": "nominal"}) == pytest.approx([km, 0], abs=0.01)


def test_a_summary_by_proximity_strata(field):
    crop = field(a=[9, 4, 2, 1, 1, 1])
    assert list(crop.ask("composite(a, strata(proximity(unusual(a), high), [0.5, 2.5]))").z) == close(
        [9, 3, 3, 1, 1, 1]
    )
