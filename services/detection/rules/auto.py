"""The default rule: fences that follow the column's own shape."""

from typing import NamedTuple

import numpy as np

from ...parameters import Params
from ...sample import Sample
from ...values import Floats
from ...wording import exact
from .likely_codes import without_codes
from .rule import Advice, Fences, Rule, multiplier
from .spikes import Thinned
from .tails import OUTWARDS, USUAL_REACH, Tails, fit_tails


class Shape(NamedTuple):
    values: Thinned
    tails: Tails
    step: Floats


def shape_of(sample: Sample) -> Shape:
    def compute() -> Shape:
        values = Thinned.of(without_codes(sample))
        with np.errstate(all="ignore"):
            tails, step, _ = fit_tails(values)
        return Shape(values, tails, step)

    return sample.remember("shape", compute)


class Auto(Rule):
    name = "auto"
    label = "Auto"
    help = "Follows each column's shape: long tails, many zeros or few different values."
    parameters = (multiplier(USUAL_REACH, "How far out, allowing for the shape. Higher flags fewer.", most=8),)

    def fences(self, sample: Sample, params: Params) -> Fences:
        if not len(sample.values):
            return Fences(np.full(len(sample.starts), -np.inf), np.full(len(sample.starts), np.inf))
        shape = shape_of(sample)
        with np.errstate(all="ignore"):
            lower, upper = shape.tails.reach(params["threshold"]) * OUTWARDS
        for spike in shape.values.spikes:
            lower, upper = np.fmin(lower, spike.value), np.fmax(upper, spike.value)
        return Fences.computed(shape.values.counts > 1, lower, upper)

    def describe(self, params: Params) -> str:
        return f"beyond a normal score of {exact(params['threshold'])} on a scale fitted to each tail of the column"

    def advice(self, sample: Sample, params: Params, fences: Fences) -> Advice | None:
        return super().advice(sample, params, fences) or Advice(text="Each fence follows the length of its own tail.")
