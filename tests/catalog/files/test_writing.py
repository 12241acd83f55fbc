import csv
import errno
import json
import os
import stat
from decimal import Decimal
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose
from pyproj import CRS

from tensity.catalog.files import check_output, open_file, whole_file, write_result
from tensity.catalog.refusal import Refusal

ROOMY = ["gpkg", "parquet", "geojson", "fgb"]
GEO = [*ROOMY, "shp", "zip"]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def round_trip(frame, path, **options):
    write_result(frame, path, overwrite=False, **options)
    return open_file(path).read()


@pytest.mark.parametrize(
    "name", [*(f"out.{suffix}" for suffix in GEO), "OUT.SHP", "a!b #1;c.GPKG", "o!.shp", "o.shp.zip"]
)
def test_round_trip(wards, tmp_path, name):
    before, types = wards.copy(), json.dumps({"pop": 'é "x" <&>\n', "features": "=" * 20_000})
    held = write_result(wards, tmp_path / name, overwrite=False, metadata=types)
    file = open_file(tmp_path / name)
    back = file.read()
    assert file.metadata.get("tensity") == (types if held else None)
    assert held == name.lower().endswith(tuple(ROOMY))
    assert list(back.columns) == list(wards.columns)
    pd.testing.assert_frame_equal(back[["code", "name", "pop"]], wards[["code", "name", "pop"]], check_dtype=False)
    assert_allclose(back.rate, wards.rate, rtol=1e-14)
    assert back.geometry.geom_equals(wards.geometry).all()
    assert back.crs == file.crs == wards.crs
    pd.testing.assert_frame_equal(wards, before)


@pytest.mark.parametrize("suffix", GEO)
def test_a_crs_without_a_code_is_kept(wards, tmp_path, suffix):
    wards = wards.set_crs(CRS("+proj=laea +lat_0=12.3 +lon_0=45.6 +datum=WGS84"), allow_override=True)
    back = round_trip(wards, tmp_path / f"out.{suffix}")
    assert_allclose(back.to_crs(4326).total_bounds, wards.to_crs(4326).total_bounds)
    assert wards.crs is not None


@pytest.mark.parametrize("suffix", GEO)
def test_odd_columns_and_rows_are_kept(wards, tmp_path, suffix):
    wards = wards.assign(
        fid=[7, 7, 3, 1],
        geom="g",
        mixed=[1, "x", None, 2.5],
        gaps=pd.array([1, None, 3, 4], "Int64"),
        use=pd.Categorical(["a", None, "b", "a"]),
        exact=[Decimal("1.5")] * 4,
    ).set_index("code")
    wards.loc["01001", "geometry"] = None
    back = round_trip(wards, tmp_path / f"out.{suffix}")
    assert back.code.tolist() == wards.index.tolist()
    assert back.fid.tolist() == [7, 7, 3, 1]
    assert back.geom.tolist() == ["g"] * 4
    assert back.mixed.dropna().tolist() == ["1", "x", "2.5"]
    assert back.gaps.tolist() == [1, pd.NA, 3, 4]
    assert back.use.dropna().tolist() == ["a", "b", "a"]
    assert back.exact.tolist() == [1.5] * 4
    assert back.geometry.isna().tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("out.shp", {"households_2020": 1}, "10 characters: households_2020"),
        ("out.zip", {"note": "é" * 200}, "cut the value of `note`"),
        ("out.shp", {"tiny": 1.23456e-14}, "cut the value of `tiny`"),
        ("out.gpkg", {"POP": 1}, "pop, POP"),
        ("out.geojson", {"ratio": float("inf")}, "infinite"),
        ("out.docx", {}, ".gpkg"),
        ("nowhere/out.csv", {}, "does not exist"),
    ],
)
def test_what_would_be_lost_is_refused(wards, tmp_path, name, columns, message):
    with pytest.raises(Refusal, match=message):
        write_result(wards.assign(**columns), tmp_path / name, overwrite=False)
    assert contents(tmp_path) == {}


def test_overwriting_a_shapefile_leaves_no_stale_part(wards, tmp_path):
    write_result(wards, tmp_path / "out.shp", overwrite=False)
    (tmp_path / "out.qix").write_text("old index")
    (tmp_path / "out.csv").write_text("not a part")
    with pytest.raises(Refusal, match="--overwrite"):
        check_output(tmp_path / "out.shp", overwrite=False)
    write_result(wards.set_crs(None, allow_override=True)[:2], tmp_path / "out.shp", overwrite=True)
    assert set(contents(tmp_path)) == {"out.shp", "out.shx", "out.dbf", "out.cpg", "out.csv"}
    assert len(gpd.read_file(tmp_path / "out.shp")) == 2


def test_other_layers_of_a_geopackage_are_safe(wards, tmp_path):
    for layer in ("out", "roads"):
        wards.to_file(tmp_path / "out.gpkg", layer=layer)
    before = contents(tmp_path)
    with pytest.raises(Refusal, match="roads"):
        write_result(wards, tmp_path / "out.gpkg", overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("step", range(10))
def test_ctrl_c_between_a_shapefiles_parts_restores_the_old_one(wards, tmp_path, monkeypatch, step):
    write_result(wards, tmp_path / "out.shp", overwrite=False)
    before, replace, moves = contents(tmp_path), Path.replace, []

    def interrupted(source, destination):
        moved = replace(source, destination)
        if tmp_path in (source.parent, destination.parent):
            moves.append(source)
            if len(moves) == step + 1:
                raise KeyboardInterrupt
        return moved

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_result(wards[:1], tmp_path / "out.shp", overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("suffix", [*GEO, "csv"])
def test_a_full_disk_leaves_the_old_file(wards, tmp_path, suffix):
    resource = pytest.importorskip("resource")
    write_result(wards, tmp_path / f"out.{suffix}", overwrite=False)
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(Refusal, match="not written"):
            write_result(pd.concat([wards] * 50), tmp_path / f"out.{suffix}", overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


def test_whole_file(tmp_path):
    path, usual = tmp_path / "plan.json", tmp_path / "usual"
    usual.touch()
    with whole_file(path, overwrite=False) as temporary:
        temporary.write_text("one")
        assert not path.exists()
    assert path.stat().st_mode == usual.stat().st_mode
    path.chmod(0o600)
    with pytest.raises(Refusal, match="No space"), whole_file(path, overwrite=True) as temporary:
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert contents(tmp_path) == {"plan.json": b"one", "usual": b""}
    with whole_file(path, overwrite=True) as temporary:
        temporary.write_text("two")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("two", 0o600)


def test_csv_text_is_never_a_formula(wards, tmp_path):
    wards = wards.assign(**{"=A1": ["=1+1", "@SUM(A1)", "-2+3", "-2.5"], "net": -4, "note": "a\r=1"})
    assert not write_result(wards, tmp_path / "out.csv", overwrite=False, metadata="{}")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.reader(stream))
    assert [row[4] for row in rows] == ["'=A1", "'=1+1", "'@SUM(A1)", "'-2+3", "-2.5"]
    assert rows[1] == ["01003", "Zoë", "30", "0.125", "'=1+1", "-4", "a\r=1"]


def test_geoparquet_in_several_row_groups_is_what_geopandas_writes(wards, tmp_path, monkeypatch):
    monkeypatch.setattr("tensity.catalog.files.writing._POINTS_A_GROUP", 6)
    frame = wards.reset_index(drop=True).assign(centre=lambda frame: frame.geometry.force_3d(2).boundary)
    frame.loc[0, "geometry"] = None
    write_result(frame, ours := tmp_path / "ours.parquet", overwrite=False)
    frame.to_parquet(theirs := tmp_path / "theirs.parquet", index=False)
    assert pq.read_metadata(ours).num_row_groups > 1
    assert json.loads(pq.read_schema(ours).metadata[b"geo"]) == json.loads(pq.read_schema(theirs).metadata[b"geo"])
    assert gpd.read_parquet(ours).to_wkb().equals(gpd.read_parquet(theirs).to_wkb())
