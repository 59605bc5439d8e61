"""What the flagged rows have in common. Errors fall anywhere; a real segment shares other traits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.values import Ints
from ..base.wording import number, percent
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


def common_traits(focus: Focus, most: int = 4) -> tuple[int, list[Trait]]:
    """How many rows are flagged for the column in focus, and what they share: categories first, then numbers."""
    source, table = focus.outcome.source, focus.table
    stages = [stage for stage in focus.stages if focus.column in stage.step.columns] or focus.stages
    is_flagged, causes = np.zeros(source.size, dtype=bool), {focus.column}
    for stage in stages:
        by_row = stage.step.detector.by_row or focus.column not in stage.step.columns
        is_flagged[stage.table.rows[stage.flagged if by_row else stage.flagged_cells(focus.column)]] = True
        causes.update(stage.step.columns if by_row else ())
    flagged = np.flatnonzero(is_flagged if table.size == source.size else is_flagged[table.rows])
    if not len(flagged):
        return 0, []
    categories = [name for name in grouping_columns(source, _MOST_VALUES) if name not in causes][:_MOST_COLUMNS]
    numbers = [name for name in source.measures if name not in (*causes, *categories)][:_MOST_COLUMNS]
    rows = flagged[:: 1 + len(flagged) // _MOST_ROWS]
    found: list[Trait] = []
    for names, traits, room in ((categories, _category, most - 1), (numbers, _extremes, most)):
        strong = [trait for name in names for trait in traits(table[name], rows) if trait.stands_out(len(rows))]
        found = [*found, *sorted(strong, key=lambda trait: trait.overall - trait.among_flagged)][:room]
    return len(flagged), found


def _category(column: Column, rows: Ints) -> Iterator[Trait]:
    groups = groups_of(column)
    overall = groups.sizes / len(groups.codes)
    among = np.bincount(groups.codes[rows], minlength=len(overall)) / len(rows)
    code = int(np.argmax(among - overall))
    yield Trait(f"{column.name} = {groups.name(code)}", among[code], overall[code])


def _extremes(column: Column, rows: Ints) -> Iterator[Trait]:
    distribution, values, size = column.distribution, column.values[rows], len(column.values)
    if distribution.count:
        values = values[np.isfinite(values)]
        low, high = distribution.quantile([0.1, 0.9])
        below, above = int(distribution.rank(low)), distribution.count - int(distribution.rank(high, "right"))
        yield Trait(f"{column.name} below {number(low)}", np.sum(values < low) / len(rows), below / size)
        yield Trait(f"{column.name} above {number(high)}", np.sum(values > high) / len(rows), above / size)
