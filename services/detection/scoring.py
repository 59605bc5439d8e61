"""A model step's fit and scores. Neither depends on the cut-off, so moving it never refits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..base.cache import CacheScope, digest
from ..base.parallel import Progress
from ..base.parameters import Params
from ..base.runner import Runner
from ..base.values import Floats, Mask, StoredArray, Value, array_bytes
from ..tables.table import Table
from .models.explain import responsible_cells
from .models.fitting import FittedModel, fit_model
from .models.model import Model
from .settings import DetectorSettings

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

    def responsible(self, model: FittedModel, flagged: Mapping[str, Floats], cutoff: float) -> Mask:
        """Rows x columns: the cells to blame in the rows that score above `cutoff`."""
        cache, work = self.cache.within("responsible", cutoff), partial(_blame, model, flagged, cutoff)
        return self.runner.run(cache, "Finding the cells responsible", work, Blamed).cells

    @property
    def ascending(self) -> Floats:
        return self.cache.keep("ascending", lambda: np.sort(self.values))

    @property
    def finite(self) -> Floats:
        ascending = self.ascending
        return ascending[ascending.searchsorted(-np.inf, "right") : ascending.searchsorted(np.inf)]


def fit_and_score(model: Model, step: DetectorSettings, table: Table, runner: Runner) -> tuple[FittedModel, Scores]:
    params = {parameter.name: step.params[parameter.name] for parameter in model.parameters}
    columns, cache = _inputs(step.columns, table)
    cache = cache.within("fit", step.method, params, step.scale, step.seed)
    cache = cache.in_slot(digest(step.method, step.columns))  # trying setting after setting must not fill memory
    work = partial(_fit, model, step, params, columns, table.draw_order.values if table.draw_order else None)
    scored = runner.run(cache, f"Fitting {model.label}", work, Scored)
    assert scored.model is not None
    return scored.model, Scores(scored.scores, cache, runner)


def score(label: str, model: FittedModel, table: Table, runner: Runner) -> Scores:
    columns, cache = _inputs(model.columns, table)
    cache, work = cache.within("score", model.digest), partial(_score, model, columns)
    return Scores(runner.run(cache, f"Scoring with {label}", work, Scored).scores, cache, runner)


def _inputs(names: tuple[str, ...], table: Table) -> tuple[dict[str, Floats], CacheScope]:
    return {name: table[name].values for name in names}, table.rows_cache.within([table[n].cache.key for n in names])


def _fit(
    model: Model,
    step: DetectorSettings,
    params: Params,
    columns: Mapping[str, Floats],
    draw_order: Floats | None,
    progress: Progress,
) -> Scored:
    order = slice(None) if draw_order is None else np.argsort(draw_order)
    ordered = {name: values[order] for name, values in columns.items()}
    fitted, found = fit_model(model, ordered, params, scale=step.scale, seed=step.seed, progress=progress)
    scores = np.empty_like(found)
    scores[order] = found
    return Scored(scores=scores, model=fitted)


def _blame(model: FittedModel, flagged: Mapping[str, Floats], cutoff: float, progress: Progress) -> Blamed:
    count, parts = len(flagged[model.columns[0]]), []
    for start in range(0, count, _BLAMED_AT_ONCE):
        progress(start / count)
        batch = {name: values[start : start + _BLAMED_AT_ONCE] for name, values in flagged.items()}
        parts.append(responsible_cells(model, batch, cutoff))
    return Blamed(cells=np.concatenate(parts))


def _score(model: FittedModel, columns: Mapping[str, Floats], progress: Progress) -> Scored:
    return Scored(scores=model.score(columns, progress))
