import numpy as np
import pytest
from sklearn.ensemble import IsolationForest

from outlierlab.services.base.errors import InputError
from tests.services.detection.models.tables import cloud, columns_of, fit


@pytest.mark.parametrize(("rows", "trees", "per_tree"), [(2000, 100, 256), (90, 130, 90), (1000, 20, 700)])
def test_scores_equal_scikit_learns(rows, trees, per_tree):
    table = cloud(rows, 4, 0.5)
    table[:, 3] = table[:, 3].round()
    peer = IsolationForest(n_estimators=trees, max_samples=per_tree, random_state=3).fit(table)
    scores = fit("iforest", table, seed=3, n_estimators=trees, max_samples=per_tree)[1]
    np.testing.assert_allclose(scores, -peer.score_samples(table), rtol=1e-9)


@pytest.mark.parametrize("name", ["iforest", "eif"])
def test_scores_keep_rising_beyond_the_rows_the_trees_saw(name):
    scores = fit(name, cloud(2000, 2))[0].score(columns_of([(value, 0) for value in (5, 12, 20, 100, 1e4)]))
    assert (np.diff(scores) > 0).all() and scores[-1] < 1


def published_paths(sample, queries, depth, random):
    """Path lengths through one extended tree, by plain recursion."""
    count = len(sample)
    if depth == 0 or count <= 1:
        rest = 2 * (np.log(count - 1) + np.euler_gamma) - 2 * (count - 1) / count if count > 2 else max(count - 1, 0)
        return np.full(len(queries), rest, float)
    normal, through = random.normal(size=sample.shape[1]), random.uniform(sample.min(axis=0), sample.max(axis=0))
    rows_left, queries_left = (sample - through) @ normal <= 0, (queries - through) @ normal <= 0
    paths = np.empty(len(queries))
    paths[queries_left] = published_paths(sample[rows_left], queries[queries_left], depth - 1, random)
    paths[~queries_left] = published_paths(sample[~rows_left], queries[~queries_left], depth - 1, random)
    return paths + 1


def test_extended_scores_agree_with_the_published_recursion():
    table, random = cloud(64, 3, 0.6), np.random.default_rng(1)
    paths = np.mean([published_paths(table, table, 6, random) for _ in range(600)], axis=0)
    expected = 2 ** (-paths / (2 * (np.log(63) + np.euler_gamma) - 2 * 63 / 64))
    np.testing.assert_allclose(fit("eif", table, scale=False, n_estimators=1000)[1], expected, atol=0.02)


@pytest.mark.parametrize("level", [0, 2, 4])
def test_each_cut_slants_across_one_more_column_than_the_level(level):
    normals = fit("eif", cloud(100, 5), extension_level=level, n_estimators=10)[0].scorer.normals
    assert ((normals != 0).sum(axis=1) == level + 1).all() and (normals != 0).any(axis=0).all()


def test_a_level_beyond_the_columns_is_refused():
    with pytest.raises(InputError, match=r"at most 2, one less than the columns, not 3"):
        fit("eif", cloud(50, 3), extension_level=3)


def test_a_forest_too_large_to_keep_is_refused():
    with pytest.raises(InputError, match="fewer trees"):
        fit("eif", cloud(4096, 20), n_estimators=1000, max_samples=4096)
