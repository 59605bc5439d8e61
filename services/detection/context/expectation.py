"""One column's part of the model: the band of each cell, and how surprising any value would be there."""

from typing import Any, Self

import numpy as np
from pydantic import Field, FiniteFloat

from ...base.values import Floats, Ints, Value
from ...stats.precision import tidied
from ..rules.shape import DEFAULT_THRESHOLD
from .inputs import Input
from .predictor import Estimate, Predictor
from .reach import Reach

_SHARE_OF_VALUE, _SHARE_OF_SPREAD, _STEPS = 0.2, 0.05, 1.5
"""At the default threshold a deviation matters from this share of the expected value, or else from the column's whole
spread if that is less, as in years. Near zero it must still pass this share of the spread, and this many steps."""
_SHARE_IF_EXACT = 0.05
"""In place of the first, for an equality."""
_PAST_AUTO, _PAST_SEEN = 1.75, 1.3
"""Knowing a row never makes its band wider than Auto's at this many times the threshold, unless sound values were seen
out there: then it may go this many times as far as they."""
_NEGATIVE = 6.0
"""The least score of a negative value, in a column that has no others."""
_SOFT_FROM, _SOFT_SLOPE = 4.0, 6.0


class Expectation(Value):
    column: Input
    alone: Reach
    """Of the column's values, whatever their rows."""
    predictor: Predictor = Predictor()
    reach: Reach | None = None
    """Of its residuals, if it has a predictor."""
    parts: float | None = Field(default=None, gt=0, le=1e6)
    """Into how many its unit is counted, such as 100 for cents."""
    exceptions: FiniteFloat = 0
    """How far, on the predictor's scale, the honest exceptions to a usual equality go."""
    habit: int | None = None
    """A slip that was made again and again in the training rows, as an index into `slips.KINDS`."""
    signed: bool = True
    """Whether ordinary values can be negative."""

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def spared(self) -> tuple[float, ...]:
        """The point masses that are never flagged."""
        return () if self.predictor.with_masses else self.column.masses

    def expected(self, estimate: Estimate) -> Floats:
        centre = self._centre(estimate)
        return self.holdable(centre % self.column.period if self.column.period else centre)

    @np.errstate(all="ignore")
    def holdable(self, values: Floats) -> Floats:
        """Rounded to what the column could hold."""
        return tidied(values) if self.parts is None else np.rint(values * self.parts) / self.parts + 0.0

    @np.errstate(all="ignore")
    def band(self, values: Floats, estimate: Estimate, threshold: float) -> tuple[Floats, Floats]:
        (down, up), centre = (self.reach or self.alone).at(threshold), self._centre(estimate)
        least = self._least_that_matters(centre) * (threshold / DEFAULT_THRESHOLD)
        low, high = estimate.centre - down * estimate.spread, estimate.centre + up * estimate.spread
        if self.reach is not None:
            floor, ceiling = self.column.scaled(self._widest(threshold), self.predictor.power)
            low = np.maximum(low, floor + np.minimum(estimate.centre, 0))
            high = np.minimum(high, ceiling + np.maximum(estimate.centre, 0))
        lower, upper = np.minimum(self._unscaled(low), centre - least), np.maximum(self._unscaled(high), centre + least)
        if self.column.period:
            turns = np.nan_to_num(values - self._unwrapped(values, centre))
            lower, upper, centre = lower + turns, upper + turns, centre + turns
        if self.parts is not None:
            held = np.rint(centre * self.parts)
            lower = np.minimum(np.ceil(lower * self.parts - 1e-4), held) / self.parts
            upper = np.maximum(np.floor(upper * self.parts + 1e-4), held) / self.parts
        if not self.signed:
            lower = np.maximum(lower, 0)
        for mass in self.spared:
            common = values == mass
            lower[common], upper[common] = np.minimum(lower[common], mass), np.maximum(upper[common], mass)
        return lower + 0.0, upper + 0.0

    @np.errstate(all="ignore")
    def scores(self, values: Floats, estimate: Estimate) -> Floats:
        """About the threshold from which each value is no longer flagged; 0 for a blank."""
        centre = self._centre(estimate)
        matters = np.abs(self._unwrapped(values, centre) - centre) / self._least_that_matters(centre)
        return np.fmin(self.bare_scores(values, estimate), DEFAULT_THRESHOLD * matters)

    @np.errstate(all="ignore")
    def bare_scores(self, values: Floats, estimate: Estimate) -> Floats:
        """As `scores`, whether or not the deviation is large enough to matter."""
        residuals = self.residuals(values, estimate)
        scores = (self.reach or self.alone).scores(residuals)
        if self.reach is not None:
            off = residuals * estimate.spread
            past = self._unscaled(
                off + np.where(off * estimate.centre < 0, estimate.centre, 0).clip(-abs(off), abs(off))
            )
            past = self.column.scaled(past, 1) / np.where(off < 0, *self._stretches())
            scores = np.maximum(scores, self.alone.scores(past) / _PAST_AUTO)
        if not self.signed:
            scores = np.maximum(scores, _NEGATIVE * (values < 0))
        return np.where(np.isnan(scores) | np.isin(values, self.spared), 0, scores)

    @property
    def fences_alone(self) -> Floats:
        """Auto's, at its default threshold."""
        return self.column.unscaled(np.multiply(self.alone.at(DEFAULT_THRESHOLD), [-1, 1]), 1)

    def beyond(self, values: Floats, estimate: Estimate, threshold: float) -> Ints:
        """All the cells that can score above `threshold`, found quickly."""
        residuals, (down, up) = self.residuals(values, estimate), (self.reach or self.alone).at(threshold)
        least, most = self._widest(threshold)
        least = least if self.signed else max(least, 0)
        return np.flatnonzero((residuals < -down) | (residuals > up) | (values < least) | (values > most))

    @np.errstate(all="ignore")
    def residuals(self, values: Floats, estimate: Estimate) -> Floats:
        """In spreads."""
        if self.column.period:
            values = self._unwrapped(values, self._centre(estimate))
        return (self.column.scaled(values, self.predictor.power) - estimate.centre) / estimate.spread

    def surprise(self, values: Floats, estimate: Estimate) -> Floats:
        """Minus the log of each value's density, but for a constant."""
        residuals = self.residuals(values, estimate)
        return _surprise((self.reach or self.alone).scores(residuals), self.widths(values, estimate, residuals))

    def surprise_if_unheard_of(self, values: Floats) -> Floats:
        """That of a value beyond all that it learned from, however well it fits its row. Otherwise 0."""
        scaled, (least, most) = self.column.scaled(values, self.predictor.power), self.predictor.seen
        unseen = ((scaled < least) | (scaled > most)) & ~np.isin(values, self.spared) & (self.reach is not None)
        return np.where(unseen, _surprise(self.alone.scores(self.column.scaled(values, 1)), np.ones(1)), 0)

    def surprise_alone(self, values: Floats) -> Floats:
        scaled = self.column.scaled(values, 1)
        return _surprise(self.alone.scores(scaled), self._rounded(self.alone.widths(scaled) * self.column.spread))

    @np.errstate(all="ignore")
    def widths(self, values: Floats, estimate: Estimate, residuals: Floats) -> Floats:
        """How much of the column's unit one unit of score covers, around each value."""
        widths = (self.reach or self.alone).widths(residuals) * estimate.spread
        return self._rounded(widths * self.column.stretch(values, self.predictor.power))

    def _widest(self, threshold: float) -> Floats:
        return self.column.unscaled(self._stretches() * self.alone.at(_PAST_AUTO * threshold) * [-1, 1], 1)

    def _stretches(self) -> Floats:
        seen = np.abs(self.column.scaled(self._unscaled(np.array(self.predictor.seen)), 1))
        return np.maximum(_PAST_SEEN * seen / self.alone.at(_PAST_AUTO * DEFAULT_THRESHOLD), 1).clip(max=1e6)

    def _rounded(self, widths: Floats) -> Floats:
        return np.maximum(widths, self.column.step / 2.5 + 1e-300)

    def _unwrapped(self, values: Floats, centre: Floats) -> Floats:
        """On a clock, 00:10 is 24:10 where 23:50 is expected."""
        if not (period := self.column.period):
            return values
        return values + np.where((values >= 0) & (values <= period), period * np.rint((centre - values) / period), 0)

    def _unscaled(self, scaled: Floats) -> Floats:
        return self.column.unscaled(scaled, self.predictor.power)

    def _centre(self, estimate: Estimate) -> Floats:
        return self._unscaled(estimate.centre).clip(-1e300 if self.signed else 0, 1e300)

    def _least_that_matters(self, centre: Floats) -> Floats | float:
        if self.reach is None:
            return 0.0
        column, share = self.column, _SHARE_IF_EXACT if self.predictor.equality else _SHARE_OF_VALUE
        least = np.minimum(share * np.abs(centre), np.maximum(column.spread, np.abs(centre - column.middle)))
        if self.exceptions:
            least = np.maximum(least, self.exceptions * column.stretch(centre, self.predictor.power))
        return np.maximum(least, max(_STEPS * column.step, _SHARE_OF_SPREAD * min(column.spread, 20 * column.small)))


def _surprise(scores: Floats, widths: Floats) -> Floats:
    """Far out it grows only with the log, since no fitted tail can be trusted there."""
    far = np.log(np.maximum(scores / _SOFT_FROM, 1))
    return np.minimum(scores, _SOFT_FROM) ** 2 / 2 + _SOFT_SLOPE * far + np.log(widths)
