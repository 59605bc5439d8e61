"""The screen's shortcuts give what the plain path gives."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from outlierlab import InputError
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.detection.rules import rule_flags
from outlierlab.services.engine import pipeline
from outlierlab.services.engine.preview import Preview
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.handling.registry import HANDLINGS
from outlierlab.services.recipes.recipe import Decision, Recipe, Split
from tests.services.stats.test_distribution import assert_describes
from tests.strategies import RULE_NAMES, TREATMENTS, frames, step, suits

EVERY_PAIR = [(m, h, o) for m in METHODS for h, o in TREATMENTS if suits(m, h, o)]
SPLITS = [None, None, Split(), Split(trim_test=True, leave_test=True)]


@st.composite
def steps(draw, pairs):
    method, handling, options = draw(st.sampled_from(pairs))
    choices = {"tail": ["both", "both", "lower", "upper"], "group_by": [(), (), ("group",), ("group", "half")]}
    others = {name: draw(st.sampled_from(own)) for name, own in choices.items() if name in METHODS[method].settings}
    sliders = [p for p in METHODS[method].thresholds if p.slider][:1]
    params = {p.name: draw(st.floats(p.slider[0], p.slider[1])) for p in sliders if draw(st.booleans())}
    return step(method, handling, options, draw(st.sampled_from([("a",), ("b",), ("a", "b")])), params, **others)


def test_every_registered_handling_is_tried():
    assert {handling for _, handling, _ in EVERY_PAIR} == set(HANDLINGS)


@pytest.mark.parametrize("pair", EVERY_PAIR, ids=lambda pair: "-".join(map(str, (*pair[:2], *pair[2].values()))))
@settings(max_examples=8)
@given(frames, st.data())
def test_a_preview_agrees_with_the_output(pair, frame, data):
    table = table_of(frame.assign(half=frame.index % 2))
    earlier = data.draw(st.lists(steps([other for other in EVERY_PAIR if other[0] in RULE_NAMES]), max_size=2))
    rows = st.sampled_from([int(frame["a"].abs().idxmax()) + 1, int(frame["b"].idxmax()) + 1, 1, 2, 3])
    verdicts = data.draw(st.just({}) | st.dictionaries(rows, st.sampled_from(["keep", "outlier"])))
    recipe = Recipe(
        steps=[*earlier, data.draw(steps([pair]))],
        split=data.draw(st.sampled_from(SPLITS)),
        decisions=[Decision(row=row, verdict=verdict) for row, verdict in verdicts.items()],
        decided_on=table.fingerprint,
    )
    try:
        stages = [stage for part in pipeline.fit(recipe, table).parts for stage in part.stages]
        with mock.patch.object(rule_flags, "WORTHWHILE_FROM", 0):
            for stage in stages:
                assert_agrees(Preview.of(stage), stage)
    except InputError:  # nothing is left to learn from
        reject()


def assert_agrees(preview, stage):
    assert preview.flagged.tolist() == stage.flagged.tolist()
    assert preview.flagged_count == stage.flagged.sum()
    assert preview.counts == {name: len(stage.flagged_cells(name)) for name in stage.step.columns}
    output, some = stage.output, np.arange(0, stage.table.size, 2)
    for name in ("a", "b", "c"):
        assert_describes(preview.after(name), output[name].values)
        whole = np.full(stage.table.size, np.nan)
        whole[stage.table.positions(output.rows)] = output[name].values
        np.testing.assert_array_equal(preview.values_after(name, some), whole[some])
        if stage.step.effect == "marks":
            gone = np.flatnonzero(stage.flagged) if stage.step.detector.by_row else stage.flagged_cells(name)
            assert_describes(replace(Preview.of(stage), omits_flagged=True).after(name), np.delete(whole, gone))
