"""The rows that a fitted model flags in a table, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.lazy import lazy
from ..base.texts import TEXT, joined, text
from ..base.values import Floats, Ints, Mask, Rows
from ..base.wording import listing, number, percent
from ..stats.sorted_values import SortedValues
from .explanations import Advice, Driver, Reasons, rounded
from .flags import MOST_DRIVERS, Detection, Flags
from .models.cutoff import tie_note
from .models.explain import contributions, responsible_cells
from .models.fitting import FittedModel
from .scoring import Scores
from .settings import DetectorSettings

_DIGITS = 4


class ModelDetection(Detection):
    model: FittedModel
    cutoff: float

    def suits(self, step: DetectorSettings) -> bool:
        return self.model.columns == step.columns


@dataclass(frozen=True, eq=False)
class ModelFlags(Flags):
    """Every filled cell of a flagged row counts as flagged."""

    detection: ModelDetection
    scored: Scores

    @property
    def scores(self) -> Floats:
        return self.scored.values

    def cells(self, rows: Rows) -> dict[str, Floats]:
        return {name: self.table[name].values[rows] for name in self.step.columns}

    def rows(self) -> Mask:
        return self._flagged.copy()

    def at(self, name: str, rows: Rows) -> Mask:
        return self._flagged[rows] & ~np.isnan(self.table[name].values[rows])

    def count(self, name: str) -> int:
        return int(np.count_nonzero(self.at(name, self._positions)))

    def blamed(self) -> Flags:
        return _BlamedCells(self.step, self.detection, self.table, self.scored, is_training=self.is_training)

    def to_blame(self, rows: Ints) -> Mask:
        return ~np.isnan(list(self.cells(rows).values()))

    def inliers(self, name: str) -> SortedValues:
        return self.table[name].ordered.without(self.table[name].values[self._positions])

    def where(self, name: str) -> str:
        return f"that score above {number(self.detection.cutoff)}"

    def reasons(self, name: str | None, rows: Ints) -> Reasons:
        scores = self.scores[rows]
        cutoff = rounded(np.array([self.detection.cutoff]), _DIGITS, lambda shown: shown < scores.min(initial=np.inf))
        shown, codes = np.unique(rounded(scores, _DIGITS, lambda shown: shown > cutoff), return_inverse=True)
        above = f", above the cut-off of {pa.array(cutoff).cast(TEXT)[0]}"
        texts = joined("The row scores ", pa.array(shown).cast(TEXT), above)
        return Reasons(codes, pc.if_else(np.isinf(shown), text("The row holds an infinite value"), texts))

    def in_detail(self, description: str) -> str:
        step, share = self.step, self.step.params["share"]
        stated = "the automatic cut-off" if step.params["threshold"] is None else "a stated cut-off"
        how = f"{number(self.detection.cutoff)} ({stated if share is None else f'the top {percent(share)}'})"
        inputs = f"on {'robustly scaled' if step.scale else 'unscaled'} columns with seed {step.seed}"
        return f"rows were flagged if their {description}, {inputs}, exceeded {how}"

    def advice(self, name: str) -> Iterator[Advice]:
        share = self.step.params["share"]
        tie = tie_note(self.scored.ascending, share) if share is not None and self.is_training else None
        yield from map(Advice, filter(None, [tie, *self.detection.model.notes]))

    def row_facts(self, rows: Ints) -> dict[str, list[str]]:
        votes = self.detection.model.agreement(self.cells(rows))
        return {"Methods agreeing": [f"{count} of {votes[1]}" for count in votes[0]]} if votes else {}

    def explain(self, row: Ints, shown: str) -> tuple[str, list[Driver]]:
        model, cutoff, score, cells = self.detection.model, self.detection.cutoff, self.scores[row][0], self.cells(row)
        own = list(zip(model.columns, np.concatenate(list(cells.values())), model.typical, strict=True))
        shares = contributions(model, cells)[0]
        largest = [(*own[i], shares[i]) for i in np.argsort(-shares, kind="stable")[:MOST_DRIVERS] if shares[i] >= 0.02]
        drivers = [Driver.of(self.table[n], v, (t.median, t.low, t.high), share) for n, v, t, share in largest]
        why = (
            f"It scores {number(score)}, {'above' if score > cutoff else 'not above'} the cut-off of {number(cutoff)}."
        )
        if score > cutoff and drivers:
            leading = listing([driver.name for driver in drivers if (driver.share or 0) >= 0.15] or [drivers[0].name])
            if not any(value < usual.low or value > usual.high for _, value, usual in own):
                why += " Each value is ordinary alone, but not in this combination."
            why += f" That is mostly down to {leading}."
        if votes := model.agreement(cells):
            weakly = ", but not strongly enough" * bool(votes[0][0] and score <= cutoff)
            why += f" {votes[0][0]} of {votes[1]} methods find it unusual{weakly}."
        return why, drivers

    @lazy
    def _flagged(self) -> Mask:
        return self.scores > self.detection.cutoff

    @lazy
    def _positions(self) -> Ints:
        return np.flatnonzero(self._flagged)


class _BlamedCells(ModelFlags):
    def at(self, name: str, rows: Rows) -> Mask:
        return self._responsible[name][rows]

    def to_blame(self, rows: Ints) -> Mask:
        return responsible_cells(self.detection.model, self.cells(rows), self.detection.cutoff).T

    @lazy
    def _responsible(self) -> dict[str, Mask]:
        cells, rows = np.zeros((len(self.step.columns), self.table.size), dtype=bool), self._positions
        if len(rows):
            cells[:, rows] = self.scored.responsible(self.detection.model, self.cells(rows), self.detection.cutoff).T
        return dict(zip(self.step.columns, cells, strict=True))
