"""The default rule: fences that follow the column's own shape."""

import numpy as np

from ...base.parameters import Params
from ...base.wording import exact, listing, percent
from ...stats.sorted_values import SortedValues
from .holdable import holdable
from .likely_codes import codes_in
from .ranks import no_fences
from .rule import Advice, Fences, Rule, multiplier
from .shape import Shape, shape_of
from .tails import OUTWARDS, USUAL_REACH

_FEW_VALUES = 12
_TOO_FEW_TO_TELL = 20


class Auto(Rule):
    name = "auto"
    label = "Auto"
    expects_codes = True
    help = "Follows each column's shape: long tails, many zeros or few different values."
    parameters = (
        multiplier(
            USUAL_REACH,
            "How far out a value may lie, allowing for the shape. Higher flags fewer.",
            most=8,
            presets={"Strict": 2.5, "Usual": USUAL_REACH, "Extreme": 5},
        ),
    )

    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        if not len(ordered.values):
            return no_fences(ordered)
        shape = shape_of(ordered)
        with np.errstate(all="ignore"):
            lower, upper = shape.reach(params["threshold"]) * OUTWARDS + 0.0  # never -0.0
        spread = (shape.values.counts > 1) & np.isfinite(shape.step)
        return holdable(Fences.computed(spread, lower, upper), ordered)

    def describe(self, params: Params) -> str:
        return (
            f"beyond the equivalent of {exact(params['threshold'])} standard deviations, on a shifted log scale "
            "fitted robustly to each tail"
        )

    def advice(self, name: str, ordered: SortedValues, params: Params, fences: Fences) -> Advice | None:
        values = ordered.values
        if not len(values) or values[0] == values[-1]:
            return super().advice(name, ordered, params, fences)
        shape = shape_of(ordered)
        return Advice(
            text=_on_codes(name, ordered, shape, fences)
            or _on_spikes(name, ordered, shape)
            or _on_tails(name, ordered, shape)
        )


def _on_codes(name: str, ordered: SortedValues, shape: Shape, fences: Fences) -> str | None:
    real = shape.values.ordered
    coded = len(ordered.values) - int(real.counts[0])
    if not coded:
        return None
    codes = codes_in(ordered)
    looks = "looks like a missing-value code" if len(codes) == 1 else "look like missing-value codes"
    cause = f"{listing(map(exact, codes))} ({percent(coded, len(ordered.values))} of {name}) {looks}"
    spared = any(fences.lower[0] <= code <= fences.upper[0] for code in codes)
    verdict = "; blank it, as these fences do not flag it" if spared else ""
    return f"{cause}, so the fences come from the other values{verdict}."


def _on_spikes(name: str, ordered: SortedValues, shape: Shape) -> str | None:
    spikes = shape.values.spikes
    if not spikes:
        return None
    share = percent(sum(int(spike.repeats[0]) + 1 for spike in spikes), len(ordered.values))
    usual = " or ".join(exact(spike.value[0]) for spike in spikes)
    if shape.values.counts[0] < 3:
        return f"{share} of {name} is {usual}, with too little else to measure a spread, so the fences are wide."
    return f"{share} of {name} is {usual}, so that counts as normal and the fences come from the other values."


def _on_tails(name: str, ordered: SortedValues, shape: Shape) -> str:
    count = len(ordered.values)
    if count < _TOO_FEW_TO_TELL:
        return f"{name} has only {count} values, too few to tell its shape, so the fences are wide."
    if different := _few_different(ordered):
        return f"{name} has only {different} different values, so the common ones and their neighbours count as normal."
    tails = shape.tails
    median, _, outer = tails.knots[:, :, 0]
    with np.errstate(all="ignore"):
        low, high = outer - median
        # Chance alone makes one side of a bell curve longer by about this much.
        lopsided = 1.3 + 4 / np.sqrt(count)
        if high > lopsided * low:
            return f"{name} has a long tail of high values, so the upper fence is set further out."
        if low > lopsided * high:
            return f"{name} has a long tail of low values, so the lower fence is set further out."
    if tails.growth.min() > 0.2 + 3 / np.sqrt(count):
        return f"{name} has long tails on both sides, so both fences are set further out."
    return f"{name} is roughly symmetric, so the fences lie about equally far from the middle."


def _few_different(ordered: SortedValues) -> int | None:
    values, at = ordered.values, 0
    for different in range(1, min(_FEW_VALUES, len(values) // 3) + 1):
        at = int(values.searchsorted(values[at], "right"))
        if at == len(values):
            return different
    return None
