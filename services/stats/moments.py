"""Sums of powers over any stretch of sorted values, from sums that are taken once per block."""

from dataclasses import dataclass

import numpy as np

from ..base.values import Floats

_BLOCK = 2**15
"""Few enough values to stay in the processor's cache, and to sum afresh at the two ends of a stretch."""


def unit_for(low: Floats | float, high: Floats | float) -> Floats:
    """A power of two near the range. It scales exactly, and keeps cubes of huge or tiny values within floats."""
    return np.ldexp(1.0, np.maximum(np.frexp(np.divide(high, 2) - np.divide(low, 2))[1] - 1, -1000))


@dataclass(frozen=True, eq=False)
class BlockSums:
    """Each block's sums are about its own first value, so a huge value elsewhere costs them no precision."""

    values: Floats
    sizes: Floats
    units: Floats
    sums: Floats

    @classmethod
    def of(cls, ascending: Floats) -> "BlockSums":
        starts = np.arange(0, len(ascending), _BLOCK)
        stops = np.minimum(starts + _BLOCK, len(ascending))
        firsts, lasts = ascending[starts], ascending[stops - 1]
        units, sums = unit_for(firsts, lasts), np.zeros((len(starts), 3))
        for index in np.flatnonzero(firsts != lasts):
            offsets = ascending[starts[index] : stops[index]] * (1 / units[index])
            offsets -= firsts[index] / units[index]
            squares = offsets * offsets
            sums[index] = offsets.sum(), squares.sum(), np.einsum("i,i", squares, offsets)
        return cls(ascending, (stops - starts).astype(float), np.where(firsts == lasts, 0, units), sums)

    def between(self, low: float, high: float, centre: float, unit: float) -> Floats:
        """The sums of the first three powers of (value - centre) / unit, over the values from `low` to `high`."""
        start, stop = int(self.values.searchsorted(low)), int(self.values.searchsorted(high, "right"))
        first, last = -(-start // _BLOCK), len(self.sizes) if stop == len(self.values) else stop // _BLOCK
        if first >= last:
            return BlockSums.of(self.values[start:stop])._about(centre, unit)
        ends = self.values[start : first * _BLOCK], self.values[last * _BLOCK : stop]
        return sum(
            (BlockSums.of(end)._about(centre, unit) for end in ends if len(end)),
            self._about(centre, unit, slice(first, last)),
        )

    def _about(self, centre: float, unit: float, blocks: slice = slice(None)) -> Floats:
        size, ratio = self.sizes[blocks], self.units[blocks] / unit
        shift = self.values[::_BLOCK][blocks] / unit - centre / unit
        one, two, three = self.sums[blocks].T * [ratio, ratio**2, ratio**3]
        return np.array(
            [
                one + size * shift,
                two + 2 * shift * one + size * shift**2,
                three + 3 * shift * two + 3 * shift**2 * one + size * shift**3,
            ]
        ).sum(axis=1)
