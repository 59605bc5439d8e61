"""Chooses the few inputs that one column is learned from, so that a wide table costs about as much for each."""

from itertools import zip_longest

import numpy as np

from ...base.lazy import lazy
from ...base.values import Floats, Ints, Mask
from .inputs import Power
from .training import Sample

_MOST_FEATURES = 24
_USUAL_FEATURES = 12
_ROWS_PER_FEATURE = 6
_MOST_NARROW_LEVELS = 120
"""In all the categories but the widest, which alone costs nothing to solve for."""
_ROWS, _BINS = 3000, 8
_LEAST_KNOWN = 0.3
"""The share of a column's rows in which an input must have a value."""
_SURE = 4.0
"""A link counts if it lies this many standard deviations beyond chance."""


class Screen:
    def __init__(self, sample: Sample, usable: list[int]) -> None:
        self._sample, self._usable = sample, np.array(usable, dtype=int)
        self._sizes = np.array([own.size for own in sample.inputs])

    def inputs_for(self, index: int) -> list[int]:
        """First those that a linear model needs, and the telling categories; then others, while there is room."""
        amounts = self._sample.amounts(index)
        rows, others = amounts[amounts < _ROWS], self._usable[self._usable != index]
        others = others[self._known[:, rows].sum(axis=1)[others] > _LEAST_KNOWN * len(rows)]
        in_logs, plain = (self._forward(power, index, others[self._sizes[others] == 0]) for power in (0, 1))
        linear = [at for pair in zip_longest(in_logs, plain) for at in pair if at is not None]
        strengths = self._links(index, in_logs, rows)[others]
        ranked = others[np.argsort(-strengths, kind="stable")]
        sure, weak = np.split(ranked, [np.count_nonzero(strengths > _SURE)])
        if not linear and not len(sure):
            return []
        room = min(len(amounts) // _ROWS_PER_FEATURE, _MOST_FEATURES)
        first = list(dict.fromkeys([*linear[:4], *sure[self._sizes[sure] > 0][:4].tolist(), *linear[4:]]))[:room]
        chosen: list[int] = []
        for at in dict.fromkeys([*first, *sure.tolist(), *weak[self._sizes[weak] <= _BINS].tolist()]):
            if len(chosen) >= max(len(first), min(room, _USUAL_FEATURES)):
                break
            levels = self._sizes[[*chosen, at]]
            chosen += [at] * bool(levels.sum() - levels.max() <= _MOST_NARROW_LEVELS)
        return sorted(chosen)

    def _forward(self, power: Power, index: int, among: Ints) -> list[int]:
        """Forward selection, which finds the parts of a sum although each alone says little."""
        moments, count = self._moments[power], self._clipped[power].shape[1]
        with_target, own, left = moments[index, among], moments[among, among], moments[index, index]
        chosen: list[int] = []
        basis = np.empty((0, len(among)))
        while len(among) and len(chosen) < _MOST_FEATURES and left > 1e-6:
            gains = np.where(own > 1e-6, with_target**2 / np.maximum(own, 1e-6), 0)
            best = int(gains.argmax())
            if (
                gains[best] * (count - len(chosen)) < (6 + 2 * np.log(len(among))) * (left - gains[best])
                or gains[best] < 0.01 * left
            ):
                break
            direction = (moments[among[best], among] - basis[:, best] @ basis) / np.sqrt(own[best])
            with_target = with_target - direction * with_target[best] / np.sqrt(own[best])
            own, left, basis = own - direction**2, left - gains[best], np.vstack([basis, direction])
            chosen.append(int(among[best]))
        return chosen

    def _links(self, index: int, linear: list[int], rows: Ints) -> Floats:
        """How sure each input's link is with the column, with what `linear` leaves of it, or with the size of that."""
        from .kernels import links

        clipped, moments = self._clipped[0], self._moments[0]
        left = clipped[index] - np.linalg.solve(moments[linear][:, linear], moments[linear, index]) @ clipped[linear]
        targets = np.column_stack([clipped[index], left, np.abs(left)])[rows]
        targets -= targets.sum(axis=0) / max(len(rows), 1)
        return links(self._bins, rows, targets / np.sqrt((targets**2).sum(axis=0) / max(len(rows), 1) + 1e-12))

    @lazy
    def _known(self) -> Mask:
        return ~np.isnan(self._sample.values[:, :_ROWS])

    @lazy
    def _clipped(self) -> dict[Power, Floats]:
        """Standardised, without the far ends, and 0 where unknown."""

        def clipped(values: Floats) -> Floats:
            if not len(known := values[~np.isnan(values)]):
                return np.zeros(len(values))
            least, low, high, most = np.quantile(known, [0.01, 0.2, 0.8, 0.99], method="nearest")
            room = 2 * (high - low) or np.inf
            ends = max(least, low - room), min(most, high + room)
            known = known.clip(*ends)
            return np.nan_to_num((values.clip(*ends) - known.mean()) / (known.std() or np.inf))

        return {power: np.array([*map(clipped, scaled[:, :_ROWS])]) for power, scaled in self._sample.scaled.items()}

    @lazy
    def _moments(self) -> dict[Power, Floats]:
        return {power: own @ own.T / own.shape[1] for power, own in self._clipped.items()}

    @lazy
    def _bins(self) -> Ints:
        def bins(values: Floats, size: int) -> Ints:
            if size:
                return np.nan_to_num(values, nan=size).astype(np.intp)
            return np.sort(values).searchsorted(values) * _BINS // len(values)

        return np.array([*map(bins, self._sample.values[:, :_ROWS], self._sizes)], dtype=np.int16)
