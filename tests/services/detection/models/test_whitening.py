import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from outlierlab.services.recipes.recipe import Recipe
from tests.services.detection.models.tables import cloud, fit, flagged

pytestmark = pytest.mark.parametrize("name", ["eif", "ocsvm", "sgd-ocsvm"])


@pytest.mark.parametrize(("correlation", "others"), [(0.95, 2), (0.99, 6)])
def test_whitening_finds_rows_that_are_odd_only_in_combination(name, correlation, others):
    table = np.column_stack([cloud(1000, 2, correlation, seed=8), cloud(1000, others, seed=9)])
    table[:2, :2] = [1.6, -1.6], [-1.6, 1.6]
    found = flagged(name, table)
    assert found[:2] == [0, 1] and len(found) < 12
    assert not {0, 1} <= set(flagged(name, table, inputs="plain"))


def test_rows_that_break_a_looser_relation_rank_near_the_top(name):
    table, rows = load_diabetes(scaled=False).data[:, [4, 5, 0, 2, 3]], [20, 120, 220, 320]
    low, high = np.quantile(table[:, :2], [0.1, 0.9], axis=0)
    table[rows, :2] = [[high[0], low[1]], [low[0], high[1]]] * 2
    assert set(rows) <= set(np.argsort(-fit(name, table)[1])[:20])


@pytest.mark.parametrize(("format", "inputs"), [(1, "plain"), (2, "whitened")])
def test_a_recipe_of_format_1_is_not_whitened(name, format, inputs):
    recipe = Recipe.checked({"format": format, "steps": [{"columns": ["x"], "method": name}]})
    assert recipe.steps[0].params["inputs"] == inputs
