"""The default rule: fences that follow the column's own shape."""

from itertools import pairwise

import numpy as np

from ...base.parameters import Params
from ...base.wording import counted, exact, listing, number, percent
from ...stats.distribution import Distribution
from ...stats.sorted_values import SortedValues
from ...tables.notation import notation_for
from ..explanations import Advice
from .clusters import clearest_trough, empty_gaps
from .holdable import holdable
from .likely_codes import codes_in, without_codes
from .rule import Fences, Rule, multiplier, unflagged
from .shape import DEFAULT_THRESHOLD, Shape, shape_of
from .tails import OUTWARDS

_FEW_VALUES = 12
_MOST_GAPS = 4
_TOO_FEW_TO_TELL = 20
_LONGER_SIDE, _LONGER_BY_CHANCE = 1.3, 4
"""A long tail is this many times as long as the other, plus this over √n."""
_HEAVY_GROWTH, _HEAVY_BY_CHANCE = 0.2, 3
"""Both tails are long from this growth on, plus this over √n."""
_SLIGHT_SKEW = 0.5
"""The textbook limit of "roughly symmetric"."""


class Auto(Rule):
    name = "auto"
    label = "Auto"
    common = True
    expects_codes = True
    help = "Follows each column's shape: long tails, many zeros or few different values."
    parameters = (
        multiplier(
            DEFAULT_THRESHOLD,
            "How far out a value may lie, allowing for the shape. Higher flags fewer.",
            most=8,
            more=2.5,
            fewer=5,
        ),
    )

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        if not len(ordered.values):
            return Fences.everywhere(ordered)
        shape = shape_of(ordered)
        with np.errstate(all="ignore"):
            lower, upper = shape.fences(params["threshold"]) * OUTWARDS + 0.0  # never -0.0
        return holdable(Fences.computed(shape.values.counts > 1, lower, upper), ordered)

    def describe(self, params: Params) -> str:
        return (
            f"beyond the equivalent of {exact(params['threshold'])} standard deviations, on a shifted log scale "
            "fitted robustly to each tail"
        )

    def advice(self, name: str, ordered: SortedValues, params: Params, fences: Fences) -> Advice | None:
        values = ordered.values
        if not len(values) or values[0] == values[-1]:
            return super().advice(name, ordered, params, fences)
        shape, clusters = shape_of(ordered), _on_clusters(name, ordered, fences)
        masses = _on_masses(name, ordered, shape, fences)
        lines = filter(None, [clusters, _on_codes(name, ordered, fences), masses])
        return Advice(" ".join(lines) or _on_tails(name, ordered, shape), minor=not (clusters or masses))


def _gaps(ordered: SortedValues, fences: Fences) -> list[int]:
    """Where in `ordered.values` a cluster begins, with unflagged values on both sides. The clearest comes first."""
    real = without_codes(ordered)
    kept = real.between(*fences)
    first, start, stop = int(real.starts[0]), int(kept.starts[0]), int(kept.stops[0])
    empty = ordered.remember("empty gaps", lambda: empty_gaps(real.group(0)))
    gaps = [first + below for below in empty if start < first + below < stop]
    start, stop = max(pairwise(sorted([start, *gaps, stop])), key=lambda part: part[1] - part[0])
    below = ordered.remember(("trough", start, stop), lambda: clearest_trough(ordered.values[start:stop]))
    return gaps if below is None else [*gaps, start + below]


def _on_clusters(name: str, ordered: SortedValues, fences: Fences) -> str | None:
    if not (gaps := _gaps(ordered, fences)[:_MOST_GAPS]):
        return None
    real, values = without_codes(ordered), ordered.values
    write = notation_for(name, values)
    digits = next((n for n in range(4, 17) if all(write(values[at - 1], n) != write(values[at], n) for at in gaps)), 17)
    sides = sorted(np.split(real.group(0), gaps[0] - real.starts), key=len)
    ends = ((write(side[0], digits), write(side[-1], digits)) for side in sides)
    fewer, more = (f"at {first}" if first == last else f"from {first} to {last}" for first, last in ends)
    share = percent(len(sides[0]), len(values))
    rest = "the rest" if real.counts[0] == len(values) else "the rest, codes aside,"
    others = [f"between {write(values[at - 1], digits)} and {write(values[at], digits)}" for at in sorted(gaps[1:])]
    return (
        f"{name} falls into two separate clusters: {share} of its values lie {fewer}, and {rest} {more}. "
        + (f"It divides again {', and '.join(others)}. " if others else "")
        + "If they are real, group by the column that sets them apart; if one is an error, flag it with a range."
    )


def _on_codes(name: str, ordered: SortedValues, fences: Fences) -> str | None:
    if not (codes := codes_in(ordered)):
        return None
    coded = len(ordered.values) - int(without_codes(ordered).counts[0])
    looks = "looks like a missing-value code" if len(codes) == 1 else "look like missing-value codes"
    write = notation_for(name, ordered.values)
    cause = f"{listing(map(write.exact, codes))} ({percent(coded, len(ordered.values))} of {name}) {looks}"
    spared = any(fences.lower[0] <= code <= fences.upper[0] for code in codes)
    verdict = "; blank it, as these fences do not flag it" if spared else ""
    return f"{cause}, so the fences come from the other values{verdict}."


def _on_masses(name: str, ordered: SortedValues, shape: Shape, fences: Fences) -> str | None:
    if not (masses := shape.values.masses):
        return None
    share = percent(sum(int(mass.repeats[0]) + 1 for mass in masses), len(ordered.values))
    write = notation_for(name, ordered.values)
    cause = f"{share} of {name} is {' or '.join(write.exact(mass.value[0]) for mass in masses)}"
    verdict = "that counts as normal and the fences come from the other values"
    if shape.tails.counts[0] <= len(masses) + 1 or _few_different(ordered) == 2:
        few = "four at most" if masses[0].value[0] == 0 else "few"
        verdict = f"Auto finds no spread and flags other values only if they are far off and {few}"
    first, last = shape.values.ranks(*fences)
    if (spared := int(last[0] - first[0]) + 1 - len(masses)) < 1:
        return f"{cause}, so {verdict}."
    resting = [float(mass.value[0]) for mass in masses]
    ends = shape.values.at(np.array([first, first + 1, last - 1, last])).ravel().tolist()
    furthest = max(ends, key=lambda end: (end not in resting, abs(end - resting[0])))
    return f"{cause}, so {verdict}. {unflagged(counted(spared, 'other value'), write.exact(furthest))}"


@np.errstate(all="ignore")
def _on_tails(name: str, ordered: SortedValues, shape: Shape) -> str:
    count = len(ordered.values)
    if count < _TOO_FEW_TO_TELL:
        return f"{name} has only {count} values, too few to tell its shape, so the fences are wide."
    if different := _few_different(ordered):
        return f"{name} has only {different} different values, so the common ones and their neighbours count as normal."
    skew = ordered.remember("skew", lambda: Distribution(ordered.values).statistics.skew)
    low, high = shape.tails.quantiles[2, :, 0] - shape.median[:, 0]
    longer = _LONGER_SIDE + _LONGER_BY_CHANCE / np.sqrt(count)
    if high > longer * low and skew > 0:
        return f"{name} has a long tail of high values, so the upper fence is set further out."
    if low > longer * high and skew < 0:
        return f"{name} has a long tail of low values, so the lower fence is set further out."
    if shape.tails.growth.min() > _HEAVY_GROWTH + _HEAVY_BY_CHANCE / np.sqrt(count):
        return f"{name} has long tails on both sides, so both fences are set further out."
    if abs(skew) < _SLIGHT_SKEW and max(high / low, low / high) <= longer:
        return f"{name} is roughly symmetric, so the fences lie about equally far from the middle."
    return f"{name} has a skew of {number(skew, 2)}, which its furthest values sway; the fences follow the bulk of it."


def _few_different(ordered: SortedValues) -> int | None:
    values, at = ordered.values, 0
    for different in range(1, min(_FEW_VALUES, len(values) // 3) + 1):
        at = int(values.searchsorted(values[at], "right"))
        if at == len(values):
            return different
    return None
