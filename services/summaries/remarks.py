"""The short lines under the summary: what the user should know, each with its way out where there is one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..detection.models.cutoff import tie_note
from ..detection.registry import METHODS
from ..fitted import FittedRecipe
from ..groups import SMALLEST_GROUP, groups_of
from ..learning import FreshLesson
from ..reading.account import Account
from ..stage import Stage
from ..triage import triage
from ..verdicts import ModelVerdict
from ..wording import counted, exact, listing, number, percent
from .focus import Focus


@dataclass(frozen=True)
class Remark:
    text: str
    warns: bool = False
    offer: str = ""
    """The label of a button, and below it the edit that the button makes."""
    edit: dict[str, Any] = field(default_factory=dict)


def doubts(account: Account) -> Iterator[Remark]:
    for index, note in enumerate(account.notes):
        if note.doubt:
            yield Remark(
                note.text, True, note.switch_label if note.switch else "", {"do": "switch_reading", "note": index}
            )


def remarks(focus: Focus, frozen: FittedRecipe | None) -> Iterator[Remark]:
    if focus.step.enabled and frozen is not None:
        yield _then_and_now(focus, frozen)
    if not focus.whole:
        suspects = list(_suspects(focus, offers=frozen is None))
        yield from suspects
        yield from (remark for remark in _method(focus) if remark.warns or focus.step.is_model or not suspects)
        yield from _groups(focus)
        yield from map(Remark, filter(None, [bins_note(focus.stage, focus.column)]))
        yield from _test_rows(focus)
    yield from _decisions(focus)


def _then_and_now(focus: Focus, frozen: FittedRecipe) -> Remark:
    then, stage = frozen.steps[focus.stage.index], focus.stage
    was, now = then.flagged / max(then.rows, 1), stage.flagged_count / max(stage.table.size, 1)
    rates = f"It flagged {percent(was)} of rows then, and flags {percent(now)} now."
    text = f"Step {stage.index + 1} is frozen as it was learned from {frozen.source or 'earlier data'}. {rates}"
    return Remark(text, now > 2 * was + 0.01, "Refit on this file", {"do": "refit"})


def _suspects(focus: Focus, offers: bool) -> Iterator[Remark]:
    name, step = focus.column, focus.step
    found = triage(focus.table[name])
    for code in found.codes:
        if code.value not in step.params.get("codes", ()):
            seen = f"{exact(code.value)} appears {counted(code.count, 'time')} in {name}"
            text = f"{seen}, and looks like a code for “not measured”."
            offer = f"Treat {exact(code.value)} as blank" if offers else ""
            yield Remark(text, True, offer, {"do": "blank_code", "value": code.value})
    if found.zeros and 0 not in step.params.get("codes", ()):
        text = f"{name} is 0 in {counted(found.zeros, 'row')}, far below all its other values. That may mean “not measured”."
        yield Remark(text, True, "Treat 0 as blank" if offers else "", {"do": "blank_code", "value": 0})
    for slip in found.slips:
        looks = "looks" if slip.count == 1 else "look"
        values = f"{counted(slip.count, 'value')} in {name}, such as {number(slip.example)},"
        yield Remark(f"{values} {looks} {slip.factor:,} times too large: perhaps another unit.", True)


def _method(focus: Focus) -> Iterator[Remark]:
    stage, name = focus.stage, focus.column
    if focus.step.is_model:
        yield from map(Remark, model_notes(stage))
    elif name in focus.step.columns and (advice := stage.lesson.advice(name)):
        better = METHODS.get(advice.better or "")
        offer = f"Use {better.label}" if better and better is not focus.step.detector else ""
        text = name + (advice.text.removeprefix("It") if advice.text.startswith("It ") else f": {advice.text}")
        yield Remark(text, bool(offer), offer, {"do": "method", "value": advice.better})


def _groups(focus: Focus) -> Iterator[Remark]:
    step, stage, name = focus.step, focus.stage, focus.column
    if step.group_by is None or name not in stage.lesson.detection.fences:
        return
    groups = groups_of(stage.table[step.group_by])
    fences = stage.lesson.detection.fences[name]
    slots = groups.slots(stage.lesson.detection.groups)[:-1]
    unseen = slots == len(stage.lesson.detection.groups)
    overall = int(np.isin(slots, fences.small_groups).sum())
    causes = {
        f"{counted(overall, 'group')} with fewer than {SMALLEST_GROUP} values to learn from": overall,
        f"{counted(int(unseen.sum()), 'group')} not seen in training": unseen.any(),
        f"{counted(int(groups.sizes[-1]), 'row')} with no {step.group_by}": groups.sizes[-1],
    }
    if found := [cause for cause, present in causes.items() if present]:
        yield Remark(f"The overall fences, {number(fences.lower)} and {number(fences.upper)}, serve {listing(found)}.")


def model_notes(stage: Stage) -> list[str]:
    verdict, share = stage.verdict, stage.step.params["share"]
    assert isinstance(verdict, ModelVerdict) and verdict.detection.model is not None
    learned_here = isinstance(stage.lesson, FreshLesson) and stage.part != "test"
    tie = tie_note(verdict.scores.ascending, share) if share is not None and learned_here else None
    return [*filter(None, [tie]), *verdict.detection.model.notes]


def bins_note(stage: Stage, name: str) -> str | None:
    step = stage.step
    if step.handling == "discretise" and step.options["binning"] != "edges" and name in step.columns:
        made = max(len(stage.lesson.treatment_of(name).edges) - 1, 0)
        if made < step.options["bins"]:
            fewer = f"only {counted(made, 'bin')} of the {step.options['bins']} could be made"
            return f"{name} has so many equal values that {fewer}."
    return None


def _test_rows(focus: Focus) -> Iterator[Remark]:
    if focus.part.name == "train":
        test = focus.outcome.parts[1].stages[focus.stage.index]
        fate = "are removed too" if test.removes_rows and not test.overrides.keeps_rows else "are kept"
        found = f"{test.flagged_count:,} of the {counted(test.table.size, 'test row')} hold outliers, and {fate}"
        yield Remark(f"Everything is learned from the training rows. {found}.")
    elif focus.part.name == "test" and focus.column == focus.stage.overrides.untouched:
        yield Remark(f"{focus.column} is the target, so its test values are never changed.")


def _decisions(focus: Focus) -> Iterator[Remark]:
    verdicts = [decision.verdict for decision in focus.outcome.decisions]
    if verdicts:
        made = {"kept": verdicts.count("keep"), "marked “outlier”": verdicts.count("outlier")}
        yield Remark("By hand: " + listing(f"{counted(n, 'row')} {what}" for what, n in made.items() if n) + ".")
