"""Says which of the analyst's work has no effect on the table as it is read now."""

from collections.abc import Iterator

from ..base.wording import counted, listing
from ..summaries.remarks import Offer, Remark, Remedy
from .runnable import can_run, lacking
from .workspace import OpenAnalysis


def idle_work(opened: OpenAnalysis) -> Iterator[Remark]:
    recipe, table = opened.analysis.recipe, opened.table
    for index, step in enumerate(recipe.steps):
        if not step.enabled or not (gone := lacking(step, table)):
            continue
        cause = f"as this table is read, it has no usable {listing(gone, last='or')}"
        if not can_run(step, table):
            yield Remark(f"Step {index + 1} is kept, but cannot run: {cause}.", True)
        elif index == opened.focus.stage.index:
            offer = Offer("Take that out of the step", Remedy.DROP_LACKING)
            yield Remark(f"Step {index + 1} checks its other columns: {cause}.", offers=(offer,))
    if opened.frozen is None and recipe.split and not opened.outcome.recipe.split:
        yield Remark(f"The split is kept, but not made: this table has no {recipe.split.column}.", True)
    sheet = table.account.used.sheet
    if count := sum(entry.file is None and entry.sheet == sheet for entry in opened.analysis.waiting):
        yield Remark(f"Kept but not applied: {counted(count, 'row decision')}, on rows that are now set aside.")
