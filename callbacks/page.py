"""Two decorators that add, to `app.callback`, what every callback that changes something has in common."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from dash import ClientsideFunction, Dash, Input, Output, State, ctx
from dash.exceptions import PreventUpdate
from pydantic import create_model

from ..components.figures.look import Look
from ..components.ids import Id
from ..components.thresholds import SLOTS
from ..services.base.faults import describe_fault
from ..services.base.values import Value, checked
from ..services.hosting.jobs import Pending
from ..services.hosting.warming import Warming
from ..services.recipes.analysis import Analysis
from ..services.workspace.workspace import Workspace
from .answer import Draw, Drawn, answer, outputs
from .typing_in import take_typed
from .visit import Session, Visit
from .web.access import workspace_for

Edit = TypeVar("Edit", bound=Callable[..., Analysis])
Command = TypeVar("Command", bound=Callable[..., None])


class Page:
    """A function gets the key of a keyed control, and then the value of each Input that is not a counter.

    Its annotations validate them, and a refusal becomes the page's message.
    """

    def __init__(self, app: Dash, workspace: Workspace, draw: Draw) -> None:
        self.app, self._workspace, self._draw, self._warming = app, workspace, draw, Warming()
        self.in_browser("paint", Input(Id.CHANGES, "data"), State(Id.DRAWN, "data"))
        self._register_redraw()

    def edit(self, *inputs: Input, notice: str = "", stale: Id | None = None) -> Callable[[Edit], Edit]:
        """For a function that takes the `OpenAnalysis`, and returns the next analysis.

        `stale` is an area that the control changes in place, as a plot does when it is zoomed.
        """

        def register(edit: Edit) -> Edit:
            def command(visit: Visit, values: Sequence[Any]) -> None:
                visit.stale, visit.analysis = stale, _call(edit, visit.opened, values)

            self._register(inputs, command, notice)
            return edit

        return register

    def command(self, *inputs: Input, notice: str = "") -> Callable[[Command], Command]:
        """For a function that takes the `Visit`, and changes it."""

        def register(command: Command) -> Command:
            self._register(inputs, lambda visit, values: _call(command, visit, values), notice)
            return command

        return register

    def in_browser(self, function: str, *dependencies: Output | Input | State, at_start: bool = False) -> None:
        """A clientside callback, by its name in `assets/`."""
        named = ClientsideFunction("outlierlab", function)
        self.app.clientside_callback(named, *dependencies, prevent_initial_call=not at_start)

    def visit(self, analysis: Any, session: Session | None = None) -> Visit:
        """From what the analysis store holds."""
        held = None if analysis is None else Analysis.checked(analysis)
        return Visit(workspace_for(self._workspace), held, session or Session())

    def _register(self, inputs: Sequence[Input], command: Callable[[Visit, list[Any]], None], notice: str) -> None:
        control = inputs[0].component_id

        @self.app.callback(
            output=outputs(),
            inputs={"given": list(inputs)},
            state={"keyed": [State(control, "id")] * isinstance(control, dict), **_shared(State)},
            running=[(Output(Id.NOTICE, "children"), notice, "")] if notice else None,
            prevent_initial_call=True,
        )
        def use_control(given: list[Any], keyed: list[Any], **shared: Any) -> list[Any]:
            if all(value is None for value in given):
                raise PreventUpdate  # the control has only appeared
            keys = [own.get("key") for own in keyed if isinstance(own, dict)]
            values = [v for own, v in zip(inputs, given, strict=True) if not own.component_property.startswith("n_")]
            return self._answer(lambda visit: _carry_out(visit, lambda: command(visit, [*keys, *values])), **shared)

    def _register_redraw(self) -> None:
        """For a typed threshold, a new look, slow work, and an analysis that Undo or any other callback has stored."""

        @self.app.callback(
            output=outputs(own_boxes=True),
            inputs=_shared(Input) | {"left": [Input(slot.box, "n_blur") for slot in SLOTS]},
            prevent_initial_call=True,
        )
        def redraw(left: Any, **shared: Any) -> list[Any]:
            if shared["drawn"] is None:
                raise PreventUpdate  # the page has yet to arrive
            polled = list(ctx.triggered_prop_ids.values()) == [Id.POLL]

            def end_entry(visit: Visit) -> None:
                if not (polled or visit.typed):
                    visit.change(entry=None)

            return self._answer(end_entry, quiet=True, **shared)

    def _answer(
        self,
        act: Callable[[Visit], None],
        *,
        quiet: bool = False,
        analysis: Any,
        drawn: Any,
        boxes: Any,
        look: Any,
        polls: Any,
    ) -> list[Any]:
        earlier = Drawn.checked(drawn or {})
        visit = self.visit(analysis, earlier.session)
        draw = partial(self._draw, visit, checked(Look, look or {}))
        held = visit.analysis, polls if isinstance(polls, int) else 0
        with self._warming.paused():
            take_typed(visit, boxes)
            act(visit)
            idle = visit.stale == Id.PANEL and visit.analysis == held[0]  # a plot reports one gesture several times
            return answer(visit, earlier, draw, *held, quiet=(quiet or idle) and not visit.typed)


def _shared(kind: type[Input | State]) -> dict[str, Any]:
    """`assets/requests.js` reads these when the request's turn comes."""
    return {
        "analysis": kind(Id.ANALYSIS, "data"),
        "boxes": [kind(slot.box, "value") for slot in SLOTS],
        "look": kind(Id.LOOK, "data"),
        "polls": kind(Id.POLL, "n_intervals"),
        "drawn": State(Id.DRAWN, "data"),
    }


def _carry_out(visit: Visit, command: Callable[[], None]) -> None:
    waiting = visit.session.refused
    visit.problem, visit.session = "", visit.session.but(entry=None, refused=None)
    try:
        command()
    except Exception as error:
        fitting = "A model is still being fitted. Try again when it has finished."
        visit.problem, visit.stale = fitting if isinstance(error, Pending) else describe_fault(error), Id.APP
    if waiting:
        visit.drop_refused()


def _call(function: Callable[..., Any], first: object, values: Sequence[Any]) -> Any:
    arguments = _arguments_of(function)
    return function(first, **dict(checked(arguments, dict(zip(arguments.model_fields, values, strict=False)))))


@cache
def _arguments_of(function: Callable[..., Any]) -> type[Value]:
    _, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
    return create_model(function.__name__, __base__=Value, **fields)
