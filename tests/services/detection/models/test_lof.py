import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import LocalOutlierFactor

from outlierlab.services.detection.models import lof
from outlierlab.services.detection.models.kernels import neighbours
from tests.services.detection.models.tables import cloud, columns_of, fit, flagged


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(("rows", "width", "k"), [(3000, 2, 20), (1025, 7, 5), (700, 30, 200), (128, 1, 1)])
def test_scores_equal_scikit_learns_for_training_and_new_rows(metric, rows, width, k):
    table, new = cloud(rows, width, 0.5), 2 * cloud(200, width, seed=1)
    fitted, scores = fit("lof", table, scale=False, n_neighbors=k, metric=metric)
    peer = LocalOutlierFactor(k, metric=metric, novelty=True).fit(table)
    np.testing.assert_allclose(scores, -peer.negative_outlier_factor_, rtol=1e-4)
    np.testing.assert_allclose(fitted.score(columns_of(new)), -peer.score_samples(new), rtol=1e-4)


def test_a_few_copies_count_as_that_many_neighbours():
    table = cloud(300, 3)
    table = np.vstack([table, table[:100], table[:30]])
    peer = LocalOutlierFactor(10).fit(table)
    np.testing.assert_allclose(fit("lof", table, scale=False, n_neighbors=10)[1], -peer.negative_outlier_factor_, 1e-6)


@pytest.mark.parametrize("arranged", [True, False])
def test_equal_distances_go_to_the_earlier_point_in_any_order_of_the_points(arranged):
    points = np.random.default_rng(0).integers(0, 6, (3, 1000)).astype(float)
    if arranged:
        points = points.take(neighbours.arrange(points), axis=1)
    leaves, lows, highs = neighbours.build(points)
    homes = neighbours.home_leaves(points, len(leaves), lows, highs)
    _, places = neighbours.search(points, homes, leaves, lows, highs, 12, neighbours.EUCLIDEAN)
    assert np.array_equal(places, np.argsort(cdist(points.T, points.T), axis=1, kind="stable")[:, :12])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_scipys_tree_and_ours_give_the_same_scores_ties_included(monkeypatch, width, decimals, metric):
    table, new = (3 * cloud(1500, width)).round(decimals), (9 * cloud(200, width, seed=1)).round(decimals)
    new[0] = 1e300

    def scores():
        fitted, own = fit("lof", table, metric=metric)
        return np.append(own, fitted.score(columns_of(new)))

    by_scipy = scores()
    monkeypatch.setattr(lof, "_OWN_TREE_FROM", 1)
    np.testing.assert_array_equal(by_scipy, scores())


def test_values_that_differ_by_rounding_alone_are_one_value():
    assert flagged("lof", [0.3] * 30 + [0.1 + 0.2] * 30 + [*np.linspace(0, 0.6, 40), 9]) == [100]


def test_a_row_between_two_clusters_is_found():
    assert 600 in flagged("lof", [*cloud(300, 2) - 20, *cloud(300, 2, seed=1) + 20, [0, 0]])


def test_a_small_table_gets_fewer_neighbours_and_says_so():
    assert "Each row is compared with 6 neighbours, half of the 12 rows." in fit("lof", cloud(12, 2))[0].notes


def test_rows_tied_for_the_last_place_share_it():
    # The nearest neighbour of 2 is half 0, whose density is 1 / 1, and half 4, whose density is 1 / 0.5.
    assert fit("lof", [-1, 0, 2, 4, 4.5], scale=False, n_neighbors=1)[1][2] == pytest.approx(2 * (1 + 2) / 2)
