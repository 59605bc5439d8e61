import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outlierlab.services.detection.rules import RULES
from outlierlab.services.detection.rules.rule import Rule
from tests.services.detection.rules.cases import advice, fences, flagged, grouped, ordinary_values, sample_of, settings

LEARNING = [rule for rule in RULES if isinstance(rule, Rule) and not rule.stated]
ROBUST = [rule for rule in LEARNING if rule.name not in ("zscore", "quantile")]
any_values = st.one_of(
    ordinary_values,
    st.lists(st.floats(), max_size=30),
    st.lists(st.sampled_from([-200.0, -1, 0, 0, 0, 1, 2, 3, 5, 99, 9999, np.nan, np.inf]), max_size=80),
)

pytestmark = pytest.mark.filterwarnings("error")


def for_each(rules):
    return pytest.mark.parametrize("rule", rules, ids=lambda rule: rule.name)


@for_each(LEARNING)
@given(groups=st.lists(st.one_of(ordinary_values, st.just([]), st.just([np.nan, np.inf])), min_size=2, max_size=5))
def test_a_group_gets_the_fences_it_would_get_alone(rule, groups):
    together = np.array(rule.fences(grouped(groups), settings(rule))).T
    np.testing.assert_allclose(together, [fences(rule, group) for group in groups], rtol=1e-12)


@for_each(LEARNING)
@given(values=any_values)
def test_any_numbers_give_ordered_fences_and_advice_in_one_line(rule, values):
    lower, upper = fences(rule, values)
    assert lower <= upper
    found = advice(rule, values)
    assert found is None or ("\n" not in found.text and found.text.endswith("."))


@for_each([rule for rule in LEARNING if rule.moves["upper"] == "threshold"])
@given(values=ordinary_values)
def test_a_higher_threshold_never_narrows_the_fences(rule, values):
    ordered = sample_of(values)
    thresholds = [0.01, *np.arange(0.25, 8, 0.25), 100, 1e6]
    lower, upper = np.array([rule.fences(ordered, {"threshold": threshold}) for threshold in thresholds])[:, :, 0].T
    assert (lower[1:] <= lower[:-1]).all()
    assert (upper[1:] >= upper[:-1]).all()


@for_each(LEARNING)
@pytest.mark.parametrize("values", [[], [np.nan], [7], [0.1] * 3, [-200] * 50])
def test_nothing_is_flagged_without_a_spread(rule, values):
    assert fences(rule, values) == (-np.inf, np.inf)
    assert advice(rule, values) is not None


@for_each(ROBUST)
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1, 1.7e12), (1e-200, 0), (1e200, 0), (-1, 0)])
def test_units_and_offsets_do_not_hide_an_outlier(rule, unit, offset):
    values = np.array([*range(20), 90]) * unit + offset
    assert flagged(rule, values) == [values[-1]]


@for_each(ROBUST)
def test_a_vast_value_does_not_hide_a_large_one(rule):
    assert flagged(rule, [*range(20), 500, 1e308]) == [500, 1e308]


@for_each([rule for rule in LEARNING if rule.name != "quantile"])
def test_dragging_a_fence_finds_the_setting_that_puts_it_there(rule):
    values = np.random.default_rng(0).normal(50, 10, 400)
    name = rule.moves["upper"]
    _, position = fences(rule, values, **{name: settings(rule)[name] * 0.8})
    setting = rule.setting_for(sample_of(values), settings(rule), "upper", position)
    assert fences(rule, values, **{name: setting})[1] == pytest.approx(position, abs=0.2)


@for_each(LEARNING)
def test_what_a_rule_remembers_does_not_keep_a_dropped_sample_in_memory(rule):
    ordered = sample_of(range(100))
    rule.fences(ordered, settings(rule))
    watch = weakref.ref(ordered)
    gc.disable()
    try:
        del ordered
        assert watch() is None
    finally:
        gc.enable()


def test_the_default_rule_needs_no_heavy_library():
    script = """
import sys
import numpy as np
from outlierlab.services.detection.rules import RULES
from outlierlab.services.stats.sorted_values import SortedValues
RULES[0].fences(SortedValues.of(np.arange(100.0)), {"threshold": 3.5})
print(RULES[0].name, *{"scipy", "numba", "pandas", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["auto"]
