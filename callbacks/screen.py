"""The callback behind the whole screen: do what the user did, then send the areas that changed.

The page sends one request at a time, so answers cannot cross, and a change costs a single round trip.
"""

import hashlib
from contextlib import suppress
from typing import Any

import orjson
from dash import ClientsideFunction, Dash, Input, Output, set_props

from ..components.headline import alert, progress
from ..components.ids import Id
from ..components.serialising import to_json
from ..services.base.cache import digest
from ..services.base.faults import describe_fault
from ..services.hosting.jobs import Pending
from ..services.hosting.warming import Warming
from ..services.workspace.workspace import Workspace
from .areas.drawing import Drawing, draw
from .commands import home, perform
from .session import Reply, Request
from .web.access import workspace_for


def register(app: Dash, workspace: Workspace) -> None:
    warming = Warming()
    app.clientside_callback(ClientsideFunction("outlierlab", "receive"), Input(Id.REPLY, "data"))
    app.clientside_callback(ClientsideFunction("outlierlab", "dialogToggled"), Input(Id.MODAL, "is_open"))

    @app.callback(Output(Id.REPLY, "data"), Input(Id.REQUEST, "data"), prevent_initial_call=True)
    def answer(sent: dict[str, Any]) -> dict[str, Any]:
        request = Request.checked(sent)
        reply = Reply(workspace_for(workspace), request.session, request.origin, request.session.analysis)
        with warming.paused():
            drawing = respond(reply, request)
        return {
            "number": request.number,
            "session": reply.session.model_dump(mode="json"),
            "shown": _send_changes(drawing, request),
            "pending": drawing.pending is not None,
            "download": reply.download,
            "rows": _rows_stamp(reply),
        }


def respond(reply: Reply, request: Request) -> Drawing:
    for action in request.actions:
        try:
            perform(reply, action)
        except Pending:
            reply.problem = "A model is still being fitted. Try again when it has finished."
        except Exception as error:
            reply.problem = describe_fault(error)
    drawing = _draw_or_go_back(reply, request)
    settled = (request.session.settled or request.session.analysis) if drawing.pending else None
    same_data = settled and reply.session.analysis and settled.upload == reply.session.analysis.upload
    reply.change(settled=settled if same_data else None)
    if reply.session.analysis != reply.stored or reply.session.unsaved:
        try:
            reply.save()
        except Exception as error:
            reply.change(unsaved=True)
            reply.problem = f"Your last change is not saved. {describe_fault(error)}"
    drawing.fill(Id.PROGRESS, progress(drawing.pending) if drawing.pending else [])
    if reply.problem or any(action.get("do") != "poll" for action in request.actions):
        drawing.fill(Id.ALERT, alert(reply.problem, reply.offers))
    return drawing


def _draw_or_go_back(reply: Reply, request: Request) -> Drawing:
    """When the new state cannot be drawn, the last good one stays; failing that, the empty page."""
    try:
        return draw(reply, request.look)
    except Exception as error:
        reply.problem = describe_fault(error)
    earlier = request.session
    reply.session, reply.stored = (
        earlier.but(analysis=earlier.settled or earlier.analysis, dialog=None),
        earlier.analysis,
    )
    with suppress(Exception):
        return draw(reply, request.look)
    home(reply)
    return draw(reply, request.look)


def _send_changes(drawing: Drawing, request: Request) -> dict[str, str]:
    shown = dict(request.shown)
    for area, props in drawing.props.items():
        if area == request.typing:
            shown.pop(area, None)
            continue
        text = to_json(props)
        found = hashlib.blake2b(text, digest_size=8).hexdigest()
        if shown.get(area) != found:
            shown[area.value] = found
            set_props(area.value, orjson.loads(text))
    return shown


def _rows_stamp(reply: Reply) -> str:
    """Changes when the grid has to fetch its rows again."""
    analysis = reply.session.analysis
    if analysis is None or analysis.view.tab != "rows" or reply.session.settled:
        return ""
    return digest(analysis.model_dump_json(exclude={"view"}), analysis.view.step, analysis.view.test_rows)
