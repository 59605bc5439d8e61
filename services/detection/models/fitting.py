"""Fits any model. Blanks, infinities, constant columns, tiny tables and units are dealt with here, once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from pydantic import FiniteFloat, SerializeAsAny, ValidationInfo, field_validator, model_validator

from ...base.errors import InputError
from ...base.parallel import Progress, each, no_progress
from ...base.parameters import Params
from ...base.values import Floats, Ints, Mask, StoredArray, Value
from ...base.wording import listing
from . import MODELS
from .batches import in_batches, progress_span
from .blanks import MOST_DONORS, lowest
from .cutoff import wild_limits
from .ensemble import MEMBERS, EnsembleScorer
from .gaussian import Gaussian
from .model import Model, Scorer
from .scaling import ColumnSummary, Scaling, Typical, summarise
from .stored import require, require_array
from .training import Training

MOST_COLUMNS = 500
_FEWEST_ROWS = 3
_FEW_ROWS = 20
_LIMIT_ROWS = 5000
_WILD = 6
"""In robust SDs. Under a nearer limit, ordinary values come most of the way to it."""
_NEARLY_WILD = 0.65


class FittedModel(Value):
    model: str
    columns: tuple[str, ...]
    typical: tuple[Typical, ...]
    """In the order of `columns`."""
    automatic: FiniteFloat
    """The automatic cut-off: a row is flagged when its score is above it."""
    notes: tuple[str, ...]
    scaling: Scaling
    scorer: SerializeAsAny[Scorer] | None = None
    """None when there was nothing to learn from; every row then scores 0."""
    bulk: Gaussian | None = None
    donors: StoredArray | None = None
    """Rows x columns, whose values are tried in blanks. In a fit without any, a blank counts as the median."""
    limits: StoredArray | None = None
    """Columns x 2: the robust SDs below and above its median beyond which a cell is wild. 6 in a fit without any."""

    @field_validator("scorer", mode="before")
    @classmethod
    def _read_scorer(cls, stored: Any, info: ValidationInfo) -> Any:
        kinds = {model.name: model.scorer for model in MODELS}
        require(info.data.get("model") in kinds, "it names no known model")
        return None if stored is None else kinds[info.data["model"]].model_validate(stored)

    @model_validator(mode="after")
    def _check(self) -> Self:
        axes = self.scaling.axes
        require(0 < len(self.columns) == len(self.typical) <= MOST_COLUMNS, "its columns do not add up")
        taking_part = {axis.column for axis in axes}
        require(len(taking_part & set(range(len(self.columns)))) == len(axes), "it scales columns it does not have")
        if self.scorer is not None:
            require(axes and self.bulk, "a part is missing")
            self.scorer.check(len(axes))
        if self.bulk is not None:
            self.bulk.check(len(axes))
        if self.donors is not None:
            require_array("donors", self.donors, np.float64, range(1, MOST_DONORS + 1), len(axes))
        if self.limits is not None:
            require_array("limits", self.limits, np.float64, len(axes), 2)
            require(self.limits.min() > 0, "a limit is too narrow")
        return self

    def score(self, columns: Mapping[str, Floats], progress: Progress = no_progress) -> Floats:
        """Higher is stranger: +inf for a row that holds an infinity, -inf for one that is blank in every column."""
        values = self.select(columns)
        scores = np.zeros(len(values[0]))
        if self.scorer is not None:
            self._fill(scores, self.scorer.score, self.scorer.cost, values, progress)
        return _mark(scores, *_unusable(values))

    def score_points(self, points: Floats) -> Floats:
        """The scores of scaled rows, each judged by the cells that it has."""
        assert self.scorer is not None
        return np.asarray(self._lowest(self.scorer.score, points))

    def wild(self, points: Floats) -> Mask:
        """The cells of scaled rows that lie beyond their column's limits, and those nearly as far out beside them."""
        below, above = (_WILD, _WILD) if self.limits is None else self.limits.T[:, :, None]
        standard = self.scaling.standard(points)
        distances, limits = np.abs(standard), np.where(standard < 0, below, above)
        wild = distances > limits
        return np.asarray(wild | wild.any(axis=0) & (distances > _NEARLY_WILD * np.maximum(limits, _WILD)))

    def agreement(self, columns: Mapping[str, Floats]) -> tuple[Ints, int] | None:
        """For an ensemble, how many of its members find each row unusual, and how many members it has."""
        if not isinstance(self.scorer, EnsembleScorer):
            return None
        values = self.select(columns)
        votes = np.zeros(len(values[0]), np.int8)
        self._fill(votes, self.scorer.votes, self.scorer.cost, values, no_progress)
        infinite, blank = _unusable(values)
        votes[infinite], votes[blank] = len(MEMBERS), 0
        return votes, len(MEMBERS)

    def select(self, columns: Mapping[str, Floats]) -> list[Floats]:
        """The model's own columns, in its order."""
        for name in self.columns:
            if name not in columns:
                raise InputError(f"The model was fitted on a column {name!r}, which this table does not have.")
        return [columns[name] for name in self.columns]

    def _fill(
        self, out: Any, measure: Callable[[Floats], Any], cost: int, values: Sequence[Floats], progress: Progress
    ) -> None:
        if self.donors is None:
            medians = {axis.column: axis.stand_in for axis in self.scaling.axes}
            values = [np.where(np.isnan(column), medians.get(at, 0), column) for at, column in enumerate(values)]

        def measured(rows: slice) -> Any:
            return self._lowest(measure, self.scaling.points(values, rows))

        in_batches(measured, out, len(self.scaling.axes), cost, progress)

    def _lowest(self, measure: Callable[[Floats], Any], points: Floats) -> Any:
        assert self.bulk is not None
        return lowest(measure, points, self.bulk, self.bulk.quartiles if self.donors is None else self.donors)


def fit_model(
    model: Model,
    columns: Mapping[str, Floats],
    params: Params,
    *,
    scale: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> tuple[FittedModel, Floats]:
    """The fit, and the score of each row it was given."""
    if not 0 < len(columns) <= MOST_COLUMNS:
        raise InputError(f"{model.label} takes 1 to {MOST_COLUMNS} number columns, not {len(columns):,}.")
    names, values = tuple(columns), list(columns.values())
    infinite, blank = _unusable(values)
    usable = np.flatnonzero(~(infinite | blank)) if infinite.any() or blank.any() else None

    def describe(column: Floats) -> ColumnSummary:
        progress(0)
        return summarise(column if usable is None else column[usable])

    summaries = each(describe, values, worthwhile=len(blank) > 20_000)
    scale = scale or model.unit_free
    scaling = Scaling.learn(summaries, scale=scale)
    varying = [names[axis.column] for axis in scaling.axes]
    incomplete = np.zeros(len(blank), bool)
    for axis in scaling.axes:
        incomplete |= np.isnan(values[axis.column])
    incomplete &= ~(infinite | blank)
    done = 0.99 - 0.5 * incomplete.sum() / max(len(blank), 1)
    training = Training(varying, values, usable, scaling, scale, seed % 2**32, progress_span(progress, 0.02, done))
    fitted = FittedModel(
        model=model.name,
        columns=names,
        typical=tuple(column.typical for column in summaries),
        automatic=0.0,
        notes=tuple(_table_notes(names, training, incomplete)),
        scaling=scaling,
    )
    scores = np.zeros(len(blank))
    if varying and training.rows >= _FEWEST_ROWS:
        zeros = scaling.standard(scaling.points([np.zeros(1)] * len(values), slice(None)))[:, 0]
        limits = np.array(list(map(wild_limits, scaling.standard(training.sample(_LIMIT_ROWS)), zeros)))
        training = training.without_blanks() if incomplete.any() else training
        gaussian, fit = training.gaussian, model.fit(training, params)
        donors = fit.gaussian.centre[None] if fit.gaussian else training.sample(MOST_DONORS).T.copy()
        learned = {"scorer": fit.scorer, "bulk": fit.gaussian or gaussian, "donors": donors, "limits": limits}
        fitted = FittedModel(**dict(fitted) | learned | {"automatic": fit.automatic, "notes": fitted.notes + fit.notes})
        scores[slice(None) if training.usable is None else training.usable] = fit.scores
        rest = {name: column[incomplete] for name, column in columns.items()}
        scores[incomplete] = fitted.score(rest, progress_span(progress, done, 0.99))
    progress(1)
    return fitted, _mark(scores, infinite, blank)


def _unusable(columns: Sequence[Floats]) -> tuple[Mask, Mask]:
    """The rows that hold an infinity, and those that are blank in every column."""
    infinite, blank = np.zeros(len(columns[0]), bool), np.ones(len(columns[0]), bool)
    for column in columns:
        infinite |= np.isinf(column)
        if blank.any():
            blank &= np.isnan(column)
    return infinite, blank


def _mark(scores: Floats, infinite: Mask, blank: Mask) -> Floats:
    scores[infinite] = np.inf
    scores[blank] = -np.inf
    return scores


def _table_notes(names: Sequence[str], training: Training, incomplete: Mask) -> list[str]:
    if training.rows < _FEWEST_ROWS:
        return [f"A model needs at least {_FEWEST_ROWS} rows to compare and has {training.rows}, so none stands out."]
    if not training.names:
        return ["Every column is constant or blank, so no row stands out."]
    notes = []
    if idle := [name for name in names if name not in training.names]:
        notes.append(f"Left out for being constant or blank: {listing(idle, 5)}.")
    if incomplete.any():
        notes.append("A row with a blank is judged by its other cells.")
    if training.rows < _FEW_ROWS:
        notes.append(f"With only {training.rows} rows to compare, the scores are rough.")
    return notes
