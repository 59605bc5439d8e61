"""Refuses requests that Dash would answer wrongly, or with an internal error."""

from typing import Any

from dash import Dash
from flask import abort, request

_MALFORMED = "This request is not one that OutlierLab's page sends. Reload the page."


def check_dash_requests(app: Dash) -> None:
    @app.server.before_request
    def check() -> None:
        if request.endpoint == "/<path:path>":  # Dash answers any path with its page
            abort(404, "This page is not available. Check the address.")
        if request.endpoint == "/_dash-update-component" and request.method == "POST":
            if request.content_encoding:  # Dash would unpack it, past the limit on requests
                abort(415, _MALFORMED)
            if not _calls_back(app, _body()):
                abort(400, _MALFORMED)


def _body() -> Any:
    try:
        return request.get_json(silent=True)
    except RecursionError:
        return None


def _calls_back(app: Dash, body: Any) -> bool:
    """Whether the body names a callback of the server, with an object for each of its inputs."""
    match body:
        case {"output": str(output), "outputs": outputs, "changedPropIds": [*changed]} if output in app.callback_map:
            declared, (target, _, prop) = app.callback_map[output], output.rpartition(".")
            return (
                "callback" in declared
                and not any(part.startswith("stream") for part in body)
                and outputs == {"id": target, "property": prop}
                and all(isinstance(name, str) for name in changed)
                and all(_fills(declared[part], body.get(part, [])) for part in ("inputs", "state"))
            )
    return False


def _fills(declared: list[dict[str, str]], sent: Any) -> bool:
    return (
        isinstance(sent, list)
        and len(sent) == len(declared)
        and all(
            isinstance(given, dict) and given.items() >= wanted.items() and isinstance(given.get("value"), dict)
            for wanted, given in zip(declared, sent, strict=True)
        )
    )
