"""Chooses the scale of each series."""

from collections.abc import Callable

import numpy as np

from ...base.values import Floats, Mask
from .power import EXPONENTS, Power
from .runs import Runs

_RARE = 0.02


def amounts(runs: Runs, values: Floats) -> tuple[Mask, Floats]:
    """Which series cannot be negative, and what to add to each so that a zero has a logarithm."""
    ordered = runs.sorted(values)
    least, low, median = map(ordered.quantile, (0, _RARE, 0.5))
    # A stray negative value far below all the rest is an error. One just below them is a cold day.
    positive = (least >= 0) | (low > median - low)
    above_zero = ordered.between(np.nextafter(0, 1), np.inf)
    shift = np.where(low > 0, low / 20, above_zero.quantile(0.05) / 2)
    return positive & (shift > 0), np.where(shift > 0, shift, 1.0)


def best_exponent(runs: Runs, values: Floats, shift: Floats, fitted: Callable[[Floats], Floats]) -> Floats:
    """For each series, by the likelihood of its errors, with the few largest cut down."""

    def cost(exponent: float) -> Floats:
        power = Power(np.full(len(values), exponent), shift)
        scaled = power.of(values)
        errors = np.abs(scaled - fitted(scaled))
        usual = np.sqrt(runs.average(np.minimum(errors, runs.each(runs.sorted(errors).quantile(0.93))) ** 2))
        # Amounts tend to vary by their own size, which decides where the values cannot.
        return np.log(usual) + runs.average(np.log(power.stretch(values))) + exponent / runs.sizes

    zeros = runs.count(values <= 0) > _RARE * runs.sizes  # ties at zero have no density to compare
    return np.where(zeros, 0.5, np.take(EXPONENTS, np.argmin([cost(exponent) for exponent in EXPONENTS], axis=0)))
