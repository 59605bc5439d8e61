"""What all steps together do to the rows in view, counted as the download has it."""

from dataclasses import dataclass

import numpy as np

from ..base.parallel import each
from ..engine.result import is_outlier
from .focus import Focus


@dataclass(frozen=True)
class Totals:
    """Each row and cell counts once, and a removed row counts only as removed."""

    removed: int
    flagged: int
    """The rows with `is_outlier`."""
    changed: dict[str, int]
    """The values that differ from the file's, in each column that has any."""
    changed_rows: int


def totals(focus: Focus) -> Totals:
    """From the cells that each step changes, so that no column of the result has to be built."""
    source, stages = focus.outcome.source, focus.stages

    def count() -> Totals:
        left, edited = np.zeros((2, source.size), dtype=bool)
        left[focus.table.rows] = True
        for stage in stages:
            left[stage.table.rows[stage.removed]] = False

        def differing(name: str) -> int:
            latest, treated = np.empty(source.size), np.zeros(source.size, dtype=bool)
            for stage in stages:
                positions, _, new = stage.change(name)
                rows = stage.table.rows[positions]
                latest[rows], treated[rows] = new, True
            rows = np.flatnonzero(treated & left)
            old, new = source[name].values[rows], latest[rows]
            rows = rows[(old != new) & ~(np.isnan(old) & np.isnan(new))]
            edited[rows] = True
            return len(rows)

        names = [name for name in source.columns if any(stage.changes(name) for stage in stages)]
        counts = each(differing, names, worthwhile=source.size > 50_000)
        return Totals(
            focus.table.size - int(np.count_nonzero(left)),
            int(np.count_nonzero(is_outlier(focus.outcome, stages) & left)),
            {name: count for name, count in zip(names, counts, strict=True) if count},
            int(np.count_nonzero(edited)),
        )

    return focus.cache.keep("totals", count) if stages else count()
