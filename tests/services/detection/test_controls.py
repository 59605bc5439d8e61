import numpy as np
import pandas as pd
import pytest

from outlierlab.services.detection.registry import METHODS
from outlierlab.services.detection.rules import RULES
from tests.services.engine.test_pipeline import run
from tests.strategies import step

DATA = pd.DataFrame({"a": np.random.default_rng(0).standard_t(4, 3000)})


def stage_of(method, **others):
    return run(DATA, step(method, columns=("a",), **others)).stages[0]


@pytest.mark.parametrize("tail", ["both", "lower", "upper"])
@pytest.mark.parametrize(("method", "other"), [("range", (-1, 2)), ("quantile", (0.2, 0.8)), ("iqr", (3,))])
def test_a_threshold_is_offered_if_and_only_if_it_matters(method, other, tail):
    stage = stage_of(method, tail=tail)
    offered = stage.step.detector.controls(stage.step, "a", None)
    for parameter, value in zip(METHODS[method].thresholds, other, strict=True):
        matters = stage_of(method, tail=tail, params={parameter.name: value}).counts != stage.counts
        assert (parameter in offered) == matters


def test_a_bound_that_the_tail_ignores_is_named():
    (advice,) = stage_of("range", tail="upper").flags.advice("a")
    assert advice.text == "The lower bound of -1.5 for a is not used, as only high values are checked."


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule.thresholds[0].presets], ids=lambda rule: rule.name)
def test_presets_flag_as_their_names_say(rule):
    labels = rule.presets(step(rule.name).params)
    assert labels == {"Find more": False, "Usual": True, "Fewer": False}
    more, usual, fewer = (stage_of(rule.name, params=rule.preset(label, None)).counts["a"] for label in labels)
    assert more >= usual >= fewer and more > fewer


def test_only_a_few_methods_are_common():
    common = {name for name, method in METHODS.items() if method.common}
    assert common == {"auto", "iqr", "zscore", "range", "hampel", "context", "seasonal", "ensemble"}
