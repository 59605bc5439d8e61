"""Chooses the few inputs that one column is learned from, so that a wide table costs about as much for each."""

import numpy as np

from ...base.lazy import lazy
from ...base.values import Floats, Ints
from .inputs import Power
from .training import Sample

MOST_FEATURES = 24
_USUAL_FEATURES = 12
_ROWS_PER_FEATURE = 6
_MOST_NARROW_LEVELS = 120
"""In all the categories but the widest, which alone costs nothing to solve for."""
_ROWS, _BINS = 3000, 8
_SURE = 4.0
"""A link counts if it lies this many standard deviations beyond chance."""


class Screen:
    def __init__(self, sample: Sample, usable: list[int]) -> None:
        self._sample, self._usable = sample, np.array(usable, dtype=int)
        self._sizes = np.array([own.size for own in sample.inputs])

    def inputs_for(self, index: int) -> list[int]:
        rows = self._sample.amounts(index)
        others = self._usable[self._usable != index]
        rows = rows[rows < max(_ROWS, rows[:200].max(initial=0) + 1)]
        others = others[np.isnan(self._sample.values[others][:, rows]).sum(axis=1) < 0.7 * len(rows)]
        if not len(others):
            return []
        steps = [self._forward(power, index, others[self._sizes[others] == 0]) for power in (0, 1)]
        linear = list(
            dict.fromkeys(
                at for pair in zip(*(s + [-1] * MOST_FEATURES for s in steps), strict=False) for at in pair if at >= 0
            )
        )
        target, scaled = self._clipped[0][index], self._clipped[0][steps[0]]
        left = target - np.linalg.lstsq(scaled.T, target)[0] @ scaled if steps[0] else target
        rows = rows[rows < _ROWS]
        links = np.max([self._links(others, rows, own[rows]) for own in (target, left, np.abs(left))], axis=0)
        ranked = others[np.argsort(-links, kind="stable")]
        sure = ranked[: np.count_nonzero(links > _SURE)]
        categories = sure[self._sizes[sure] > 0][:4].tolist()
        room = min(len(self._sample.amounts(index)) // _ROWS_PER_FEATURE, MOST_FEATURES)
        first = list(dict.fromkeys([*linear[:4], *categories, *linear[4:]]))[:room]
        weak = [at for at in ranked[len(sure) :].tolist() if self._sizes[at] <= _BINS]
        chosen: list[int] = []
        for at in dict.fromkeys([*first, *sure.tolist(), *weak] if first or len(sure) else []):
            levels = self._sizes[[*chosen, at]]
            if (
                len(chosen) < max(len(first), min(room, _USUAL_FEATURES))
                and levels.sum() - levels.max() <= _MOST_NARROW_LEVELS
            ):
                chosen.append(at)
        return sorted(chosen)

    def _forward(self, power: Power, index: int, among: Ints) -> list[int]:
        """Forward selection, which finds the parts of a sum although each alone says little."""
        moments, count = self._moments[power], self._clipped[power].shape[1]
        with_target, own, left = moments[index, among], moments[among, among], moments[index, index]
        chosen: list[int] = []
        basis = np.empty((0, len(among)))
        while len(among) and len(chosen) < MOST_FEATURES and left > 1e-6:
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

    def _links(self, others: Ints, rows: Ints, target: Floats) -> Floats:
        """How far beyond chance each input's bins or levels differ in `target`, whatever the shape of the link."""
        target = target - target.mean() if len(target) else target
        links = np.zeros(len(others))
        if (variance := target @ target / max(len(target), 1)) > 1e-12:
            for at, bins in enumerate(self._bins[others]):
                own = bins[rows]
                counts = np.bincount(own)
                between = np.sum(np.bincount(own, target) ** 2 / np.maximum(counts, 1)) / variance
                if freedom := np.count_nonzero(counts) - 1:  # Wilson and Hilferty's normal score of a chi-square
                    links[at] = (np.cbrt(between / freedom) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom))
        return links

    @lazy
    def _clipped(self) -> dict[Power, Floats]:
        """Standardised, without the far ends, and 0 where unknown."""

        def clipped(values: Floats) -> Floats:
            if not len(known := values[~np.isnan(values)]):
                return np.zeros(len(values))
            ends = np.quantile(known, [0.01, 0.99], method="nearest")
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

        return np.array([*map(bins, self._sample.values[:, :_ROWS], self._sizes)])
