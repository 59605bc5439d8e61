"""A whole outcome in a few lines of text, for the command line."""

from collections.abc import Iterator

from ..base.wording import counted, percent
from ..detection.triage import triage
from ..engine.pipeline import Outcome
from ..engine.stage import Stage
from ..recipes.fitted import FittedRecipe
from .remarks import advice, fate_of_test_rows, left_out
from .sentences import step_title

_COLUMNS_LISTED = 20


def outline(outcome: Outcome, frozen: FittedRecipe | None) -> Iterator[str]:
    if frozen is None and (left := left_out(outcome.source, outcome.recipe.steps)):
        yield f"{left} Name one with --columns to check it."
    for stage in outcome.stages:
        yield step_title(stage.step)
        for part in outcome.parts:
            own = part.stages[stage.index]
            rows = counted(
                own.table.size, "row" if part.name == "all" else f"{'training' if part.name == 'train' else 'test'} row"
            )
            then = frozen.steps[stage.index] if frozen else None
            was = f"; {percent(then.flagged, then.rows)} when it was fitted" if then else ""
            yield f"  {own.flagged_count:,} of {rows} flagged ({percent(own.flagged_count, own.table.size)}{was})"
            if part.name == "test" and own.flagged_count:
                yield f"  Test rows that hold outliers {fate_of_test_rows(own)}."
        if stage.step.detector.by_row:
            yield f"  These are the rows {stage.flags.where(stage.step.columns[0])}."
            yield from (f"  {line}" for line in _advice(stage, stage.step.columns[0]))
        else:
            yield from _columns(stage)


def _columns(stage: Stage) -> Iterator[str]:
    names = sorted(stage.step.columns, key=lambda name: -stage.counts[name])
    for name in names[:_COLUMNS_LISTED]:
        fences, said = stage.flags.fixed_fences(name), list(_advice(stage, name))
        write = stage.table[name].notation
        where = f" outside {write(fences[0], 6)} to {write(fences[1], 6)}" if fences else ""
        codes = triage(stage.table[name]).codes if stage.table[name].kind == "number" and not stage.fit.saved else ()
        said += [f"{write.exact(code.value)} looks like a code for a missing value." for code in codes]
        if blanked := sum(stage.blanked_codes(name).values()):
            said.append(f"Blanked {counted(blanked, 'missing-value code')}, so that none passes for a reading.")
        yield " ".join([f"  {name}: {stage.counts[name]:,}{where}.", *said])
    if len(names) > _COLUMNS_LISTED:
        yield f"  and {counted(len(names) - _COLUMNS_LISTED, 'more column')}"


def _advice(stage: Stage, name: str) -> Iterator[str]:
    return (f"{one.text} Try --method {one.better}." if one.better else one.text for one in advice(stage, name))
