"""The short lines under the summary: what the user should know, each with its way out where there is one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from ..base.wording import counted, exact, listing, number, percent
from ..detection.explanations import Advice
from ..detection.registry import METHODS
from ..detection.triage import triage
from ..engine.preview import Preview
from ..engine.stage import Stage
from ..reading.account import Account
from ..reading.roles import Role
from ..recipes.analysis import View
from ..recipes.fitted import FittedRecipe
from ..recipes.recipe import Step
from ..tables.table import Table
from .focus import Focus
from .series import events_of

_LONG_EVENT = 3


class Remedy(StrEnum):
    """A way out of what a remark reports."""

    OTHER_READING = auto()
    ACCEPT_READING = auto()
    SEE_DOUBTS = auto()
    OTHER_METHOD = auto()
    BLANK_CODE = auto()
    REFIT = auto()
    LEAVE_TEST_ROWS = auto()
    SETTLE_DECISIONS = auto()
    DROP_LACKING = auto()


class Offer(NamedTuple):
    label: str
    remedy: Remedy
    subject: str | float | None = None
    """The note, method or value that it is about."""


@dataclass(frozen=True)
class Remark:
    text: str
    warns: bool = False
    offers: tuple[Offer, ...] = ()


_ROLES: dict[Role, tuple[str, str]] = {
    "year": ("a year", "years"),
    "date": ("part of a date", "parts of dates"),
    "clock": ("a clock time", "clock times"),
    "id": ("an id", "ids"),
    "flag": ("only 0 and 1", "only 0 and 1"),
    "empty": ("empty", "empty"),
}


def left_out(table: Table, steps: Iterable[Step]) -> str:
    """Names the number columns that are not checked by default, unless a step uses them."""
    used = {name for step in steps for name in (*step.columns, *step.guides)}
    groups = {role: [name for name, own in table.labels.items() if own == role and name not in used] for role in _ROLES}
    parts = [f"{listing(names, 12)} ({_ROLES[role][len(names) > 1]})" for role, names in groups.items() if names]
    return f"Left out: {'; '.join(parts)}." if parts else ""


def doubts(account: Account, view: View) -> Iterator[Remark]:
    found = [(index, note) for index, note in enumerate(account.notes) if note.doubt and not view.doubts_seen]
    for index, note in found[:1]:
        switch = [Offer(note.switch_label, Remedy.OTHER_READING, index)] if note.switch else []
        yield Remark(
            note.text, True, (*switch, *[Offer("Leave it as it is", Remedy.ACCEPT_READING)] * (len(found) == 1))
        )
    if len(found) > 1:
        more = f"The file leaves {len(found)} doubts about how to read it."
        yield Remark(more, True, (Offer("See them all", Remedy.SEE_DOUBTS), Offer("Leave them", Remedy.ACCEPT_READING)))


def remarks(focus: Focus, frozen: FittedRecipe | None) -> Iterator[Remark]:
    if focus.step.enabled and frozen is not None:
        yield _then_and_now(focus, frozen)
    if focus.table[focus.column].is_duration:
        yield Remark(f"{focus.column} is a length of time, and its values are in hours.")
    if not focus.whole:
        suspects = list(_suspects(focus, editable=frozen is None))
        yield from suspects
        for text, method, minor in advice(focus.stage, focus.column):
            better = METHODS.get(method or "", focus.step.detector)
            offers = [Offer(f"Use {better.label}", Remedy.OTHER_METHOD, method)] * (better is not focus.step.detector)
            if not (minor and suspects):
                yield Remark(text, bool(method), tuple(offers) if frozen is None else ())
        yield from _test_rows(focus, editable=frozen is None)
    yield from _decisions(focus)


def _then_and_now(focus: Focus, frozen: FittedRecipe) -> Remark:
    then, stage = frozen.steps[focus.stage.index], focus.stage
    was, now = then.flagged / max(then.rows, 1), stage.flagged_count / max(stage.table.size, 1)
    rates = f"It flagged {percent(was)} of rows then, and flags {percent(now)} now."
    source = frozen.source or "earlier data"
    text = f"is frozen as it was learned from {source}"
    if stage.step.detector.along_time:
        text = f"was saved from {source}, but works out expected values and bands again with this file's rows"
    return Remark(
        f"Step {stage.index + 1} {text}. {rates}", now > 2 * was + 0.01, (Offer("Refit on this file", Remedy.REFIT),)
    )


def _suspects(focus: Focus, editable: bool) -> Iterator[Remark]:
    name, found = focus.column, triage(focus.table[focus.column])
    handled = {*focus.stage.flags.exact_values, *focus.stage.blanked_codes(name)}
    codes = {code.value: code.count for code in found.codes if code.value not in handled}
    unknown = "" if editable else " The frozen recipe takes it for a reading; a refit would not."

    def offers(values: Iterable[float]) -> tuple[Offer, ...]:
        return tuple(_blanking(focus, value) for value in values if editable)

    if codes:
        seen = listing(f"{exact(code)} appears {counted(count, 'time')}" for code, count in codes.items())
        text = f"{seen.replace(' 1 time', ' once')} in {name}. {'That' if len(codes) == 1 else 'Each'} may be a code"
        yield Remark(f"{text} for “not measured”.{unknown * focus.step.treatment.needs_fences}", True, offers(codes))
    if found.zeros and 0 not in handled:
        text = f"{name} is 0 in {counted(found.zeros, 'row')}, far below its other values"
        yield Remark(f"{text}. That may be a code for “not measured”.", True, offers([0]))
    for slip in found.slips:
        some = f"{slip.count:,} values in {name}, such as {number(slip.example)}, look"
        values = f"{number(slip.example)} in {name} looks" if slip.count == 1 else some
        yield Remark(f"{values} {slip.factor:,} times too large: perhaps another unit.", True)


def _blanking(focus: Focus, value: float) -> Offer:
    count = len({*columns_coded(focus.table, value), focus.column})
    where = f" in {count:,} columns" if count > 1 else ""
    return Offer(f"Treat {exact(value)} as blank{where}", Remedy.BLANK_CODE, value)


def columns_coded(table: Table, value: float) -> list[str]:
    return [name for name in table.measures if value in triage(table[name]).not_measured]


def advice(stage: Stage, name: str) -> Iterator[Advice]:
    """What the step's detector and its handling have to say about a column."""
    step = stage.step
    if name in step.columns or step.detector.by_row:
        yield from stage.flags.advice(name)
    if name in step.columns and step.detector.along_time:
        yield from _worst_event(stage, name)
    if stage.changes(name) and (text := step.treatment.advice(name, stage.fit.learned(name), step.options)):
        yield Advice(text)


def _worst_event(stage: Stage, name: str) -> Iterator[Advice]:
    """The one that Over time opens on, if it is more than a spike."""
    for worst in events_of(Preview.of(stage), name).worst(1):
        if len(worst.rows) >= _LONG_EVENT:
            groups = stage.flags.groups if stage.step.group_by else None
            group = f" in {groups.name(int(groups.codes[worst.rows[0]]))}" if groups else ""
            yield Advice(f"The worst event is {worst.when}{group}: {worst.extent}.", minor=True)


def fate_of_test_rows(stage: Stage, *, one: bool = False) -> str:
    """It completes "Test rows that hold outliers ...", or the same of `one` row."""
    step = stage.step
    are, have, they_are = ("is", "has", "it is") if one else ("are", "have", "they are")
    if stage.spares:
        marked = len(stage.marked)
        but = f", except for {counted(marked, 'row')} marked by hand" * bool(marked)
        return f"{are} {'kept' if step.effect == 'removes' else f'left as {they_are}'}{but}"
    if step.effect == "changes":
        target = f", except in {stage.overrides.untouched}" * (stage.overrides.untouched in step.columns)
        return f"{have} them {step.treatment.verb.lower()} too{target}"
    return f"{are} {step.treatment.verb.lower()} too"


def _test_rows(focus: Focus, editable: bool) -> Iterator[Remark]:
    if focus.part.name == "all":
        return
    test = Preview.of(focus.outcome.parts[1].stages[focus.stage.index])
    leave = Offer("Leave test rows untouched", Remedy.LEAVE_TEST_ROWS)
    offers = (leave,) * (editable and focus.step.effect == "changes" and not test.spares)
    count, size = test.flagged_count, test.table.size
    found = f"{count:,} of the {size:,} test rows {'holds' if count == 1 else 'hold'} outliers"
    if size == 1:
        found = f"The one test row holds {'outliers' if count else 'no outliers'}"
    fate = f", and {fate_of_test_rows(test, one=count == 1)}" * bool(count)
    if focus.step.treatment.every_value and not test.spares:
        fate = f"; all test values are {focus.step.treatment.verb.lower()} too"
    learned = "Only training rows are learned from"
    if focus.step.detector.along_time:
        learned = "Training rows never see test rows, but test rows inform each other's expected values"
    yield Remark(f"{learned}. {found}{fate}.", offers=offers)
    if focus.part.name == "test" and focus.column == test.overrides.untouched:
        yield Remark(f"{focus.column} is the target, so its test values are never changed.")


def _decisions(focus: Focus) -> Iterator[Remark]:
    verdicts, made = [decision.verdict for decision in focus.outcome.decisions], focus.outcome.recipe.decisions
    if made and not verdicts:
        text = f"Not applied: {counted(len(made), 'row decision')}, made when this file was read another way."
        ways = {"Apply to the same row numbers": True, "Discard": False}
        yield Remark(text, True, tuple(Offer(label, Remedy.SETTLE_DECISIONS, way) for label, way in ways.items()))
    if verdicts:
        counts = {"kept": verdicts.count("keep"), "marked “outlier”": verdicts.count("outlier")}
        yield Remark("By hand: " + listing(f"{counted(n, 'row')} {what}" for what, n in counts.items() if n) + ".")
