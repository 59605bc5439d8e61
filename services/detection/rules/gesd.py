"""Rosner's (1983) generalised extreme studentised deviate test. With one outlier at most, it is Grubbs's test.

The value furthest from the mean is removed, again and again. The outliers are all those removed up to the last one
that was significant. No removal depends on alpha, so each is given its p-value once and alpha only picks among them.
"""

from typing import NamedTuple

import numpy as np

from ...base.parameters import Parameter, Params
from ...base.values import Floats, Ints
from ...base.wording import counted, exact
from ...stats.sorted_values import SortedValues, first_where
from ..explanations import Advice
from .ranks import value_at
from .rule import Fences, Rule, presets

_MOST_OUTLIERS = 100_000
_MOST_ALPHA = 0.5


class Removals(NamedTuple):
    """Entry i is the state after i removals."""

    lows: Ints
    """How many of the removed values were at the low end."""
    means: Floats
    sds: Floats
    deviates: Floats
    """Rosner's R for the next removal: its distance from the mean in standard deviations. One entry shorter."""


def removals(ascending: Floats, most: int) -> Removals:
    """`most` must be under half the values."""
    count, centre = len(ascending), ascending[len(ascending) // 2]
    unit = ascending[count - 1 - most] / 2 - ascending[most] / 2 or ascending[-1] / 2 - ascending[0] / 2 or 1.0
    # Clipped so that squares stay finite; anything that far out is rejected all the same.
    offsets = ascending - centre
    np.clip(np.divide(offsets, unit, out=offsets), -1e100, 1e100, out=offsets)
    core, ends = offsets[most : count - most], np.array([offsets[:most], offsets[::-1][:most]])
    # Sums run from the middle outwards, because subtracting a huge value's square would leave only rounding error.
    sums, squares = (np.zeros((2, most + 1)) for _ in range(2))
    sums[:, :most], squares[:, :most] = (np.cumsum(part[:, ::-1], axis=1)[:, ::-1] for part in (ends, ends**2))
    sums[0] += core.sum()
    squares[0] += np.einsum("i,i", core, core)
    lows = np.array(_lows(count, *ends.tolist(), *sums.tolist()))
    highs, left = np.arange(most + 1) - lows, count - np.arange(most + 1)
    means = (sums[0, lows] + sums[1, highs]) / left
    sds = np.sqrt(np.maximum(squares[0, lows] + squares[1, highs] - left * means**2, 0) / (left - 1))
    furthest = np.maximum(means[:-1] - ends[0, lows[:-1]], ends[1, highs[:-1]] - means[:-1])
    return Removals(lows, centre + means * unit, sds * unit, furthest / sds[:-1])


def _lows(count: int, low: list[float], high: list[float], low_sums: list[float], high_sums: list[float]) -> list[int]:
    lows = [0]
    for removed in range(len(low)):
        below, above = lows[-1], removed - lows[-1]
        mean = (low_sums[below] + high_sums[above]) / (count - removed)
        lows.append(below + (mean - low[below] > high[above] - mean))
    return lows


def _limit(count: int, asked: int | None) -> int:
    usual = max(1, min(10, count // 5), min(count // 20, _MOST_OUTLIERS))
    return min(asked or usual, (count - 1) // 2)


def _verdicts(ascending: Floats, asked: int | None) -> Floats:
    """Each verdict that some alpha gives, a row each: the alpha it needs, low and high outliers, mean and SD left."""
    from scipy.special import stdtr

    count = len(ascending)
    most = _limit(count, asked)
    path = removals(ascending, most) if most > 0 else None
    # With only one value left, the test would reject everything else, such as every bill among zeros.
    if path is None or ascending[path.lows[-1]] == ascending[count - 1 - most + path.lows[-1]]:
        return np.array([[-np.inf, 0, 0, np.nan, np.nan]])
    tested = count - np.arange(most)
    # Rosner's critical value, solved for t. The ratio of SDs spares the cancellation in the usual form.
    t = path.deviates * path.sds[:-1] / path.sds[1:] * np.sqrt(tested / (tested - 1))
    p_values = np.nan_to_num(2 * tested * stdtr(tested - 2, -t))
    needed = np.minimum.accumulate(np.append(-np.inf, p_values)[::-1])[::-1]
    possible = needed < np.append(np.minimum(needed[1:], _MOST_ALPHA), _MOST_ALPHA)
    return np.column_stack([needed, path.lows, np.arange(most + 1) - path.lows, path.means, path.sds])[possible]


def _verdict_at(ordered: SortedValues, params: Params) -> Floats:
    """The low and high outliers, and the mean and SD of the rest: a row each, with a column per group."""
    asked = params["max_outliers"]

    @np.errstate(all="ignore")
    def compute() -> tuple[Floats, Ints]:
        tables = [_verdicts(ordered.group(group), asked) for group in range(len(ordered.starts))]
        return np.concatenate(tables), np.cumsum([0, *map(len, tables)])

    verdicts, bounds = ordered.remember(("gesd", asked), compute)
    chosen = first_where(bounds[:-1], bounds[1:], lambda at: verdicts[at, 0] >= params["alpha"]) - 1
    return verdicts[chosen, 1:].T


def _parting(ordered: SortedValues, fence: Floats, rejected: Ints, outwards: int) -> Floats:
    """`fence`, moved if need be to lie between the kept and the rejected values. Equal values are rejected together."""
    edge = ordered.counts - 1 - rejected if outwards > 0 else rejected
    out = np.where(rejected > 0, value_at(ordered, edge + outwards), outwards * np.inf)
    inside = np.nextafter(out, -outwards * np.inf)
    kept = ordered.between(-np.inf, inside) if outwards > 0 else ordered.between(inside, np.inf)
    last = ordered.values.take(kept.stops - 1 if outwards > 0 else kept.starts, mode="clip")
    furthest = np.fmin(outwards * (0.99 * out + 0.01 * last), outwards * inside)
    return outwards * np.maximum(np.minimum(outwards * fence, furthest), outwards * last)


class Gesd(Rule):
    name = "gesd"
    label = "Generalised ESD"
    help = "A significance test for bell-shaped data. With one outlier at most, it is Grubbs's test."
    moves = {"lower": "alpha", "upper": "alpha"}  # noqa: RUF012
    parameters = (
        Parameter(
            "alpha",
            "Significance level",
            "The chance of flagging anything in clean bell-shaped data. Lower flags fewer.",
            0.05,
            minimum=1e-6,
            maximum=_MOST_ALPHA,
            slider=(0.001, 0.2, 0.001),
            presets=presets(0.1, 0.05, 0.01),
        ),
        Parameter(
            "max_outliers",
            "Most outliers",
            "How many values to test. Empty tests 5% of them, or more in a short column.",
            None,
            kind="integer",
            minimum=1,
            maximum=_MOST_OUTLIERS,
        ),
    )

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        from scipy.special import stdtrit

        if not len(ordered.values):
            return Fences.everywhere(ordered)
        lows, highs, mean, sd = _verdict_at(ordered, params)
        kept = ordered.counts - lows - highs
        with np.errstate(all="ignore"):
            # Where one more value, added to those kept, would just be rejected.
            reach = -stdtrit(kept - 1, params["alpha"] / (2 * (kept + 1))) * sd * np.sqrt(1 + 1 / kept)
            lower = _parting(ordered, mean - reach, lows.astype(np.int64), -1)
            upper = _parting(ordered, mean + reach, highs.astype(np.int64), 1)
        return Fences.where(sd > 0, lower, upper)

    def describe(self, params: Params) -> str:
        most = f", testing up to {counted(params['max_outliers'], 'value')}" if params["max_outliers"] else ""
        return f"far enough out for the generalised ESD test to reject them at alpha {exact(params['alpha'])}{most}"

    def advice(self, name: str, ordered: SortedValues, params: Params, fences: Fences) -> Advice | None:
        count = len(ordered.values)
        if 0 < count < 3:
            return Advice(text=f"{name} has only {counted(count, 'value')}, and the test needs three.")
        most = _limit(count, params["max_outliers"])
        if count and _verdict_at(ordered, params)[:2].sum() == most > 1:
            tested = f"The test rejected all {most:,} values that it tried"
            return Advice(text=f"{tested}: {name} may have more outliers, or not be bell-shaped.", better="auto")
        return super().advice(name, ordered, params, fences)
