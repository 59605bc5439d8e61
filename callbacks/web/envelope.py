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
    """Whether the body names a callback of the server, with an entry for each of its Inputs, States and Outputs."""
    match body:
        case {"output": str(output), "changedPropIds": [*changed]} if "callback" in app.callback_map.get(output, {}):
            declared, outputs = app.callback_map[output], body.get("outputs")
            return (
                not any(part.startswith("stream") for part in body)
                and all(isinstance(name, str) for name in changed)
                and all(_fills(body.get(part, []), len(declared[part])) for part in ("inputs", "state"))
                and (declared["no_output"] or _fills(*_listed(outputs, declared["output"])))
            )
    return False


def _listed(sent: Any, declared: Any) -> tuple[Any, int]:
    return (sent, len(declared)) if isinstance(declared, list) else ([sent], 1)


def _fills(sent: Any, count: int) -> bool:
    """A pattern's entry is a list."""
    if not isinstance(sent, list) or len(sent) != count:
        return False
    entries = [entry for given in sent for entry in (given if isinstance(given, list) else [given])]
    return all(isinstance(e, dict) and isinstance(e.get("id"), str | dict) and "property" in e for e in entries)
