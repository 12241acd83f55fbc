"""What the tests of requests and servers share: a root folder, a question, and the published schemas."""

import json
import shutil
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

EXAMPLES = Path(__file__).parents[1] / "examples" / "servers"
SCHEMAS = Path(__file__).parents[1] / "docs" / "schemas"
QUESTION = {
    "wants": ["population"],
    "sources": ["tracts.geojson"],
    "on": "wards.geojson",
    "declare": {"population": "extensive", "poor": "extensive"},
    "method": "area",
}
ANSWER = [2500, 3500]


def new_root(folder):
    """`root` holds the example's layers. Beside it, `outside` holds them too."""
    for name in ("root", "outside"):
        (folder / name).mkdir()
        for file in EXAMPLES.glob("*.geojson"):
            shutil.copy(file, folder / name)
    return folder / "root"


@cache
def published(name):
    return json.loads((SCHEMAS / f"{name}.schema.json").read_text(encoding="utf-8"))


def valid(data, schema, definition=None):
    """The data, once it has passed a published schema or one definition in it."""
    whole = published(schema)
    Draft202012Validator({"$defs": whole["$defs"], "$ref": f"#/$defs/{definition}"} if definition else whole).validate(
        data
    )
    return data


def populations(reply):
    return [round(row["population"], 6) for row in valid(reply, "reply", "RunReply")["table"]]


def code(reply):
    return valid(reply, "reply", "Refused")["refusal"]["code"]


def add_plugin(folder, name, source):
    """Make `folder` look as if a package with this one module were installed there."""
    (info := folder / f"{name}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[tensity.operations]\n{name} = {name}\n")
    (folder / f"{name}.py").write_text(source)
