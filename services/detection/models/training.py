"""The rows a model learns from, scaled a batch or a sample at a time, unless blanks have to be imputed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from ...base.lazy import lazy
from ...base.parallel import Progress
from ...base.parameters import Parameter, Params
from ...base.values import Floats, Ints
from .batches import in_batches, progress_span
from .blanks import impute
from .gaussian import Gaussian
from .scaling import Scaling

if TYPE_CHECKING:
    from .model import Scorer

CLEAN_LEVEL = 0.9975
_GAUSSIAN_ROWS = 4000

INPUTS = Parameter(
    "inputs",
    "Related columns",
    "Whitening raises the scores of rows that are odd only in combination. It applies to scaled columns only.",
    "whitened",
    "choice",
    choices={"whitened": "Whitened", "plain": "As they are"},
)


@dataclass(frozen=True)
class Training:
    names: Sequence[str]
    """Of the columns that take part."""
    columns: Sequence[Floats]
    usable: Ints | None
    """The rows to learn from; None when that is every row."""
    scaling: Scaling
    scaled: bool
    seed: int
    progress: Progress
    imputed: Floats | None = None
    """Their points, for a table with blanks."""

    @property
    def rows(self) -> int:
        return len(self.columns[0] if self.usable is None else self.usable)

    @property
    def width(self) -> int:
        return len(self.names)

    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def span(self, start: float, end: float) -> Progress:
        return progress_span(self.progress, start, end)

    def without_blanks(self) -> Self:
        """Every row stays: blanks are seldom random, so the complete rows cannot speak for the others."""
        imputed = impute(self._points(slice(None)), self.scaling.spreads, self.random(), self.span(0, 0))
        return replace(self, imputed=imputed)

    def sample(self, most: int) -> Floats:
        """The points of every row, or of `most` random rows, in table order."""
        if self.rows <= most:
            return self._points(slice(None))
        return self._points(np.sort(self.random().choice(self.rows, most, replace=False, shuffle=False)))

    def sampling_notes(self, sample: Floats) -> tuple[str, ...]:
        if sample.shape[1] == self.rows:
            return ()
        total = len(self.columns[0])
        return (f"Learned from a random {sample.shape[1]:,} of the {total:,} rows; every row is scored.",)

    @lazy
    def gaussian(self) -> Gaussian:
        return Gaussian.learn(self.sample(_GAUSSIAN_ROWS), self.scaling.spreads, self.span(0, 0))

    def whitener(self, params: Params) -> Floats | None:
        return self.gaussian.whitener() if self.scaled and params[INPUTS.name] == "whitened" else None

    def clean_points(self) -> Floats:
        """What the table would look like as a clean normal cloud of the same shape."""
        return self.gaussian.draw(_GAUSSIAN_ROWS, self.random())

    def clean_top(self, scorer: "Scorer") -> float:
        """The score that 1 row in 400 of that cloud exceeds."""
        points, scores = self.clean_points(), np.empty(_GAUSSIAN_ROWS)
        in_batches(lambda rows: scorer.score(points[:, rows].copy()), scores, self.width, scorer.cost, self.span(1, 1))
        return float(np.quantile(scores, CLEAN_LEVEL))

    def score(self, scorer: "Scorer", done: float) -> Floats:
        """Every row's score, as the last part of a fit of which the share `done` is behind."""
        self.progress(done)
        scores, progress = np.empty(self.rows), self.span(done, 1)
        return in_batches(lambda rows: scorer.score(self._points(rows)), scores, self.width, scorer.cost, progress)

    def _points(self, rows: slice | Ints) -> Floats:
        if self.imputed is not None:
            return np.ascontiguousarray(self.imputed[:, rows])
        return self.scaling.points(self.columns, rows if self.usable is None else self.usable[rows])
