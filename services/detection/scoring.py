"""A model step's fit and scores. Neither depends on the cut-off, so moving it never refits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..base.cache import CacheScope, digest
from ..base.parallel import Progress
from ..base.parameters import Params
from ..base.runner import Runner
from ..base.values import Floats, Ints, Mask, StoredArray, Value, array_bytes
from ..recipes.recipe import Step
from ..tables.table import Table
from .models.explain import responsible_cells
from .models.fitting import FittedModel, fit_model
from .models.model import Model

_BLAMED_AT_ONCE = 4096


class Scored(Value):
    scores: StoredArray
    model: FittedModel | None = None

    @property
    def nbytes(self) -> int:
        return array_bytes(self)


class Blamed(Value):
    cells: StoredArray

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes


@dataclass(frozen=True, eq=False)
class Scores:
    values: Floats
    cache: CacheScope
    runner: Runner

    def responsible(self, model: FittedModel, columns: Mapping[str, Floats], rows: Ints, cutoff: float) -> Mask:
        """Rows x columns: the cells to blame in `rows`, which are those that score above `cutoff`."""
        cache = self.cache.within("responsible", cutoff)
        work = partial(_blame, model, columns, rows, cutoff)
        return self.runner.run(cache, "Finding the cells responsible", work, Blamed).cells

    @property
    def ascending(self) -> Floats:
        return self.cache.keep("ascending", lambda: np.sort(self.values))


def fit_and_score(step: Step, table: Table, runner: Runner) -> tuple[FittedModel, Scores]:
    cache = _cache_of(step, table).within("fit", step.method, _own_params(step), step.scale, step.seed)
    cache = cache.in_slot(digest(step.method, step.columns))  # trying setting after setting must not fill memory
    work = partial(_fit, step, numbers_of(step, table), table.draw_order.values if table.draw_order else None)
    scored = runner.run(cache, f"Fitting {step.detector.label}", work, Scored)
    assert scored.model is not None
    return scored.model, Scores(scored.scores, cache, runner)


def score(step: Step, model: FittedModel, model_key: str, table: Table, runner: Runner) -> Scores:
    cache = _cache_of(step, table).within("score", model_key)
    work = partial(_score, model, numbers_of(step, table))
    return Scores(runner.run(cache, f"Scoring with {step.detector.label}", work, Scored).scores, cache, runner)


def numbers_of(step: Step, table: Table) -> dict[str, Floats]:
    return {name: table[name].values for name in step.columns}


def _cache_of(step: Step, table: Table) -> CacheScope:
    return table.rows_cache.within([table[name].cache.key for name in step.columns])


def _fit(step: Step, columns: Mapping[str, Floats], draw_order: Floats | None, progress: Progress) -> Scored:
    model, order = step.detector, slice(None) if draw_order is None else np.argsort(draw_order)
    assert isinstance(model, Model)
    ordered = {name: values[order] for name, values in columns.items()}
    fitted, found = fit_model(model, ordered, _own_params(step), scale=step.scale, seed=step.seed, progress=progress)
    scores = np.empty_like(found)
    scores[order] = found
    return Scored(scores=scores, model=fitted)


def _own_params(step: Step) -> Params:
    return {parameter.name: step.params[parameter.name] for parameter in step.detector.parameters}


def _blame(model: FittedModel, columns: Mapping[str, Floats], rows: Ints, cutoff: float, progress: Progress) -> Blamed:
    cells = np.zeros((len(rows), len(columns)), dtype=bool)
    for start in range(0, len(rows), _BLAMED_AT_ONCE):
        progress(start / len(rows))
        batch = slice(start, start + _BLAMED_AT_ONCE)
        cells[batch] = responsible_cells(model, {name: values[rows[batch]] for name, values in columns.items()}, cutoff)
    return Blamed(cells=cells)


def _score(model: FittedModel, columns: Mapping[str, Floats], progress: Progress) -> Scored:
    return Scored(scores=model.score(columns, progress))
