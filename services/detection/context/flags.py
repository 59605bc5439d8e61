"""The cells that do not fit their rows, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...base.cache import CacheScope
from ...base.texts import TEXT, joined
from ...base.values import Floats, Ints, Mask, Rows
from ...base.wording import listing
from ..band_flags import BandFlags
from ..explanations import Advice, Driver, written
from ..flags import Detection
from ..settings import DetectorSettings
from .blame import INNOCENT
from .expectation import Expectation
from .grounds import grounds, leading_inputs
from .judging import Judged
from .model import ContextModel
from .predictor import Estimate
from .slips import KINDS


class ContextDetection(Detection):
    model: ContextModel

    def suits(self, step: DetectorSettings) -> bool:
        return tuple(own.column for own in self.model.inputs[: self.model.judged]) == step.columns

    @property
    def inputs(self) -> dict[str, tuple[str, ...]]:
        return {own.column: own.kinds for own in self.model.inputs[self.model.judged :]}


@dataclass(frozen=True, eq=False)
class ContextFlags(BandFlags):
    detection: ContextDetection
    judged: Judged
    cache: CacheScope

    def band(self, name: str, rows: Rows, threshold: float) -> tuple[Floats, Floats]:
        return self._expectation(name).band(self.values[name][rows], self._estimate(name, rows), threshold)

    def band_cache(self, name: str) -> CacheScope:
        return self.cache.within(name)

    def expected(self, name: str, rows: Rows) -> Floats:
        own, values = self._expectation(name), self.values[name][rows]
        return np.where(np.isin(values, own.spared), values, own.expected(self._estimate(name, rows)))

    def corrected(self, name: str, rows: Ints) -> Floats:
        partners, values = self._partners(name, rows), self.judged.original(self._place(name), rows)
        for other in np.unique(partners[partners >= 0]):
            values[partners == other] = self.detection.model.inputs[other].read(self.table)[rows[partners == other]]
        return values

    def severity(self, name: str, rows: Ints) -> Floats:
        """The score, and the more so the larger the deviation is for its column."""
        own, values = self._expectation(name), self.values[name][rows]
        with np.errstate(all="ignore"):
            size = np.log1p(np.abs(values - self.expected(name, rows)) / own.column.spread)
        return np.where(np.isinf(values), np.inf, own.scores(values, self._estimate(name, rows)) * (1 + size / 4))

    def where(self, name: str) -> str:
        return "far from what their rows suggest" if self._expectation(name).reach else "far from the rest"

    def grounds(self, name: str, rows: Ints) -> pa.Array | str:
        return grounds(self.detection.model, self.judged, self.table, self._place(name), rows)

    def expectations(self, name: str, rows: Ints) -> pa.Array:
        rivals = self.judged.rival(self._place(name), rows)
        names = pa.array([own.column for own in self.detection.model.inputs], TEXT)
        rival = names.take(pa.array(rivals, mask=(rivals < 0) | ~self.at(name, rows)))
        more = joined(". It may be ", self._slips(name, rows)), joined(". The error may as well be in ", rival)
        return joined(super().expectations(name, rows), *(part.fill_null("") for part in more))

    def cell_facts(self, name: str, rows: Ints) -> dict[str, list[str]]:
        return super().cell_facts(name, rows) | {"May be": self._slips(name, rows).fill_null("").to_pylist()}

    def explain(self, row: Ints, shown: str) -> tuple[str, list[Driver]]:
        why, drivers = super().explain(row, shown)
        model = self.detection.model
        unflagged = [
            at
            for at in range(len(model.expectations))
            if at >= model.judged or not self.at(self.step.columns[at], row)[0]
        ]
        if odd := [model.inputs[at].column for at in unflagged if self.judged.partner(at, row)[0] != INNOCENT]:
            why += f" The rest is judged without {listing(odd)}, which is not flagged here but may be wrong."
        return why, drivers

    def advice(self, name: str) -> Iterator[Advice]:
        own = self._expectation(name)
        if not (names := leading_inputs(self.detection.model, self._place(name))):
            yield Advice(f"No other column tells much about {name}, so it is judged alone, as by Auto.", minor=True)
            return
        common = listing(map(self.table[name].notation.exact, own.spared), last="or")
        spared = f" It is often {common}, which is never flagged." * bool(common)
        loose = " Most rows fit exactly but many do not, so only far larger misfits are flagged." * bool(own.exceptions)
        yield Advice(f"{name} is judged mostly by {listing(names)}.{spared}{loose}", minor=not loose)
        if not self.is_training and (lacking := [other for other in names if self._mostly_unknown(other)]):
            yield Advice(
                f"In most of these rows, {listing(lacking)} is blank or new, so {name} is judged more loosely."
            )

    def _mostly_unknown(self, name: str) -> bool:
        own = next(own for own in self.detection.model.inputs if own.column == name)
        return self.cache.keep(("unknown", name), lambda: 2 * np.isnan(own.read(self.table)).sum() > self.table.size)

    def _slips(self, name: str, rows: Ints) -> pa.Array:
        """As in "12.5, written with the wrong sign"; null where none is named, or the cell is not flagged."""
        swaps = [f"swapped with {own.column.column}" for own in self.detection.model.expectations]
        partners, kinds = self._partners(name, rows), self.judged.kind(self._place(name), rows)
        kinds = np.where(partners >= 0, len(KINDS) + partners, kinds)
        words = pa.array([*(kind.words for kind in KINDS), *swaps], TEXT).take(
            pa.array(kinds, mask=(kinds < 0) | ~self.at(name, rows))
        )
        return joined(written(self.corrected(name, rows), self.table[name].notation.exact), ", ", words)

    def _partners(self, name: str, rows: Ints) -> Ints:
        """A swap counts only if it is undone whole, so not where a checked partner goes unflagged."""
        partners = self.judged.partner(self._place(name), rows)
        for other in np.unique(partners[(partners >= 0) & (partners < len(self.step.columns))]):
            pairs: Mask = partners == other
            partners[pairs] = np.where(self.at(self.step.columns[other], rows[pairs]), other, INNOCENT)
        return partners

    def _place(self, name: str) -> int:
        return self.step.columns.index(name)

    def _expectation(self, name: str) -> Expectation:
        return self.detection.model.expectations[self._place(name)]

    def _estimate(self, name: str, rows: Rows) -> Estimate:
        at = self._place(name)
        return Estimate(self.judged.centres[at, rows].astype(float), self.judged.spreads[at, rows].astype(float))
