import numpy as np
import pytest

from outlierlab.services.recipes.recipe import Recipe
from tests.services.detection.models.tables import cloud, flagged

pytestmark = pytest.mark.parametrize("name", ["eif", "ocsvm", "sgd-ocsvm"])


@pytest.mark.parametrize(("correlation", "others"), [(0.95, 2), (0.99, 6)])
def test_whitening_finds_rows_that_are_odd_only_in_combination(name, correlation, others):
    table = np.column_stack([cloud(1000, 2, correlation, seed=8), cloud(1000, others, seed=9)])
    table[:2, :2] = [1.6, -1.6], [-1.6, 1.6]
    found = flagged(name, table)
    assert found[:2] == [0, 1] and len(found) < 12
    assert not {0, 1} <= set(flagged(name, table, inputs="plain"))


@pytest.mark.parametrize(("format", "inputs"), [(1, "plain"), (2, "whitened")])
def test_a_recipe_of_format_1_is_not_whitened(name, format, inputs):
    recipe = Recipe.checked({"format": format, "steps": [{"columns": ["x"], "method": name}]})
    assert recipe.steps[0].params["inputs"] == inputs
