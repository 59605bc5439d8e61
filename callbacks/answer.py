"""How every callback that may change the screen ends: it draws, saves, and sends the areas that differ."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import orjson
from dash import Output, no_update
from pydantic import Field

from ..components.controls import Props
from ..components.figures.look import Look
from ..components.ids import ComponentId, Id
from ..components.messages import alert
from ..components.serialising import to_json
from ..components.thresholds import SLOTS
from ..services.base.faults import describe_fault
from ..services.base.values import Editable
from ..services.hosting.jobs import Pending
from ..services.recipes.analysis import Analysis
from .visit import Boxes, Session, Visit


class Drawn(Editable):
    """What is on screen, and so what the page goes back to when a change fails."""

    analysis: Analysis | None = None
    session: Session = Session()
    pending: bool = False
    digests: dict[str, str] = Field(default_factory=dict)


@dataclass
class Drawing:
    props: list[tuple[ComponentId, Props]] = field(default_factory=list)
    boxes: Boxes = (None, None)
    """The thresholds in force."""
    pending: Pending | None = None

    def fill(self, area: Id, content: Callable[..., Any], *arguments: Any) -> None:
        """An area that waits for slow work keeps what it shows."""
        try:
            self.props.append((area, {"children": content(*arguments)}))
        except Pending as pending:
            self.pending = self.pending or pending


Draw: TypeAlias = Callable[[Visit, Look], Drawing]


def outputs(*, own_boxes: bool = False) -> list[Output]:
    """Dash holds a callback back while another may write one of its Inputs, unless that Output is a duplicate."""
    stores = [(store, "data") for store in (Id.ANALYSIS, Id.DRAWN, Id.CHANGES)]
    shared = [*stores, (Id.ALERT, "children"), (Id.POLL, "max_intervals")]
    return [
        *(Output(component, name, allow_duplicate=True) for component, name in shared),
        *(Output(slot.box, "value", allow_duplicate=not own_boxes) for slot in SLOTS),
    ]


def answer(
    visit: Visit, earlier: Drawn, draw: Callable[[], Drawing], analysis: Analysis | None, polls: int, *, quiet: bool
) -> list[Any]:
    """The values of `outputs`, given the `analysis` and `polls` that the browser has.

    A `quiet` answer leaves an earlier message up. A box that is being typed in stays.
    """
    held = visit.session.boxes
    drawing = _draw_or_go_back(visit, earlier, draw)
    if visit.session.entry is None:
        visit.change(boxes=drawing.boxes)
    try:
        visit.save()
    except Exception as error:
        visit.problem = f"Your last change is not saved. {describe_fault(error)}"
    digests, changes = _changes(drawing, earlier.digests, visit.stale)
    pending = drawing.pending is not None
    now = Drawn(analysis=visit.analysis, session=visit.session, pending=pending, digests=digests).model_dump(
        mode="json"
    )
    return [
        no_update if visit.analysis == analysis else now["analysis"],
        now,
        changes,
        no_update if quiet and not visit.problem else alert(visit.problem, visit.offers),
        polls + 1 if pending else no_update,
        *(no_update if old == new else new for old, new in zip(held, visit.session.boxes, strict=True)),
    ]


def _draw_or_go_back(visit: Visit, earlier: Drawn, draw: Callable[[], Drawing]) -> Drawing:
    """When the new state cannot be drawn, the last good one stays; failing that, the empty page."""
    settled = earlier.session.settled or (None if earlier.pending else earlier.analysis)
    try:
        drawing = draw()
        same_data = settled and visit.analysis and settled.upload == visit.analysis.upload
        visit.change(settled=settled if drawing.pending and same_data else None)
        return drawing
    except Exception as error:
        visit.problem, visit.offers, visit.stale = describe_fault(error), [], Id.APP
    visit.analysis = settled
    visit.session = earlier.session.but(origin=visit.session.origin, dialog=None, settled=None, entry=None)
    with suppress(Exception):
        return draw()
    visit.leave()
    return draw()


def _changes(drawing: Drawing, held: dict[str, str], stale: Id | None) -> tuple[dict[str, str], list[Any]]:
    """A digest of what each area now holds, and the properties of those that differ."""
    earlier = {name: digest for name, digest in held.items() if stale not in (name, Id.APP)}
    digests, changes = dict(earlier), []
    for component, props in drawing.props:
        name = str(component) if isinstance(component, str) else f"{component['type']}-{component['key']}"
        digests[name] = hashlib.blake2b(text := to_json(props), digest_size=8).hexdigest()
        if digests[name] != earlier.get(name):
            changes.append([component, orjson.loads(text)])
    return digests, changes
