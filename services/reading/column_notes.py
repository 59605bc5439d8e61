"""Notes on how the columns were named and typed."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from ..base.wording import counted
from .account import Note
from .arrays import texts
from .columns import TextCells, convert
from .options import ReadOptions
from .plans import Choice
from .wording import DETAILS, listed, named, quoted, rows_phrase

_COLUMNS_NOTED_SINGLY = 3
_TEXT_FOR = {"words": "most cells are numbers, but many are not", "codes": "the digits look like codes, not amounts"}
_NOUNS = {"number": "numbers", "date": "dates", "boolean": "true or false"}


def column_notes(
    decided: dict[str, Choice], unparsed: dict[str, TextCells], markers: dict[str, TextCells]
) -> list[Note]:
    return [
        *_doubts(decided),
        *_unparsed({name: cells for name, cells in unparsed.items() if len(cells.rows)}, decided),
        *_markers({name: cells for name, cells in markers.items() if len(cells.rows)}),
        *_signs(decided),
        *_digits_as_text(decided),
        *_times(decided),
    ]


def renaming_notes(names: dict[int, str], given: list[str]) -> Iterator[Note]:
    changed = {index: name for index, name in names.items() if given and given[index : index + 1] != [name]}
    if changed:
        yield Note(
            text=f"Named {named(list(changed.values()))}, where the file's name was blank or already in use.",
            details=tuple(f"Column {index + 1}: {quoted(name)}" for index, name in changed.items())[:DETAILS],
        )


def _doubts(decided: dict[str, Choice]) -> Iterator[Note]:
    for kind in ("number", "date"):
        doubtful = {name: one for name, one in decided.items() if one.doubtful and one.plan.kind == kind}
        if not doubtful:
            continue
        first = next(iter(doubtful.values()))
        plan, example = first.plan, first.doubtful or ""
        value = convert(texts([example]), plan)[0][0].as_py()
        if kind == "number":
            switch = ReadOptions(decimal="," if plan.number.decimal == "." else ".")
            reading, label = f"as {value}", f"Use a decimal {'comma' if switch.decimal == ',' else 'point'}"
            other = "the mark could be either a decimal mark or a thousands separator"
        else:
            switch = ReadOptions(day_first=not plan.date.day_first)
            reading = f"with the {'day' if plan.date.day_first else 'month'} first"
            label, other = f"Read the {'day' if switch.day_first else 'month'} first", "it could be the other way round"
        text = f"In {named(list(doubtful))}, {quoted(example)} was read {reading}, but {other}."
        yield Note(text=text, doubt=True, switch=switch, switch_label=label)


def _cell_details(columns: dict[str, TextCells]) -> tuple[str, ...]:
    share = max(3, DETAILS // len(columns))
    return tuple(
        f"Row {row}, {quoted(name)}: {quoted(text)}"
        for name, cells in list(columns.items())[:DETAILS]
        for row, text in zip(cells.rows[:share], cells.text[:share].to_pylist(), strict=True)
    )[:DETAILS]


def _unparsed(columns: dict[str, TextCells], decided: dict[str, Choice]) -> Iterator[Note]:
    groups = [columns] if len(columns) > _COLUMNS_NOTED_SINGLY else [{name: cells} for name, cells in columns.items()]
    for group in groups:
        rows = np.unique(np.concatenate([cells.rows for cells in group.values()]))
        count = sum(len(cells.rows) for cells in group.values())
        nouns = " or ".join(dict.fromkeys(_NOUNS[decided[name].plan.kind or "number"] for name in group))
        example = quoted(next(iter(group.values())).text[0].as_py(), 30)
        yield Note(
            text=f"{named(list(group))} {'holds' if len(group) == 1 else 'hold'} {nouns}, apart from "
            f"{counted(count, 'cell')} ({example}{', …' * (count > 1)}) in {rows_phrase(rows)}: "
            "blank for the statistics, and kept in the download.",
            switch=ReadOptions(types=dict.fromkeys(group, "text")),
            switch_label="Read as text",
            details=_cell_details(group),
        )


def _markers(columns: dict[str, TextCells]) -> Iterator[Note]:
    if columns:
        spellings = dict.fromkeys(
            quoted(word) for cells in columns.values() for word in pc.unique(cells.text).to_pylist()
        )
        count = sum(len(cells.rows) for cells in columns.values())
        text = f"Read {listed(list(spellings))} as blank in {counted(count, 'cell')} of {named(list(columns))}."
        yield Note(text=text, details=_cell_details(columns))


def _signs(decided: dict[str, Choice]) -> Iterator[Note]:
    signed = {name: one.survey.signs for name, one in decided.items() if one.survey.signs}
    alike = {name: signs[0] for name, signs in signed.items() if len(signs) == 1}
    if alike:
        signs = list(dict.fromkeys(alike.values()))
        text, switch, label = f"Read {named(list(alike))} without {listed(signs)}", None, ""
        if "%" in signs:
            hundredths = any(one.plan.number.hundredths for one in decided.values())
            now, other = ("0.28", "28") if hundredths else ("28", "0.28")
            text, label = f"{text}, so 28% is {now}", f"Read it as {other}"
            switch = ReadOptions(percent="printed" if hundredths else "fraction")
        yield Note(text=f"{text}.", switch=switch, switch_label=label)
    if mixed := [name for name in signed if name not in alike]:
        yield Note(
            text=f"Read {named(mixed)} as bare numbers, although their signs differ: {listed(signed[mixed[0]])}.",
            doubt=True,
            switch=ReadOptions(types=dict.fromkeys(mixed, "text")),
            switch_label="Read as text",
        )


def _times(decided: dict[str, Choice]) -> Iterator[Note]:
    readings = {
        "Compared the times in {} in UTC. The download keeps their offsets.": lambda one: one.survey.offset,
        "Took the two-digit years in {} for 1969 to 2068. The download keeps them as typed.": (
            lambda one: one.survey.centuryless
        ),
        "Read the durations in {} in hours, so 1:30:00 is 1.5.": lambda one: one.plan.number.duration,
    }
    for text, applies in readings.items():
        if names := [name for name, one in decided.items() if applies(one)]:
            switch = ReadOptions(types=dict.fromkeys(names, "text"))
            yield Note(text=text.format(named(names)), switch=switch, switch_label="Read as text")


def _digits_as_text(decided: dict[str, Choice]) -> Iterator[Note]:
    for cause, reason in _TEXT_FOR.items():
        if names := [name for name, one in decided.items() if one.survey.text_for == cause]:
            switch = ReadOptions(types=dict.fromkeys(names, "number"))
            yield Note(text=f"Read {named(names)} as text: {reason}.", switch=switch, switch_label="Read as numbers")
