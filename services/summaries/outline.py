"""A whole outcome in a few lines of text, for the command line."""

from collections.abc import Iterator

from ..base.wording import counted, exact, number, percent
from ..detection.triage import triage
from ..engine.pipeline import Outcome
from ..engine.stage import Stage
from ..recipes.fitted import FittedRecipe
from .remarks import bins_note, left_out, model_notes
from .sentences import step_title

_COLUMNS_LISTED = 20


def outline(outcome: Outcome, frozen: FittedRecipe | None) -> Iterator[str]:
    if frozen is None and (left := left_out(outcome.source, outcome.recipe.steps)):
        yield f"{left} Name one with --columns to check it."
    for stage in outcome.parts[0].active:
        yield step_title(stage.step)
        for part in outcome.parts:
            own = part.stages[stage.index]
            rows = counted(
                own.table.size, "row" if part.name == "all" else f"{'training' if part.name == 'train' else 'test'} row"
            )
            then = frozen.steps[stage.index] if frozen else None
            was = f"; {percent(then.flagged, then.rows)} when it was fitted" if then else ""
            yield f"  {own.flagged_count:,} of {rows} flagged ({percent(own.flagged_count, own.table.size)}{was})"
        if stage.step.is_model:
            yield from (
                f"  {note}" for note in (f"Cut-off: {number(stage.fit.detection.cutoff)}.", *model_notes(stage))
            )
        elif frozen is None:
            yield from _columns(stage)


def _columns(stage: Stage) -> Iterator[str]:
    names = sorted(stage.step.columns, key=lambda name: -stage.counts[name])
    for name in names[:_COLUMNS_LISTED]:
        fences, advice = stage.fit.detection.fences.get(name), stage.fit.advice(name)
        where = (
            f" outside {number(fences.lower, 6)} to {number(fences.upper, 6)}"
            if fences and not stage.step.group_by
            else ""
        )
        said = [advice.text, *([f"Try --method {advice.better}."] if advice.better else [])] if advice else []
        said += [
            f"{exact(code.value)} looks like a code for a missing value." for code in triage(stage.table[name]).codes
        ]
        if blanked := sum(stage.blanked_codes(name).values()):
            said.append(f"Blanked {counted(blanked, 'such value')}, so that no code passes for a reading.")
        yield " ".join([f"  {name}: {stage.counts[name]:,}{where}.", *said, *filter(None, [bins_note(stage, name)])])
    if len(names) > _COLUMNS_LISTED:
        yield f"  and {counted(len(names) - _COLUMNS_LISTED, 'more column')}"
