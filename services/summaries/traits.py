"""What the flagged rows have in common. Shared traits do not make them real: one fault can spoil several columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.values import Ints
from ..base.wording import Notation, percent
from ..detection.triage import triage
from ..tables.column import Column
from ..tables.groups import groups_of
from .by_group import grouping_columns
from .focus import Focus

_MOST_VALUES = 60
_MOST_COLUMNS = 100
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Trait:
    """Something that is far more common among the flagged rows than overall."""

    text: str
    among_flagged: float
    overall: float

    def __str__(self) -> str:
        return f"{percent(self.among_flagged)} have {self.text}, against {percent(self.overall)} overall."

    def stands_out(self, rows: int) -> bool:
        share, usual = self.among_flagged, self.overall
        if share - usual < 0.15 or share < 1.5 * usual:
            return False
        # Chernoff's bound on the chance of such a share among rows drawn at random, allowing for the many tried.
        rest = 0 if share == 1 else (1 - share) * np.log((1 - share) / (1 - usual))
        return bool(rows * (share * np.log(share / usual) + rest) > np.log(2000))


@dataclass(frozen=True)
class Placeholder:
    """A value in flagged rows that probably stands for "not measured"."""

    column: str
    text: str
    rows: int


@dataclass(frozen=True)
class Shared:
    flagged: int
    traits: list[Trait]
    """Categories first, then numbers."""
    placeholders: list[Placeholder]
    """The commonest first."""


def common_traits(focus: Focus, most: int = 4) -> Shared:
    """Of the rows that are flagged for the column in focus."""
    source, table = focus.outcome.source, focus.table
    stages = [stage for stage in focus.stages if focus.column in stage.step.columns] or focus.stages
    is_flagged, causes = np.zeros(source.size, dtype=bool), {focus.column}
    for stage in stages:
        by_row = stage.step.detector.by_row or focus.column not in stage.step.columns
        is_flagged[stage.table.rows[stage.flagged if by_row else stage.flagged_cells(focus.column)]] = True
        causes.update(stage.step.columns if by_row else ())
    flagged = np.flatnonzero(is_flagged if table.size == source.size else is_flagged[table.rows])
    if not len(flagged):
        return Shared(0, [], [])
    categories = [name for name in grouping_columns(source, _MOST_VALUES) if name not in causes][:_MOST_COLUMNS]
    numbers = [name for name in source.measures if name not in (*causes, *categories)][:_MOST_COLUMNS]
    rows = flagged[:: 1 + len(flagged) // _MOST_ROWS]
    kinds = (
        ([_category(table[name], rows) for name in categories], most - 1),
        ([trait for name in numbers for trait in _extremes(table[name], rows, source[name].notation)], most),
    )
    found: list[Trait] = []
    for traits, room in kinds:
        strong = [trait for trait in traits if trait.stands_out(len(rows))]
        found = [*found, *sorted(strong, key=lambda trait: trait.overall - trait.among_flagged)][:room]
    judged = [name for name in source.names("number") if name in causes][:_MOST_COLUMNS]
    placeholders = [
        Placeholder(name, source[name].notation.exact(value), count)
        for name in judged
        for value in triage(source[name]).not_measured
        if (count := int(np.count_nonzero(table[name].values[flagged] == value)))
    ]
    return Shared(len(flagged), found, sorted(placeholders, key=lambda one: (-one.rows, one.column != focus.column)))


def _category(column: Column, rows: Ints) -> Trait:
    groups = groups_of(column)
    overall = groups.sizes / len(groups.codes)
    among = np.bincount(groups.codes[rows], minlength=len(overall)) / len(rows)
    code = int(np.argmax(among - overall))
    return Trait(f"{column.name} = {groups.name(code)}", among[code], overall[code])


def _extremes(column: Column, rows: Ints, notation: Notation) -> Iterator[Trait]:
    distribution, values, size = column.distribution, column.values[rows], len(column.values)
    if distribution.count:
        values = values[np.isfinite(values)]
        low, high = distribution.quantile([0.1, 0.9])
        below, above = int(distribution.rank(low)), distribution.count - int(distribution.rank(high, "right"))
        yield Trait(f"{column.name} below {notation(low)}", np.sum(values < low) / len(rows), below / size)
        yield Trait(f"{column.name} above {notation(high)}", np.sum(values > high) / len(rows), above / size)
