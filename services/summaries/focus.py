"""The one step and column that a view is about, and that column before and after."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..base.cache import CacheScope
from ..base.lazy import lazy
from ..base.parallel import each
from ..detection.triage import triage
from ..engine.pipeline import Outcome, Part
from ..engine.preview import Preview
from ..recipes.analysis import View
from ..recipes.recipe import Step
from ..stats.distribution import Distribution
from ..tables.column import Column
from ..tables.table import Table


def _weight(column: Column) -> float:
    """Among columns with no outliers, the one with the longest tail is the most worth a look."""
    skew = column.statistics.skew
    return triage(column).weight + (0 if math.isnan(skew) else 1e-9 * abs(skew))


def ranked_columns(table: Table) -> list[str]:
    """Number columns: first the measures, by how much their outliers matter, then ids and flags."""

    def rank() -> list[str]:
        measures = table.measures
        found = each(lambda name: _weight(table[name]), measures, worthwhile=table.size > 20_000)
        weights = dict(zip(measures, found, strict=True))
        return sorted(table.names("number"), key=lambda name: (name not in weights, -weights.get(name, 0)))

    return table.cache.keep("ranked columns", rank)


@dataclass(frozen=True, eq=False)
class Focus:
    outcome: Outcome
    view: View

    @property
    def part(self) -> Part:
        return self.outcome.parts[-1 if self.view.test_rows else 0]

    @lazy
    def stage(self) -> Preview:
        return Preview.of(self.part.stages[min(self.view.step, len(self.part.stages) - 1)])

    @property
    def step(self) -> Step:
        return self.stage.step

    @property
    def all_steps(self) -> bool:
        """Whether "All" is chosen, which a single step does not offer."""
        return self.view.whole and len(self.part.stages) > 1

    @property
    def whole(self) -> bool:
        """A step that is switched off has no before and after of its own."""
        return self.all_steps or not self.step.enabled

    @property
    def only_flags(self) -> bool:
        """Nothing changes then, so "after" shows the values without the flagged ones."""
        return not self.whole and self.step.effect == "marks"

    @property
    def sides(self) -> tuple[str, str]:
        return ("All values", "Without flagged") if self.only_flags else ("Before", "After")

    @lazy
    def stages(self) -> list[Preview]:
        """Those between "before" and "after"."""
        return [replace(self.stage, omits_flagged=True)] if self.only_flags else self.shown_stages

    @lazy
    def shown_stages(self) -> list[Preview]:
        """As `stages`, but with the flagged values left in, as the download has them."""
        return list(map(Preview.of, self.part.active)) if self.whole else [self.stage]

    @property
    def table(self) -> Table:
        """As it is "before"."""
        return self.part.table if self.whole else self.stage.table

    @lazy
    def checked(self) -> list[str]:
        """The columns that the stages check, those that matter most first."""
        names = {name for stage in self.stages for name in stage.step.columns}
        return [name for name in ranked_columns(self.outcome.source) if name in names]

    @lazy
    def counts(self) -> dict[str, int]:
        """The flagged cells of each checked column, each once however many of the stages flag it."""
        if len(self.stages) == 1:
            return self.stages[0].counts

        def count(name: str) -> int:
            stages = [stage for stage in self.stages if stage.counts.get(name)]
            if len(stages) < 2:
                return sum(stage.counts[name] for stage in stages)
            flagged = np.zeros(self.outcome.source.size, dtype=bool)
            for stage in stages:
                flagged[stage.table.rows[stage.flagged_cells(name)]] = True
            return int(np.count_nonzero(flagged))

        names = dict.fromkeys(name for stage in self.stages for name in stage.step.columns)
        return self.cache.keep("counts", lambda: {name: count(name) for name in names})

    @lazy
    def cache(self) -> CacheScope:
        """For what follows from the stages together."""
        return self.table.cache.within("focus", [stage.cache.key for stage in self.stages]).in_slot("focus")

    @lazy
    def column(self) -> str:
        numbers = ranked_columns(self.outcome.source)
        return self.view.column if self.view.column in numbers else (self.checked or numbers)[0]

    @property
    def before(self) -> Distribution:
        return self.table[self.column].distribution

    @lazy
    def after(self) -> Distribution:
        return self.after_of(self.column)

    def after_of(self, name: str) -> Distribution:
        return self.stages[-1].after(name) if self.stages else self.table[name].distribution

    @property
    def fences(self) -> tuple[float, float] | None:
        """The column's two fences, where the step has the same two for every row."""
        return None if self.whole or not self.step.detector.has_fences else self.stage.flags.fixed_fences(self.column)
