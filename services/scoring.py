"""A model step's fit and scores. Neither depends on the cut-off, so moving it never refits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from .cache import Shelf
from .detection.models.fitting import FittedModel, fit_model
from .detection.models.model import Model
from .detection.registry import method_named
from .parallel import Progress
from .parameters import Params
from .recipe import Step
from .runner import Runner
from .table import Table
from .values import Floats, StoredArray, Value, array_bytes


class Scored(Value):
    scores: StoredArray
    model: FittedModel | None = None

    @property
    def nbytes(self) -> int:
        return array_bytes(self)


@dataclass(frozen=True, eq=False)
class Scores:
    values: Floats
    shelf: Shelf

    @property
    def ascending(self) -> Floats:
        return self.shelf.keep("ascending", lambda: np.sort(self.values))


def fit_and_score(step: Step, table: Table, runner: Runner) -> tuple[FittedModel, Scores]:
    params = {parameter.name: step.params[parameter.name] for parameter in step.detector.parameters}
    shelf = _shelf(step, table).within("fit", step.method, params, step.scale, step.seed)
    work = partial(_fit, step.method, numbers_of(step, table), params, step.scale, step.seed)
    scored = runner.run(shelf, f"Fitting {step.detector.label}", work, Scored)
    assert scored.model is not None
    return scored.model, Scores(scored.scores, shelf)


def score(step: Step, model: FittedModel, model_key: str, table: Table, runner: Runner) -> Scores:
    shelf = _shelf(step, table).within("score", model_key)
    work = partial(_score, model, numbers_of(step, table))
    return Scores(runner.run(shelf, f"Scoring with {step.detector.label}", work, Scored).scores, shelf)


def numbers_of(step: Step, table: Table) -> dict[str, Floats]:
    return {name: table[name].values for name in step.columns}


def _shelf(step: Step, table: Table) -> Shelf:
    return table.rows_shelf.within([table[name].shelf.key for name in step.columns])


def _fit(
    name: str, columns: Mapping[str, Floats], params: Params, scale: bool, seed: int, progress: Progress
) -> Scored:
    model = method_named(name)
    assert isinstance(model, Model)
    fitted, scores = fit_model(model, columns, params, scale=scale, seed=seed, progress=progress)
    return Scored(scores=scores, model=fitted)


def _score(model: FittedModel, columns: Mapping[str, Floats], progress: Progress) -> Scored:
    return Scored(scores=model.score(columns, progress))
