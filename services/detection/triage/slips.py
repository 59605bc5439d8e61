"""Finds values that would be ordinary if divided by 100 or 1,000."""

from dataclasses import dataclass

import numpy as np

from ...base.values import Floats, Ints
from ..rules.ranks import count_of, spaced

_FACTORS = (100, 1000)
_UNEXPLAINED = -1


@dataclass(frozen=True)
class Slip:
    """Values that were probably entered in a unit `factor` times too small, such as pence for pounds."""

    factor: int
    count: int
    example: float
    """One of them, as it stands in the column."""


def slips_among(apart: Floats, usual: Floats, codes: list[float]) -> tuple[Slip, ...]:
    """`apart` holds the values that stand apart on the side away from zero. Both arrays are ascending."""
    read = spaced(apart)
    read = read[~np.isin(read, codes)]
    if not len(read):
        return ()
    # Dividing makes no value zero and changes no sign, so only the usual values on the same side of zero count.
    usual = usual[usual.searchsorted(0, "right") :] if read[0] > 0 else usual[: usual.searchsorted(0)]
    if not len(usual) or not _can_tell(read, usual):
        return ()
    factors = _factors(read, usual)
    if np.mean(factors == _UNEXPLAINED) > 0.5:
        return ()
    slips = []
    for factor in _FACTORS:
        explained = read[factors == factor]
        # A stray or two beside many slips of one factor are no evidence of another.
        if len(explained) > 0.1 * len(read):
            low, high = explained[0], explained[-1]
            count = count_of(apart, low, high) - sum(count_of(apart, code) for code in codes if low <= code <= high)
            slips.append(Slip(factor, count, float(explained[len(explained) // 2])))
    return tuple(slips)


def _can_tell(apart: Floats, usual: Floats) -> bool:
    """Not if the usual values span a whole factor themselves, or if those apart are only a few times larger."""
    small, middle, large = np.sort(np.abs(usual[np.array([1, 5, 9]) * len(usual) // 10]))
    return bool(large < min(_FACTORS) * small and abs(apart[len(apart) // 2]) > 15 * middle)


def _factors(apart: Floats, usual: Floats) -> Ints:
    """The factor that explains each value. Where both would, it is the one that suits the values as a whole."""
    # A short column shows only part of the range that would be ordinary.
    slack = 1 + 2 / len(usual) + 1e-9
    least, most = np.sort(np.abs(usual[[len(usual) // 1000, -1 - len(usual) // 1000]]))
    divided = np.abs(apart) / np.array(_FACTORS)[:, None]
    fits = (divided >= least / slack) & (divided <= most * slack)
    misfit = np.median(np.abs(np.log(divided / abs(usual[len(usual) // 2]))), axis=1)
    order = np.lexsort((misfit, fits.mean(axis=1) < 0.8))
    return np.select(list(fits[order]), [_FACTORS[at] for at in order], _UNEXPLAINED)
