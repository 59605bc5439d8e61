"""The numerical parts, against libraries that do the same."""

import lightgbm
import numpy as np
import pytest
from scipy.stats import norm

from outlierlab.services.detection.context.boosting import Trees
from outlierlab.services.detection.context.kernels import cross_products, stand_ins
from outlierlab.services.detection.context.linear import Regression
from outlierlab.services.detection.context.predictor import NORMAL_SCORES
from outlierlab.services.detection.context.reach import Reach


@pytest.mark.parametrize("leaf", [5, 150, 400])
def test_trees_predict_as_lightgbm_does(leaf):
    random = np.random.default_rng(leaf)
    points = random.normal(size=(500, 4)).round(2).astype(np.float32)
    settings = {"max_depth": 4, "num_leaves": 16, "min_data_in_leaf": leaf, "use_missing": False, "verbosity": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(points, np.sin(points[:, 0]) * points[:, 1] + 3), 20)
    ours = Trees.from_text(booster.model_to_string(), 4).sum_at(np.ascontiguousarray(points.T, float))
    assert ours == pytest.approx(booster.predict(points))


def test_cross_products_are_those_of_the_one_hot_matrix():
    random = np.random.default_rng(0)
    numbers, weights = np.column_stack([np.ones(60), random.normal(size=(60, 2))]), random.random(60)
    first, second, widest = (random.integers(-1, levels, 60, np.int32) for levels in (2, 3, 5))
    slots = np.column_stack([np.where(first < 0, -1, first + 3), np.where(second < 0, -1, second + 5)]).astype(np.int32)
    dense = np.hstack([numbers, first[:, None] == range(2), second[:, None] == range(3)])
    square, by_level = cross_products(numbers, slots, widest, weights, 8, 5)
    assert square == pytest.approx(dense.T * weights @ dense)
    assert by_level == pytest.approx((widest[:, None] == range(5)).T * weights @ dense)


def test_the_regression_recovers_its_coefficients_despite_wrong_rows():
    random = np.random.default_rng(0)
    x, useless, level = random.normal(size=2000), random.normal(size=2000), random.integers(0, 30, 2000)
    effects = random.normal(0, 2, 30)
    target = 1 + 3 * x + effects[level] + random.normal(0, 0.05, 2000)
    x[::25], target[1::25] = 10 * x[::25], 50
    fit = Regression(np.array([x, useless, level]), np.array([0, 0, 30]), target, 1e-6).without()
    assert fit.slopes == pytest.approx([3, 0, 0], abs=0.01)
    assert fit.intercept + fit.effects[2] == pytest.approx(1 + effects, abs=0.04)


def test_stand_ins_straddle_the_conditional_mean_of_a_normal():
    quantiles, correlation = np.array([NORMAL_SCORES, 10 + 2 * NORMAL_SCORES]), 0.8
    precision = np.linalg.inv([[1, correlation], [correlation, 1]])
    filled = stand_ins(np.array([[1.0], [np.nan]]), quantiles, NORMAL_SCORES, precision, np.array([0.0, 1.0]))
    assert filled[1] == pytest.approx(10 + 2 * (correlation + np.array([-1.5, 1.5]) * np.sqrt(1 - correlation**2)))


def test_the_reach_of_normal_residuals_is_their_normal_score():
    reach = Reach.of_residuals(norm.ppf((np.arange(50_000) + 0.5) / 50_000))
    assert reach.at(3.5) == pytest.approx((3.5, 3.5), rel=0.01)
    assert reach.scores(np.array([-20, -2, 0, 3.2])) == pytest.approx([20, 2, 0, 3.2], rel=0.02)
