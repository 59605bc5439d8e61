"""A step as bare numbers, for code that runs without this package."""

import textwrap
from typing import Any, NamedTuple

from ..detection.flags import ColumnFences
from ..engine.stage import Stage
from ..tables.groups import Label


class Case(NamedTuple):
    """What holds for one group of one column. An open fence is infinite."""

    lower: float
    upper: float
    learned: Any


def no_plain_form(stage: Stage) -> str | None:
    """What keeps a step's flags from being a few comparisons on each row, if anything."""
    if any(stage.table[name].is_duration for name in stage.step.group_by):
        return "it groups by durations"
    return stage.step.detector.no_plain_form


def overall_case(stage: Stage, name: str) -> Case:
    fences = stage.flags.learned_fences(name) or ColumnFences()
    return Case(fences.lower, fences.upper, stage.fit.learned(name).in_group(len(stage.fit.detection.groups)))


def cases(stage: Stage, name: str) -> tuple[Case, dict[Label, Case]]:
    """The overall case, and those of the groups that differ from it."""
    fences, learned = stage.flags.learned_fences(name) or ColumnFences(), stage.fit.learned(name)
    overall, groups = overall_case(stage, name), {}
    for slot, label in enumerate(stage.fit.detection.groups):
        ends = (fences.group_lower[slot], fences.group_upper[slot]) if fences.group_lower else overall[:2]
        groups[label] = Case(*ends, learned.in_group(slot))
    return overall, {label: case for label, case in groups.items() if case != overall}


def title(stage: Stage) -> str:
    return f"Step {stage.index + 1} ({stage.step.detector.label}, {stage.step.treatment.label.lower()})"


def heading(stage: Stage) -> str:
    step = stage.step
    rule = f": values {step.detector.describe(step.params)}" * (not step.detector.by_row)
    within = f", within each {step.grouping}" * bool(step.group_by)
    return f"{title(stage)}{rule}{within}." + (f" Note: {step.note}" if step.note else "")


def comment(words: str, mark: str) -> list[str]:
    """Comment lines that nothing in `words` can break out of."""
    plain = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(words.split()))
    return [f"{mark} {line}" for line in textwrap.wrap(plain, 100)]
