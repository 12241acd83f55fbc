"""The JSON Schemas of requests, replies and workflows, made from their models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from ..question.options import Options
from ..workflows.format import Workflow
from .actions import ACTIONS, Action, Data
from .guard import SERVED
from .replies import Refused


class _Plain(GenerateJsonSchema):
    """No title that only repeats a field's name, and keys in the order that they are declared."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value


def _definitions(models: Sequence[type[BaseModel]]) -> Data:
    return models_json_schema([(model, "validation") for model in models], schema_generator=_Plain)[1]["$defs"]


def _document(title: str, choice: str, names: list[str], definitions: Data) -> Data:
    members = [{"$ref": f"#/$defs/{name}"} for name in names]
    return {"$schema": _Plain.schema_dialect, "title": title, choice: members, "$defs": definitions}


def _own_fields(action: Action, definitions: Data) -> Data:
    schema = definitions[action.request.__name__]
    return schema | {"properties": {name: schema["properties"][name] for name in action.request.takes()}}


def request_schema() -> Data:
    definitions = _definitions([action.request for action in ACTIONS.values()])
    for action in ACTIONS.values():
        schema = _own_fields(action, definitions)
        head = {"$schema": {"type": "string"}, "command": {"const": action.name}}
        definitions[action.request.__name__] = schema | {
            "description": action.description,
            "properties": head | schema["properties"],
            "required": ["command", *schema.get("required", [])],
        }
    names = [action.request.__name__ for action in ACTIONS.values()]
    return _document("A request to Tensity", "oneOf", names, definitions)


def reply_schema() -> Data:
    models = [*(action.reply for action in ACTIONS.values()), Refused]
    return _document("A reply from Tensity", "anyOf", [model.__name__ for model in models], _definitions(models))


def workflow_schema() -> Data:
    return _document("A Tensity workflow", "allOf", ["Workflow"], _definitions([Workflow]))


def served_schema(action: Action) -> Data:
    """A request as a server describes it: short, with no references or nulls, and only the options that it takes."""
    schema = _own_fields(action, _definitions([action.request]))
    fields = {
        name: _short(field)
        for name, field in schema["properties"].items()
        if name in SERVED or name not in Options.model_fields
    }
    return {"type": "object", "properties": fields, "required": schema.get("required", [])}


def _short(field: Data) -> Data:
    members = [{"type": "object"} if "$ref" in each else each for each in field.get("anyOf", [])]
    members = [each for each in members if each != {"type": "null"}]
    rest = {key: value for key, value in field.items() if key != "anyOf" and (value or key != "default")}
    rest["description"] = " ".join(field.get("description", "").split())
    return rest | ({"anyOf": members} if members[1:] else members[0] if members else {})


SCHEMAS = {"request": request_schema, "reply": reply_schema, "workflow": workflow_schema}
