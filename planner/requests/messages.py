"""From JSON to a request, and from a request to JSON. Every refusal on the way is data too."""

from __future__ import annotations

import json
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, from_json, to_json

from ...catalog.refusal import Refusal, suggestion
from .actions import ACTIONS, Action, Data
from .models import Request
from .plan_cache import PlanCache

MOST_BYTES = 1_000_000


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        fixes = ["Ask fewer questions at once, or name a workflow by its path."]
        raise Refusal("too-large", f"A request may hold {MOST_BYTES // 10**6} MB of JSON.", fixes)


def decode(content: bytes) -> Data:
    check_size(len(content))
    try:
        data = from_json(content.decode("utf-8-sig"), allow_inf_nan=False)
    except ValueError as error:
        raise Refusal("bad-request", f"The request is not JSON in UTF-8: {error}.") from None
    if not isinstance(data, dict):
        raise Refusal("bad-request", "A request is one JSON object.")
    return data


def encode(data: Data) -> bytes:
    """JSON has no NaN or infinity, so they become null. A byte of a file's name that is not UTF-8 becomes `?`."""
    try:
        return to_json(data, inf_nan_mode="null", fallback=str)
    except PydanticSerializationError:
        mended = json.dumps(data, default=str, ensure_ascii=False).encode(errors="replace")
        return to_json(json.loads(mended), inf_nan_mode="null")


def refused(refusal: Refusal) -> Data:
    return {"refusal": refusal.as_dict()}


def refusal_in(reply: Data) -> Refusal:
    return Refusal(*(reply["refusal"][part] for part in ("code", "cause", "fixes")))


def action_named(command: Any) -> Action:
    if not isinstance(command, str) or command not in ACTIONS:
        cause = "The request has no `command`." if command is None else f"There is no command {str(command)[:60]}."
        raise Refusal("bad-request", cause, [suggestion(str(command)[:60], ACTIONS)])
    return ACTIONS[command]


def read_request(action: Action, fields: Data) -> Request:
    takes = action.request.takes()
    for name in (name for name in fields if name not in takes):
        fix = "Did you mean sources?" if name == "from" and "sources" in takes else suggestion(name[:60], takes)
        raise Refusal("bad-request", f"A request to {action.name} has no field `{name[:60]}`.", [fix])
    try:
        return action.request.model_validate(fields)
    except ValidationError as error:
        first = max(error.errors(), key=lambda each: len(each["loc"]))  # of a union, the member that came nearest
        field = str(first["loc"][0]) if first["loc"] else None
        inner = "".join(f".{part}" for part in first["loc"][2:] if field == "workflow")
        place = f"The field `{field}{inner}`" if field else "The request"
        about = action.request.model_fields[field].description if field else None
        cause = f"{place} is not valid: {first['msg'].removeprefix('Value error, ')}."
        raise Refusal("bad-request", cause, [f"{field}: {' '.join(about.split())}"] if about else []) from None


def answer(request: Data, cache: PlanCache | None = None) -> Data:
    """The reply to `{"command": ..., FIELD: ...}`, or `{"refusal": ...}`."""
    try:
        action = action_named(request.get("command"))
        fields = {name: value for name, value in request.items() if name not in ("command", "$schema")}
        return action.handle(read_request(action, fields), cache or PlanCache())
    except Refusal as refusal:
        return refused(refusal)
