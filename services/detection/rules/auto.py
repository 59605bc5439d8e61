"""The default rule: fences that follow the column's own shape."""

import numpy as np

from ...base.parameters import Params
from ...base.wording import exact, listing, percent
from ...stats.sorted_values import Sample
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
    help = "Follows each column's shape: long tails, many zeros or few different values."
    parameters = (
        multiplier(
            USUAL_REACH,
            "How far out a value may lie, allowing for the shape. Higher flags fewer.",
            most=8,
            presets={"Strict": 2.5, "Usual": USUAL_REACH, "Extreme": 5},
        ),
    )

    def fences(self, sample: Sample, params: Params) -> Fences:
        if not len(sample.values):
            return no_fences(sample)
        shape = shape_of(sample)
        with np.errstate(all="ignore"):
            lower, upper = shape.reach(params["threshold"]) * OUTWARDS + 0.0  # never -0.0
        spread = (shape.values.counts > 1) & np.isfinite(shape.step)
        return holdable(Fences.computed(spread, lower, upper), sample)

    def describe(self, params: Params) -> str:
        return (
            f"beyond the equivalent of {exact(params['threshold'])} standard deviations, on a shifted log scale "
            "fitted robustly to each tail"
        )

    def advice(self, sample: Sample, params: Params, fences: Fences) -> Advice | None:
        values = sample.values
        if not len(values) or values[0] == values[-1]:
            return super().advice(sample, params, fences)
        shape = shape_of(sample)
        return Advice(text=_on_codes(sample, shape, fences) or _on_spikes(sample, shape) or _on_tails(sample, shape))


def _on_codes(sample: Sample, shape: Shape, fences: Fences) -> str | None:
    real = shape.values.sample
    coded = len(sample.values) - int(real.counts[0])
    if not coded:
        return None
    codes = codes_in(sample)
    looks = "looks like a missing-value code" if len(codes) == 1 else "look like missing-value codes"
    cause = f"{listing(map(exact, codes))} ({percent(coded, len(sample.values))} of it) {looks}"
    spared = any(fences.lower[0] <= code <= fences.upper[0] for code in codes)
    verdict = "; blank it, as these fences do not flag it" if spared else ""
    return f"{cause}, so the fences come from the other values{verdict}."


def _on_spikes(sample: Sample, shape: Shape) -> str | None:
    spikes = shape.values.spikes
    if not spikes:
        return None
    share = percent(sum(int(spike.repeats[0]) + 1 for spike in spikes), len(sample.values))
    usual = " or ".join(exact(spike.value[0]) for spike in spikes)
    if shape.values.counts[0] < 3:
        return f"{share} of it is {usual}, with too little else to measure a spread, so the fences are wide."
    return f"{share} of it is {usual}, so that counts as normal and the fences come from the other values."


def _on_tails(sample: Sample, shape: Shape) -> str:
    count = len(sample.values)
    if count < _TOO_FEW_TO_TELL:
        return f"It has only {count} values, too few to tell its shape, so the fences are wide."
    if different := _few_different(sample):
        return f"It has only {different} different values, so the common ones and their neighbours count as normal."
    tails = shape.tails
    median, _, outer = tails.knots[:, :, 0]
    with np.errstate(all="ignore"):
        low, high = outer - median
        # Chance alone makes one side of a bell curve longer by about this much.
        lopsided = 1.3 + 4 / np.sqrt(count)
        if high > lopsided * low:
            return "It has a long tail of high values, so the upper fence is set further out."
        if low > lopsided * high:
            return "It has a long tail of low values, so the lower fence is set further out."
    if tails.growth.min() > 0.2 + 3 / np.sqrt(count):
        return "It has long tails on both sides, so both fences are set further out."
    return "It is roughly symmetric, so the fences lie about equally far from the middle."


def _few_different(sample: Sample) -> int | None:
    values, at = sample.values, 0
    for different in range(1, min(_FEW_VALUES, len(values) // 3) + 1):
        at = int(values.searchsorted(values[at], "right"))
        if at == len(values):
            return different
    return None
