import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest

from tensity.catalog.files import find_files, open_file, write_result
from tensity.catalog.refusal import Refusal

FORMATS = ["gpkg", "parquet", "geojson", "fgb", "shp", "zip"]


@pytest.fixture(params=FORMATS)
def saved(request, wards, tmp_path):
    path = tmp_path / f"wards.{request.param}"
    write_result(wards, path, overwrite=False)
    return path


def test_reads_only_what_is_asked(saved, wards):
    file = open_file(saved)
    assert (file.name, file.columns, file.rows, file.has_geometry) == ("wards", list(wards.columns[:-1]), 4, True)
    assert list(file.read(["pop", "code"]).columns) == ["pop", "code", "geometry"]
    assert file.read(["pop"], geometry=False).to_dict("list") == {"pop": [30, 10, 50, 20]}
    assert file.read([]).area.tolist() == [1, 1, 2, 1]
    assert file.read([], geometry=False).shape == (4, 0)
    with pytest.raises(Refusal, match="Did you mean pop"):
        file.read(["popp"])


def test_a_frame_can_be_changed_without_changing_the_next(saved):
    file = open_file(saved)
    frame = file.read()
    frame.loc[0, "pop"] = -1
    assert file.read()["pop"][0] == 30


@pytest.mark.parametrize("share", [0, 0.1, 0.6, 0.9])
def test_a_file_cut_short_is_refused(saved, share):
    content = saved.read_bytes()
    saved.write_bytes(content[: int(share * len(content))])
    with pytest.raises(Refusal, match=saved.name):
        open_file(saved).read()


def test_a_file_of_another_format_is_refused(saved):
    saved.write_text("<html><body>Not found</body></html>")
    with pytest.raises(Refusal, match=saved.name):
        open_file(saved)


def test_a_near_name_is_suggested(tmp_path):
    (tmp_path / "wards.gpkg").touch()
    with pytest.raises(Refusal, match=r"Did you mean wards\.gpkg"):
        open_file(tmp_path / "ward.gpkg:north")


def test_only_local_files_are_opened(wards, tmp_path):
    write_result(wards, tmp_path / "w.zip", overwrite=False)
    for address in ((tmp_path / "w.zip").as_uri(), f"/vsizip/{tmp_path}/w.zip/w.shp"):
        with pytest.raises(Refusal, match="not a file on this computer"):
            open_file(address)
    linked = json.loads(wards.to_json()) | {"crs": {"type": "link", "properties": {}}}
    (tmp_path / "w.geojson").write_text(json.dumps(linked))
    with pytest.raises(Refusal, match="as a link"):
        open_file(tmp_path / "w.geojson")


@pytest.mark.parametrize("fault", [{"type": "feature"}, {"geometry": {"type": "Point", "coordinates": ["1", "2"]}}])
def test_a_malformed_feature_is_not_dropped(wards, tmp_path, fault):
    collection = json.loads(wards.to_json())
    collection["features"][1] |= fault
    (tmp_path / "w.geojson").write_text(json.dumps(collection))
    with pytest.raises(Refusal, match="feature 2"):
        open_file(tmp_path / "w.geojson")


@pytest.mark.parametrize(
    ("name", "code"), [("Rijksdriehoek", None), ("EPSG:28992", 28992), ("urn:ogc:def:crs:OGC:1.3:CRS84", 4326)]
)
def test_an_unknown_crs_is_not_taken_for_degrees(wards, tmp_path, name, code):
    collection = json.loads(wards.to_json()) | {"crs": {"type": "name", "properties": {"name": name}}}
    (tmp_path / "w.geojson").write_text(json.dumps(collection))
    crs = open_file(tmp_path / "w.geojson").read().crs
    assert (crs and crs.to_epsg()) == code


def test_layers_of_a_geopackage(wards, tmp_path):
    path = tmp_path / "city.gpkg"
    wards.to_file(path, layer="north")
    pyogrio.write_dataframe(pd.DataFrame({"style": ["x"]}), path, layer="layer_styles")
    assert open_file(path).name == "city"
    pyogrio.write_dataframe(pd.DataFrame({"ward_id": [7, 9], "cars": [1, 2]}), path, layer="cars", FID="ward_id")
    with pytest.raises(Refusal, match=r"(?s)north, cars.*city\.gpkg:north"):
        open_file(path)
    with pytest.raises(Refusal, match="Did you mean north"):
        open_file(f"{path}:nort")
    assert [(file.name, file.has_geometry) for file in find_files(path)] == [("north", True), ("cars", False)]
    assert open_file(find_files(path)[1].address).read().to_dict("list") == {"ward_id": [7, 9], "cars": [1, 2]}


def test_field_descriptions(wards, tmp_path):
    wards.to_file(tmp_path / "w.gpkg")
    with closing(sqlite3.connect(tmp_path / "w.gpkg")) as database, database:
        fields = "table_name, column_name, name, title, description, mime_type, constraint_name"
        database.execute(f"CREATE TABLE gpkg_data_columns ({fields})")
        database.execute("INSERT INTO gpkg_data_columns VALUES ('w', 'pop', NULL, NULL, 'Residents', NULL, NULL)")
    schema = pa.schema([pa.field("pop", pa.int64(), metadata={"description": "Residents"})])
    pq.write_table(pa.table({"pop": [1]}, schema), tmp_path / "w.parquet")
    assert [file.descriptions for file in find_files(tmp_path)] == [{"pop": "Residents"}] * 2


@pytest.mark.parametrize("part", ["shx", "dbf", "prj"])
@pytest.mark.parametrize("zipped", [False, True])
def test_a_shapefile_that_lacks_a_part(wards, tmp_path, part, zipped):
    wards.to_file(tmp_path / "w.shp")
    (tmp_path / f"w.{part}").unlink()
    parts = sorted(tmp_path.iterdir())
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("__MACOSX/data/._W.SHP", "junk")
        for each in parts:
            archive.write(each, f"data/2020/{each.name.upper()}")
    file = open_file(tmp_path / ("all.zip" if zipped else "w.shp"))
    assert file.read().area.tolist() == [1, 1, 2, 1]
    assert (bool(file.columns), bool(file.crs)) == (part != "dbf", part != "prj")
    assert f".{part}" in file.notes[0]
    assert not (tmp_path / f"w.{part}").exists()


def test_a_shapefile_whose_table_is_not_its_own(wards, tmp_path):
    wards.to_file(tmp_path / "w.shp")
    wards[:3].to_file(tmp_path / "other.shp")
    (tmp_path / "other.dbf").replace(tmp_path / "w.dbf")
    with pytest.raises(Refusal, match="4 shapes"):
        open_file(tmp_path / "w.shp")


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1"])
def test_a_shapefile_that_does_not_name_its_encoding(wards, tmp_path, encoding):
    wards[:2].rename(columns={"pop": "größe"}).to_file(tmp_path / "w.shp", encoding=encoding)
    (tmp_path / "w.cpg").unlink()
    frame = open_file(tmp_path / "w.shp").read()
    assert frame.iloc[:, 2].tolist() == [30, 10]
    assert frame["name"][0].startswith("Zo")


@pytest.mark.parametrize("options", [{"write_covering_bbox": True}, {"geometry_encoding": "geoarrow"}])
def test_geoparquet_as_others_write_it(wards, tmp_path, options):
    wards.set_index("code").rename_geometry("shape").to_parquet(tmp_path / "w.parquet", **options)
    file = open_file(tmp_path / "w.parquet")
    assert file.columns == ["name", "pop", "rate", "code"]
    assert file.read(["code"]).area.tolist() == [1, 1, 2, 1]


def test_partitioned_geoparquet(wards, tmp_path):
    for row, name in enumerate(["state=01/part.9", "state=01/part.10", "state=02/part.0", "state=10/part.0"]):
        (part := tmp_path / "w.parquet" / f"{name}.parquet").parent.mkdir(parents=True, exist_ok=True)
        wards[row : row + 1].to_parquet(part)
    frame = open_file(tmp_path / "w.parquet").read()
    assert frame.state.tolist() == ["01", "01", "02", "10"]
    assert (frame["pop"].tolist(), frame.crs) == ([30, 10, 50, 20], wards.crs)
    wards[3:].to_crs(4326).to_parquet(part)
    with pytest.raises(Refusal, match="one CRS"):
        open_file(tmp_path / "w.parquet")


def test_a_folder(wards, tmp_path):
    (tmp_path / "maps").mkdir()
    wards.to_file(tmp_path / "maps" / "wards.shp")
    (tmp_path / "CARS.CSV").write_text("code,cars\n01001,4\n")
    (tmp_path / "broken.gpkg").write_text("oops")
    (tmp_path / "README.txt").write_text("About, these files\n")
    skipped = []
    assert [file.name for file in find_files(tmp_path, skipped)] == ["CARS", "wards"]
    assert len(skipped) == 1
    assert "broken.gpkg" in skipped[0]
    assert find_files(tmp_path)[0].notes == skipped


def test_tables_do_not_wait_for_gdal(tmp_path):
    (tmp_path / "t.csv").write_text("code,cars\n01001,4\n")
    script = "import sys; from tensity.catalog.files import open_file; open_file('t.csv').read(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not {"pyogrio", "geopandas", "pyproj"} & set(loaded.stdout.split())


def test_real_layers_read_as_geopandas_reads_them(shared):
    for path in sorted((shared / "attributes").glob("*.parquet"))[::6]:
        ours, theirs = open_file(path).read(), gpd.read_parquet(path)
        assert ours.crs == theirs.crs
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, check_like=True)


@pytest.mark.parametrize(("name", "start"), [("a.fgb", "fgb"), ("b.fgb", "fgb\3fgb"), ("c.geojson", '{"features": "')])
def test_a_file_cannot_stand_for_another(wards, tmp_path, name, start):
    write_result(wards, other := tmp_path / "other.geojson", overwrite=False)
    link = f"<OGRVRTDataSource><OGRVRTLayer name='other'><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>"
    (tmp_path / name).write_text(f"{start}{link}</OGRVRTDataSource>")
    with pytest.raises(Refusal, match="it is not"):
        open_file(tmp_path / name)


def test_a_path_longer_than_any_real_one_is_refused():
    with pytest.raises(Refusal, match="too long"):
        open_file("a:" * 5000)


@pytest.mark.parametrize("suffix", ["gpkg", "fgb"])
def test_times_keep_their_zone_or_their_lack_of_one(tmp_path, suffix):
    local = pd.to_datetime(["2020-01-01 09:30", None])
    times = {"local": local, "zoned": local.tz_localize("+01:00")}
    frame = gpd.GeoDataFrame(times, geometry=gpd.points_from_xy([0, 1], [0, 1]), crs=4326)
    frame.to_file(path := tmp_path / f"times.{suffix}", SPATIAL_INDEX="NO")
    read = open_file(path).read()
    assert [str(read[name][0]) for name in times] == ["2020-01-01 09:30:00", "2020-01-01 09:30:00+01:00"]
    assert read["local"].isna().tolist() == [False, True]
