"""What a step did, in plain words."""

import math
from collections import Counter

import numpy as np

from ..base.wording import Notation, counted, listing, percent
from ..detection.triage import triage
from ..engine.preview import Preview
from ..recipes.recipe import Step
from ..stats.distribution import Statistics
from .focus import Focus
from .remarks import fate_of_test_rows
from .totals import totals

LARGE_SHARE_OF_ROWS = 0.05
LARGE_SHARE_OF_TOTAL = 0.10

_DRAWN = 20_000
_NAMED, _CODES_NAMED = 2, 4
_KINDS = {"all": "", "train": "training ", "test": "test "}


def summary(focus: Focus) -> str:
    one_step = _of_rows if _by_row(focus.stage) else _of_cells
    what = [_all_steps(focus)] if focus.whole else [one_step(focus), _codes(focus)]
    return " ".join(filter(None, [*what, _effect(focus)]))


def caution(focus: Focus) -> str:
    """Speaks up when more than 5% of the rows or 10% of the column's total changes."""
    if focus.only_flags:
        return ""
    before, after = focus.before.statistics.total, focus.after.statistics.total
    causes = []
    if _all_touch_many_rows(focus) if focus.whole else _touches_many_rows(focus.stage):
        causes.append(f"over {percent(LARGE_SHARE_OF_ROWS)} of rows are affected")
    # A total has no meaningful share if it counts codes, or is near zero only because signs cancel.
    solid = abs(before) > 0.1 * focus.before.count * (focus.before.statistics.q3 - focus.before.statistics.q1)
    large = solid and abs(after - before) > LARGE_SHARE_OF_TOTAL * abs(before)
    if large and not triage(focus.table[focus.column]).codes:
        way = "rises" if after > before else "falls"
        causes.append(f"the total {way} by {percent(abs(after - before), abs(before))}")
    return f"A large change: {', and '.join(causes)}." if causes else ""


def step_title(step: Step) -> str:
    columns = listing(step.columns, 2) if len(step.columns) <= 2 else counted(len(step.columns), "column")
    within = f" within each {step.grouping}" if step.group_by else ""
    return f"{step.treatment.label}: {columns}, by {step.detector.means}{within}"


def _of_cells(focus: Focus) -> str:
    stage, step, name, kind = focus.stage, focus.step, focus.column, _KINDS[focus.part.name]
    treated, every = not stage.spares and (step.effect == "marks" or stage.changes(name)), step.treatment.every_value
    verb = "Found" if stage.spares else "Treated" if _blanked_codes(stage) and not every else step.treatment.verb
    others, fate = _elsewhere(stage, name), _spared(stage)
    acted = f"{verb.lower()} {others}"
    if name not in step.columns:
        return f"This step does not check {name}. It {acted if others else 'finds no outliers'}.{fate}"
    count, values, where = stage.counts[name], focus.before.count + focus.before.infinite, _where(stage, name)
    among = f"{counted(values, f'{kind}value')} in {name}"
    if every and treated:
        kept = int(np.count_nonzero(~np.isnan(stage.table[name].values[stage.kept])))
        which = f"all {f'but {kept:,} of the ' * bool(kept)}{among}"
        some = f", {count:,} of them {where}"
        if values == 1:
            which, some = f"{'no' if kept else 'the one'} {kind}value in {name}", f", {where}"
        found = step.treatment.on_every_value(which, stage.fit.learned(name))
        return found + some * bool(count) + f", and {acted}" * bool(others) + "."
    if not count:
        rest = [other for other in step.columns if other != name and not stage.counts[other]]
        clean = f", or in {_columns(rest, 'other column')}" if 0 < len(rest) == len(step.columns) - 1 else ""
        unjudged = stage.flags.unjudged(name)
        if unjudged == values > 0:
            none = f"The one {kind}value in {name} could not" if values == 1 else f"None of the {among} could"
            return f"{none} be judged.{f' This step {acted}.' * bool(others)}{fate}"
        among = f"{_among(values - unjudged, f'{kind}value')} in {name}{' that could be judged' * bool(unjudged)}"
        if any(map(stage.flags.unjudged, rest)):
            clean = ""
        return f"Found no outliers {among}{f', but {acted}' if others else clean}.{fate}"
    found = f"{verb if treated else 'Found'} {count:,} of {among} {where} ({percent(count, values)})"
    return f"{found}{f', and {others if treated or stage.spares else acted}' if others else ''}.{fate}"


def _of_rows(focus: Focus) -> str:
    stage, step, name = focus.stage, focus.step, focus.column
    flagged, own = stage.flagged_count, stage.counts.get(name, 0)
    if not flagged:
        none = f": there are none {stage.flags.where(name)}" * (step.detector.by_row and not len(stage.kept))
        if name in step.columns and stage.flags.unjudged(name) == focus.before.count > 0:
            return f"No value in {name} could be judged, so no row is {step.treatment.verb.lower()}."
        return f"Found no outliers {_among(focus.table.size, f'{_KINDS[focus.part.name]}row')}{none}."
    rows, share = f"{flagged:,} of {_rows(focus)}", f"({percent(flagged, stage.table.size)})"
    verb = "Found" if stage.spares else step.treatment.verb
    where = _where(stage, name) if own or step.detector.by_row else ""
    if step.detector.by_row:
        found = f"{rows} {where} {share}"
    elif own == flagged:
        found = f"{rows} with {name} {where} {share}"
    else:
        found = f"{rows} {share}, {f'{own:,} of them for {name} {where}' if own else f'none for {name}'}"
    if step.effect == "changes":
        names = _touched(stage)
        found = f"{counted(sum(map(stage.count, names)), 'value')} in {found}" + f", in {_columns(names)}" * bool(names)
    return f"{verb} {found}.{_spared(stage)}"


def _among(count: int, noun: str) -> str:
    return f"in the one {noun}" if count == 1 else f"among the {counted(count, noun)}"


def _where(stage: Preview, name: str) -> str:
    if stage.step.detector.by_row:
        return stage.flags.where(name) + " or were marked by hand" * bool(len(stage.marked))
    by_hand = int((~stage.flags.at(name, stage.marked_cells[name])).sum())
    ways = [stage.flags.where(name)] * (stage.counts[name] > by_hand) + ["marked by hand"] * bool(by_hand)
    return " or ".join(ways)


def _spared(stage: Preview) -> str:
    return f" Test rows {fate_of_test_rows(stage)}." if stage.spares else ""


def _elsewhere(stage: Preview, name: str) -> str:
    """What the step acts on in other columns, such as "40 values in age and parch"."""
    others = [other for other in _touched(stage) if other != name]
    how_many = "every value" if _on_every_value(stage) else counted(sum(stage.counts[o] for o in others), "value")
    return f"{how_many} in {_columns(others, 'other column')}" if others else ""


def _on_every_value(stage: Preview) -> bool:
    return stage.step.treatment.every_value and not stage.spares


def _touched(stage: Preview) -> list[str]:
    """The columns in which the step flags or changes a value."""
    acting = [name for name in stage.step.columns if stage.changes(name) or stage.step.effect != "changes"]
    return [name for name in acting if _on_every_value(stage) or stage.counts[name]]


def _columns(names: list[str], noun: str = "column") -> str:
    return listing(names) if len(names) <= _NAMED else counted(len(names), noun)


def _blanked_codes(stage: Preview) -> Counter[float]:
    return sum((Counter(stage.blanked_codes(name)) for name in _touched(stage)), Counter())


def _codes(focus: Focus) -> str:
    if not (codes := _blanked_codes(focus.stage)):
        return ""
    which = "a code" if len(codes) == 1 else "codes"
    write = focus.table[focus.column].notation.exact
    some = ", ".join(write(code) for code, _ in codes.most_common(_CODES_NAMED)) + ", …" * (len(codes) > _CODES_NAMED)
    return f"In all, {counted(codes.total(), 'cell')} with {which} for “not measured” ({some}) became blank."


def _all_steps(focus: Focus) -> str:
    stages, total = focus.stages, totals(focus)
    off = "" if focus.step.enabled else f"Step {focus.stage.index + 1} is switched off. "
    if not stages:
        marked = f", but for {counted(total.flagged, 'row')} flagged by hand" * bool(total.flagged)
        return f"{off}Nothing changes{marked}."
    effects, done, rows = {stage.step.effect for stage in stages}, [], _rows(focus)
    if "removes" in effects:
        done.append(f"removed {total.removed:,} of {rows}")
        rows = f"the {focus.table.size - total.removed:,} left"
    if "marks" in effects or total.flagged:
        done.append(f"flagged {total.flagged:,} of {rows}")
    if "changes" in effects:
        done.append(f"changed {_changed(focus, total.changed)}")
    who = "The one step that is on" if len(stages) == 1 else f"Together, the {len(stages)} steps"
    return f"{off}{who}{' and the decisions by hand' * bool(focus.outcome.decisions)} {listing(done)}."


def _changed(focus: Focus, changed: dict[str, int]) -> str:
    values, name = counted(sum(changed.values()), f"{_KINDS[focus.part.name]}value"), focus.column
    own = f", {changed[name]:,} of them in {name}" if name in changed and len(changed) > 1 else ""
    return f"{values} in {_columns(list(changed))}{own}" if changed else values


def _rows(focus: Focus) -> str:
    return counted(focus.table.size, f"{_KINDS[focus.part.name]}row")


def _effect(focus: Focus) -> str:
    before, after, write = focus.before.statistics, focus.after.statistics, focus.table[focus.column].notation
    moves = f"{_move(before.mean, after.mean, write)}; the median {_move(before.median, after.median, write)}"
    if not any(stage.flagged_count if _by_row(stage) else stage.counts.get(focus.column) for stage in focus.stages):
        if _same(before, after):
            return ""
    elif focus.only_flags and after.count and not _same(before, after):
        return f"No value changes. Without the flagged ones, the mean of {focus.column} {moves}."
    elif all(stage.step.effect == "marks" for stage in focus.stages):
        return "No value changes."
    if not after.count:
        return f"No value is left in {focus.column}." if before.count else ""
    named = f" of {focus.column}" if focus.whole or focus.step.detector.by_row or len(focus.step.columns) > 1 else ""
    if _same(before, after):
        return f"The mean and the median{named} do not move."
    return f"The mean{named} {moves}."


def _by_row(stage: Preview) -> bool:
    return stage.step.detector.by_row or stage.step.effect == "removes"


def _same(before: Statistics, after: Statistics) -> bool:
    return bool(np.allclose([before.mean, before.median], [after.mean, after.median], 1e-12, 0, equal_nan=True))


def _move(before: float, after: float, write: Notation) -> str:
    if math.isclose(before, after, rel_tol=1e-12):
        return "does not move"
    old, new = write.pair(before, after)
    return "barely moves" if old == new else f"{'rises' if after > before else 'falls'} from {old} to {new}"


def _all_touch_many_rows(focus: Focus) -> bool:
    total = totals(focus)
    return total.removed + total.changed_rows > LARGE_SHARE_OF_ROWS * focus.table.size


def _touches_many_rows(stage: Preview) -> bool:
    """Counts per column, or else a large draw of rows, settle nearly every case without a pass over all rows."""
    step, size = stage.step, stage.table.size
    if step.effect == "marks" or stage.spares:
        return False
    if step.treatment.every_value:
        return True
    many = LARGE_SHARE_OF_ROWS * size
    if not _by_row(stage):
        if not max(stage.counts.values()) <= many < sum(stage.counts.values()):
            return max(stage.counts.values()) > many
        if size > 50 * _DRAWN:
            rows = np.random.default_rng(0).integers(size, size=_DRAWN)
            share = np.any([stage.flags.at(name, rows) for name in step.columns], axis=0).mean()
            if abs(share - LARGE_SHARE_OF_ROWS) > 0.015:  # over six standard errors, plus all that decisions can move
                return bool(share > LARGE_SHARE_OF_ROWS)
    return stage.flagged_count > many
