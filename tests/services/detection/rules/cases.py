"""Runs one rule on plain lists of numbers."""

import numpy as np
from hypothesis import strategies as st

from outlierlab.services.base.parameters import resolve
from outlierlab.services.stats.sorted_values import SortedValues

ONE_TO_NINE = list(range(1, 10))

tied_values = st.lists(st.integers(-3, 6).map(float), min_size=1, max_size=60)
varied_values = st.lists(st.integers(-(10**7), 10**7).map(lambda value: value / 1000), min_size=1, max_size=60)
ordinary_values = st.one_of(
    tied_values, varied_values, st.tuples(tied_values, varied_values).map(lambda two: two[0] + two[1][:4])
)


def settings(rule, **given):
    return resolve(rule.parameters, given, rule.label)


def sample_of(values):
    return SortedValues.of(np.array(values, dtype=float))


def grouped(groups):
    values = np.concatenate([np.array(group, dtype=float) for group in groups])
    return SortedValues.grouped(values, np.arange(len(values)), np.array([len(group) for group in groups]))


def fences(rule, values, **given):
    lower, upper = rule.fences(sample_of(values), settings(rule, **given))
    return lower[0], upper[0]


def flagged(rule, values, **given):
    lower, upper = fences(rule, values, **given)
    return sorted(value for value in np.asarray(values).tolist() if value < lower or value > upper)


def advice(rule, values, **given):
    ordered, params = sample_of(values), settings(rule, **given)
    return rule.advice("x", ordered, params, rule.fences(ordered, params))
