"""A model step's fit and scores. Neither depends on the cut-off, so moving it never refits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..base.cache import Shelf, digest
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
    shelf: Shelf
    runner: Runner

    def responsible(self, model: FittedModel, columns: Mapping[str, Floats], rows: Ints, cutoff: float) -> Mask:
        """Rows x columns: the cells to blame in `rows`, which are those that score above `cutoff`."""
        shelf = self.shelf.within("responsible", cutoff)
        work = partial(_blame, model, columns, rows, cutoff)
        return self.runner.run(shelf, "Finding the cells responsible", work, Blamed).cells

    @property
    def ascending(self) -> Floats:
        return self.shelf.keep("ascending", lambda: np.sort(self.values))


def fit_and_score(step: Step, table: Table, runner: Runner) -> tuple[FittedModel, Scores]:
    shelf = _shelf(step, table).within("fit", step.method, _own_params(step), step.scale, step.seed)
    shelf = shelf.in_slot(digest(step.method, step.columns))  # trying setting after setting must not fill memory
    work = partial(_fit, step, numbers_of(step, table), table.turns.values if table.turns else None)
    scored = runner.run(shelf, f"Fitting {step.detector.label}", work, Scored)
    assert scored.model is not None
    return scored.model, Scores(scored.scores, shelf, runner)


def score(step: Step, model: FittedModel, model_key: str, table: Table, runner: Runner) -> Scores:
    shelf = _shelf(step, table).within("score", model_key)
    work = partial(_score, model, numbers_of(step, table))
    return Scores(runner.run(shelf, f"Scoring with {step.detector.label}", work, Scored).scores, shelf, runner)


def numbers_of(step: Step, table: Table) -> dict[str, Floats]:
    return {name: table[name].values for name in step.columns}


def _shelf(step: Step, table: Table) -> Shelf:
    return table.rows_shelf.within([table[name].shelf.key for name in step.columns])


def _fit(step: Step, columns: Mapping[str, Floats], turns: Floats | None, progress: Progress) -> Scored:
    model, order = step.detector, slice(None) if turns is None else np.argsort(turns)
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
