import gzip
import zipfile

import openpyxl
import pytest
from numpy.testing import assert_array_equal

from tensity.catalog.data.layers import Layer
from tensity.catalog.files import delimited, find_files, open_file
from tensity.catalog.refusal import Refusal
from tensity.catalog.values.numbers import numbers

HEADER = "code,name,pop\n"
BODY = "01001,Ash,10\n01003,Elm,\n10005,Oak,30\n"
CLEAN = HEADER + BODY
ROWS = [["01001", "Ash", "10"], ["01003", "Elm", ""], ["10005", "Oak", "30"]]


@pytest.fixture
def table(tmp_path):
    def save(text):
        (tmp_path / "t.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return open_file(tmp_path / "t.csv")

    return save


SAVED_AS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",Ash", ', "Ash"'),
    "title": "People by ward, 2020\n\n" + CLEAN,
    "long title": "People by ward, age, sex, and year\n" + CLEAN,
    "padded title": "People,,\nDate:,2020,\n,,\n" + CLEAN,
    "comments": "# made by a script\n" + HEADER + "# north\n" + BODY,
    "footnotes": CLEAN + "\nSource: census, 2020\n1) Provisional",
    "footnote without a gap": CLEAN + "Figures are rounded,,\n",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after the rows": HEADER + BODY.replace("\n", ",\n"),
    "short rows": CLEAN.replace("Elm,", "Elm"),
    "repeated header": CLEAN.replace("10005", HEADER + "10005"),
    "descriptions": HEADER + "Geography,Area name,Total population\n" + BODY,
    "units": HEADER + ",,persons\n" + BODY,
    "dashes for units": HEADER + ",,-\n" + BODY,
    "formula for zeros": CLEAN.replace("01001", '="01001"'),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_was_saved(table, text):
    file = table(text)
    assert (file.columns, file.rows) == (["code", "name", "pop"], 3)
    assert file.read().fillna("").to_numpy().tolist() == ROWS


def test_what_was_left_out_is_said(table):
    file = table("People\nby ward\nin 2020\n" + HEADER + "Id,Area,Residents\n" + BODY + "\nSource: census\n")
    assert file.descriptions == {"code": "Id", "name": "Area", "pop": "Residents"}
    assert file.notes == [
        "Skipped rows 1–3 above the header.",
        "Skipped row 10 below the table.",
        "Read rows 4, 5 as the columns' names and descriptions.",
    ]


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("name,2019,2020\nAsh,1,2\nElm,3,4\n", ["name", "2019", "2020"], 2),
        ("name,0,1,2\nAsh,5,2,8\nElm,3,4,1\n", ["name", "0", "1", "2"], 2),
        (",pop\nAsh,1\nElm,3\n", ["column_1", "pop"], 2),
        ("name,pop,pop\nAsh,1,2\n", ["name", "pop_1", "pop_2"], 1),
        ("name,2019,,2020,\n,m,f,m,f\nAsh,1,2,3,4\nElm,5,6,7,8\n", ["name", "2019 m", "2019 f", "2020 m", "2020 f"], 2),
        ("unit,geo\\TIME_PERIOD\t2020 \nNR,AT11\t5 p\nNR,AT12\t: \n", ["unit", "geo", "2020"], 2),
        ("Survey,Census\n\nname,pop\nAsh,1\nElm,3\n", ["name", "pop"], 2),
        ("code,pop\nE01,pending\nE02,3\nE03,4\nE04,\n", ["code", "pop"], 4),
        ("name,pop\nAsh,1\nElm,3\nOak,\n", ["name", "pop"], 3),
        ("name,use\nAsh,farm\nElm,town\n", ["name", "use"], 2),
        ('name,"total\npop"\n"Ash\nEnd",1\n', ["name", "total pop"], 1),
        ("code,pop,pop\n,2019,2020\nE1,1,2\nE2,3,4\n", ["code", "pop 2019", "pop 2020"], 2),
        (";31.12.2019;31.12.2020\n01;5;6\n02;7;8\n", ["column_1", "31.12.2019", "31.12.2020"], 2),
        ("Code commune;Population en 2019\nCODGEO;P19_POP\n01001;7\n01002;8\n", ["CODGEO", "P19_POP"], 2),
        ("name,pop\nAsh,3\nElm,4\n*Oak,5\n", ["name", "pop"], 3),
        pytest.param(f'name,wkt,pop\nAsh,"{"1 2," * 50_000}",3\n', ["name", "wkt", "pop"], 1, id="huge cell"),
        ("code\nA\nB\n", ["code"], 2),
        ("TIME,2020\nGEO (Labels),\nAsh,1\nElm,3\n", ["GEO (Labels)", "2020"], 2),
        (";Topic;Topic\n;men;women\nTown;count;count\nAsh;1;2\nElm;3;4\n", ["Town", "Topic men", "Topic women"], 2),
        ("geo\\TIME_PERIOD\t2020 \nAT11\t5 p\nAT12\t: \n", ["geo", "2020"], 2),
        (";;men;women\nTown;Year;count;count\nAsh;2023;1;2\nElm;2023;3;4\n", ["Town", "Year", "men", "women"], 2),
        ('Notes,county,deaths\n,Ash,1\n,Elm,3\n,Oak,4\n"---"\n"Dataset: deaths"\n', ["Notes", "county", "deaths"], 3),
        ("name,pop\nAsh,confidential\nElm,3\nOak,4\n", ["name", "pop"], 3),
    ],
)
def test_headers(table, text, columns, rows):
    file = table(text)
    assert (file.columns, file.rows) == (columns, rows)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("name;pop;rate\nAsh;1.234;0,5\n", 1234),
        ("name,pop\nAsh,1.234\n", 1.234),
        ('name,pop,rate\nAsh,"1,234",0.5\n', 1234),
        ('name,pop,rate\nAsh,1.234,"0,5"\n', 1234),
        ('name,pop\nAsh,"1,234"\n', None),
        ("name;pop\nAsh;1.234\n", None),
        ("name,pop\nAsh,12.500\nElm,987\n", None),
    ],
)
def test_the_decimal_mark(table, text, value):
    layer = Layer("t", table(text))
    if value is None:
        with pytest.raises(Refusal, match="--decimal t=,"):
            layer.numbers("pop")
    else:
        assert layer.numbers("pop").values[0] == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n \n", "is empty"),
        (HEADER, "no rows"),
        (BODY, "no header"),
        (CLEAN.replace("Elm,", "Elm,1,200"), "Row 3 .* has 4 cells"),
        (CLEAN.replace("Elm", '"Elm'), "row 3 is never closed"),
        (CLEAN.replace(",10\n", ',"10\n'), "row 2 is never closed"),
        ("a,b\nAsh,1,2\nElm,3,4\n", "more cells than the header"),
        (CLEAN[:-5], "middle of row 4"),
        (CLEAN.replace("Elm", "Zoë").encode("cp1252"), r"not UTF-8 text \(line 3\)"),
        ("<!DOCTYPE html>\n<html>", "web page"),
    ],
)
def test_refusals(table, text, message):
    with pytest.raises(Refusal, match=message):
        table(text)


def test_a_gzipped_table(tmp_path, monkeypatch):
    path, packed = tmp_path / "t.v2.csv.gz", gzip.compress(CLEAN.encode())
    path.write_bytes(packed)
    (file,) = find_files(tmp_path)
    assert (file.name, file.read().fillna("").to_numpy().tolist()) == ("t.v2", ROWS)
    with monkeypatch.context() as patch:
        patch.setattr(delimited, "LARGEST_UNPACKED", 10)
        with pytest.raises(Refusal, match="Unpack it"):
            open_file(path)
    path.write_bytes(packed[:-12])
    with pytest.raises(Refusal, match="cannot be read"):
        open_file(path)


def test_an_acs_download_is_one_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "acs.zip", "w") as archive:
        archive.writestr("B01003-Data.csv", CLEAN)
        archive.writestr("B01003-Column-Metadata.csv", "Column Name,Label\npop,Total\n")
        archive.writestr("B01003-Table-Notes.txt", "Notes")
    assert open_file(tmp_path / "acs.zip").columns == ["code", "name", "pop"]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    book.active.append(["Figures are rounded."])
    rows = [["People"], [], ["code", 2020, "rate"], ["01001", 10, 1.234], [1003, None, "x"], [], ["Source: census"]]
    sheet = book.create_sheet("Wards")
    for row in rows:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    file = open_file(tmp_path / "t.xlsx")
    assert (file.name, file.columns, file.read()["code"].tolist()) == ("t", ["code", "2020", "rate"], ["01001", 1003])
    assert_array_equal(numbers(file.read()["rate"], ",").values, [1.234, float("nan")])
    book.copy_worksheet(sheet).title = "Towns"
    book.save(tmp_path / "t.xlsx")
    assert [each.name for each in find_files(tmp_path / "t.xlsx")] == ["Wards", "Towns"]
    assert open_file(tmp_path / "t.xlsx:towns").rows == 2
    (tmp_path / "t.xlsx").write_text(CLEAN)
    with pytest.raises(Refusal, match="cannot be read"):
        open_file(tmp_path / "t.xlsx")


def test_a_stray_cell_far_away_is_refused_before_it_takes_all_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CZ1000000"] = "code", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(Refusal, match="stray cells"):
        open_file(tmp_path / "t.xlsx")
