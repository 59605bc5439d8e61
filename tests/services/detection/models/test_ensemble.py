import numpy as np
from scipy.spatial.distance import cdist

from outlierlab.services.detection.models.kernels.products import nearest_of_few
from tests.services.detection.models.tables import cloud, columns_of, fit, flagged


def test_rows_show_how_many_members_agree():
    table = cloud(2000, 2, 0.95)
    table[:5] = [30, -30], [1.2, -1.2], [0, 0], [np.inf, 0], [np.nan, np.nan]
    fitted, scores = fit("ensemble", table)
    votes, members = fitted.agreement(columns_of(table))
    assert members == 4 and votes[[0, 2, 3, 4]].tolist() == [4, 0, 4, 0]
    assert 0 < votes[1] < 4
    assert votes[scores > fitted.automatic].all()


def test_a_single_model_has_no_votes():
    assert fit("mcd", cloud(50, 2))[0].agreement(columns_of(cloud(5, 2))) is None


def test_it_finds_a_row_in_the_hole_of_a_ring():
    angles = np.linspace(0, 2 * np.pi, 2000)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) + 0.02 * cloud(2000, 2)
    assert flagged("ensemble", [*ring, [0, 0]]) == [2000]


def test_it_finds_a_tight_group_of_outliers():
    table = cloud(1000, 5)
    table[:60] = 8 + 0.1 * table[:60]
    assert set(range(60)) <= set(flagged("ensemble", table))


def test_it_leaves_most_of_a_skewed_table_alone():
    assert len(flagged("ensemble", np.exp(cloud(3000, 5, 0.5)))) < 100


def test_the_nearest_of_a_group_is_never_the_row_itself():
    rows = cloud(300, 5)
    groups = rows[:20].reshape(2, 10, 5)
    for metric in ("cityblock", "euclidean"):
        distances = cdist(rows, rows[:20], metric)
        expected = np.where(distances > 0, distances, np.inf).reshape(300, 2, 10).min(axis=2).mean(axis=1)
        np.testing.assert_allclose(nearest_of_few(groups, rows.T.copy(), metric == "cityblock"), expected)
