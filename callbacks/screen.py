"""Draws the areas that are in view. Hidden tabs and closed dialogs compute nothing."""

from ..components.figures.look import Look
from ..components.ids import Id
from ..components.messages import progress
from .answer import Drawing
from .areas import AROUND, WORKING, thresholds
from .visit import Visit


def draw(visit: Visit, look: Look) -> Drawing:
    drawing = Drawing()
    opened = visit.opened if visit.analysis and visit.opened.has_steps else None
    for area, content in WORKING.items():
        drawing.fill(area, content, opened, look) if opened else drawing.fill(area, list)
    for area, around in AROUND.items():
        drawing.fill(area, around, visit)
    drawing.fill(Id.PROGRESS, lambda: [progress(drawing.pending)] if drawing.pending else [])
    state = "empty"
    if opened:
        state = "working" + " all-steps" * opened.focus.all_steps
        fields, drawing.boxes = thresholds.slots(opened)
        drawing.props += [*fields, (Id.SETTINGS, {"disabled": opened.frozen is not None})]
    drawing.props.append((Id.APP, {"className": state + " waiting" * (drawing.pending is not None)}))
    return drawing
