"""Runs a model over a table of any size. Nothing here depends on the threshold, so moving it never refits."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from ...base.parallel import Progress, each
from ...base.values import Floats, Ints, StoredArray, Value, array_bytes
from .blame import INNOCENT, judge
from .model import ContextModel, folds_of
from .slips import weigh

_CELLS_AT_ONCE, _LEAST_ROWS = 400_000, 2000


class Judged(Value):
    centres: StoredArray
    """Judged columns x rows."""
    spreads: StoredArray
    blamed: StoredArray
    """The cells taken for wrong, ascending, each as its column times the number of rows, plus its row."""
    partners: StoredArray
    """For each of those, the column that it is swapped with, or a negative number."""
    rivals: StoredArray
    slipped: StoredArray
    """The cells that a slip explains, in the same form."""
    kinds: StoredArray
    originals: StoredArray

    @property
    def nbytes(self) -> int:
        return array_bytes(self)

    def partner(self, column: int, rows: Ints) -> Ints:
        """As `Verdicts.blame`."""
        return self._of(self.blamed, self.partners, column, rows, INNOCENT)

    def rival(self, column: int, rows: Ints) -> Ints:
        """As `Verdicts.rivals`."""
        return self._of(self.blamed, self.rivals, column, rows, -1)

    def kind(self, column: int, rows: Ints) -> Ints:
        """Of each cell's slip, or -1."""
        return self._of(self.slipped, self.kinds, column, rows, -1)

    def original(self, column: int, rows: Ints) -> Floats:
        """The value before each cell's slip, or NaN."""
        return self._of(self.slipped, self.originals, column, rows, np.nan)

    def _of(self, cells: Ints, field: np.ndarray, column: int, rows: Ints, otherwise: float) -> np.ndarray:
        """The entry of `field` for each cell that is among `cells`."""
        if not len(cells):
            return np.full(len(rows), otherwise)
        wanted = column * self.centres.shape[1] + rows.astype(np.int64)
        places = cells.searchsorted(wanted).clip(max=len(cells) - 1)
        return np.where(cells[places] == wanted, field[places], otherwise)


def judge_table(model: ContextModel, columns: Sequence[Floats], progress: Progress) -> Judged:
    """`columns` follow `model.inputs`."""
    size, step, done = len(columns[0]), max(_CELLS_AT_ONCE // len(columns), _LEAST_ROWS), count()
    centres, spreads = np.empty((2, model.judged, size), np.float32)
    blames: list[tuple[Ints, Ints, Ints]] = [(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.int32))]
    slips: list[tuple[Ints, Ints, Floats]] = [(*blames[0][:2], np.empty(0))]

    def block(start: int) -> None:
        progress(next(done) * step / size)
        values = np.array(
            [own.known(cells[start : start + step]) for own, cells in zip(model.inputs, columns, strict=True)]
        )
        folds = folds_of(values, model.silent, model.folds)
        for fold in np.unique(folds).tolist():
            rows = np.flatnonzero(folds == fold)
            own, rows = values.take(rows, axis=1), rows + start
            estimates, blame, rivals = judge(model, own, fold)
            blamed, cells = np.nonzero(blame != INNOCENT)
            blames.append((blamed * size + rows[cells], blame[blamed, cells], rivals[blamed, cells]))
            for at, expectation in enumerate(model.expectations[: model.judged]):
                spread, named = weigh(expectation, own[at], estimates.of(at))
                centres[at, rows], spreads[at, rows] = estimates.centre[at].clip(-1e30, 1e30), spread.clip(1e-30, 1e30)
                slips.append((at * size + rows[named.cells], named.kinds, named.originals))

    each(block, range(0, size, step))
    (blamed, partners, rivals), (slipped, kinds, originals) = _by_cell(blames), _by_cell(slips)
    return Judged(
        centres=centres,
        spreads=spreads,
        blamed=blamed,
        partners=partners,
        rivals=rivals,
        slipped=slipped,
        kinds=kinds,
        originals=originals,
    )


def _by_cell(parts: Sequence[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    fields = [np.concatenate(field) for field in zip(*parts, strict=True)]
    order = np.argsort(fields[0])
    return [field[order] for field in fields]
