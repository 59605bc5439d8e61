"""The threshold boxes take effect key by key. What they hold is read by whichever callback comes next."""

from typing import Any

from ..components.controls import as_typed
from ..services.base.faults import describe_fault
from ..services.base.parameters import Parameter
from ..services.hosting.jobs import Pending
from ..services.workspace.editing import steps
from ..services.workspace.workspace import OpenAnalysis
from .visit import Entry, Visit


def shown_thresholds(opened: OpenAnalysis) -> dict[Parameter, Any]:
    """A model has no cut-off to show until it is fitted."""
    focus = opened.focus
    if focus.all_steps:
        return {}
    try:
        flags = (lambda: focus.stage.flags) if focus.step.enabled else None
        return focus.step.detector.controls(focus.step, focus.column, flags)
    except Pending:
        return focus.step.detector.controls(focus.step, focus.column, None)


def take_typed(visit: Visit, boxes: Any) -> None:
    """A refused entry takes its first digits with it: after 500, 50 does not hold."""
    earlier, analysis = visit.session, visit.analysis
    visit.change(boxes=boxes)
    changed = [new for old, new in zip(earlier.boxes, visit.session.boxes, strict=True) if old != new]
    if not changed or analysis is None:
        return
    visit.typed = True
    try:
        opened, text = visit.opened, changed[0] if isinstance(changed[0], str) else as_typed(changed[0])
        goes_on = earlier.entry and earlier.entry.text and text.startswith(earlier.entry.text)
        entry = Entry(text=text, before=earlier.entry.before if earlier.entry and goes_on else opened.step)
        visit.change(entry=entry)
        analysis = analysis.but(recipe=analysis.recipe.with_step(opened.focus.stage.index, entry.before))
        names = [parameter.name for parameter in shown_thresholds(opened)]
        visit.analysis = steps.params(opened, dict(zip(names, visit.session.boxes, strict=False)))
        _ = visit.opened  # which holds it to the server's limits
    except Exception as error:
        visit.analysis, visit.problem = analysis, describe_fault(error)
