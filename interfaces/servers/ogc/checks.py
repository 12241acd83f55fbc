"""What is checked before pygeoapi sees a request, and how a refusal is sent."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

from flask import Flask, Response, request
from pygeoapi.process.base import JobNotFoundError
from werkzeug.datastructures import ImmutableMultiDict

from ....catalog.refusal import Refusal
from ....planner.requests.messages import check_size, decode, encode, refused
from .jobs import Jobs
from .processes import JSON, OUTPUT

_STATUS = {
    "outside-root": HTTPStatus.FORBIDDEN,
    "unknown-host": HTTPStatus.FORBIDDEN,
    "too-large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "not-json": HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    "internal-error": HTTPStatus.INTERNAL_SERVER_ERROR,
    "worker-died": HTTPStatus.INTERNAL_SERVER_ERROR,
    "busy": HTTPStatus.SERVICE_UNAVAILABLE,
    "timed-out": HTTPStatus.GATEWAY_TIMEOUT,
}


def install_checks(app: Flask, jobs: Jobs, hosts: Collection[str]) -> None:
    @app.before_request
    def check() -> None:
        # A web page can reach a loopback server under a name of its own, and would then be let read the replies.
        if urlsplit(f"//{request.host}").hostname not in hosts:
            cause = "The request's Host header is not a name of this server."
            raise Refusal("unknown-host", cause, ["Start the server with --url and the address that clients use."])
        if request.method == "POST":
            _check_execution()
        if request.method == "POST" or request.path.startswith("/jobs"):
            # pygeoapi's page of results would put users' column names into a script.
            request.args = ImmutableMultiDict(request.args.to_dict() | {"f": "json"})  # pyright: ignore
        if request.path.rstrip("/").endswith("/results"):
            with suppress(JobNotFoundError):
                outcome = jobs.job((request.view_args or {}).get("job_id", "")).outcome
                if outcome and outcome.code:
                    raise outcome.refusal()

    @app.after_request
    def finish(response: Response) -> Response:
        if response.status_code == HTTPStatus.CREATED:  # the standard wants the job's status, which pygeoapi leaves out
            job = response.headers["Location"].rpartition("/")[2]
            response.set_data(encode({"type": "process", "jobID": job, "status": "accepted"}))
        response.headers.setdefault("Content-Type", JSON)
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    app.register_error_handler(Refusal, _exception)


def _check_execution() -> None:
    if not request.is_json:  # A web page may send other types to any server, unasked.
        raise Refusal("not-json", "The request is not marked as JSON.", [f"Send the header Content-Type: {JSON}"])
    check_size(request.content_length or 0)
    body = decode(request.get_data())
    if body.get("subscriber"):
        raise Refusal("not-local", "This server calls no subscriber's URL.", ["Poll the job's status instead."])
    if body.get("response", "raw") not in ("raw", "document"):
        raise Refusal("bad-request", "`response` is raw or document.")
    outputs = body.get("outputs") or {}
    if not isinstance(outputs, dict) or outputs.keys() - {OUTPUT}:
        raise Refusal("bad-request", f"The only output is `{OUTPUT}`.", ["Leave `outputs` out."])


def _exception(refusal: Refusal) -> Response:
    """The standard's exception document, with the refusal added."""
    status = _STATUS.get(refusal.code, HTTPStatus.BAD_REQUEST)
    kind = "InvalidParameterValue" if status < HTTPStatus.INTERNAL_SERVER_ERROR else "NoApplicableCode"
    body = {"type": kind, "status": status.value, "detail": str(refusal)} | refused(refusal)
    return Response(encode(body), status, mimetype=JSON)
