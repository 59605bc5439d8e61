from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chi2
from sklearn.covariance import MinCovDet

from outlierlab.services.base.parallel import no_progress
from outlierlab.services.detection.models.covariance import fast_mcd
from outlierlab.services.recipes.recipe import Recipe
from tests.services.detection.models.tables import cloud, fit, flagged, tumours


def log_determinant(rows):
    return np.linalg.slogdet(np.cov(rows.T, ddof=0))[1]


def test_the_search_finds_the_best_of_all_subsets():
    table = np.exp(cloud(14, 2, 0.5))
    best = min(log_determinant(table[list(subset)]) for subset in combinations(range(14), 9))
    found = fast_mcd(table.T.copy(), 9 / 14, 0, np.random.default_rng(0), no_progress)
    assert found.log_determinant == pytest.approx(best)


def test_scores_and_determinant_match_scikit_learns():
    table = cloud(3000, 4, 0.6)
    table[:600] += [6, -6, 0, 0]
    peer = MinCovDet(random_state=0).fit(table)
    found = fast_mcd(table.T.copy(), peer.raw_support_.mean(), 0, np.random.default_rng(0), no_progress)
    assert found.log_determinant <= log_determinant(table[peer.raw_support_]) + 1e-6
    np.testing.assert_allclose(fit("mcd", table)[1], peer.mahalanobis(table), rtol=0.03, atol=0.03)


def test_full_support_gives_scikit_learns_scores_exactly():
    table = cloud(1000, 3, 0.6)
    peer = MinCovDet(support_fraction=1, random_state=0).fit(table)
    np.testing.assert_allclose(fit("mcd", table, support_fraction=1)[1], peer.mahalanobis(table), rtol=1e-8)


def test_the_cutoff_counts_only_independent_columns():
    parts = cloud(500, 2)
    for table in (parts, np.column_stack([parts, parts.sum(axis=1)])):
        assert fit("mcd", table, limit="chi-square")[0].automatic == pytest.approx(chi2.ppf(0.975, 2))


def test_a_wrong_total_is_flagged_but_a_rounded_one_is_not():
    parts = 100 + 10 * cloud(1000, 2)
    table = np.column_stack([parts, parts.sum(axis=1)]).round(2)
    table[0, 2] += 1
    found = flagged("mcd", table)
    assert 0 in found and len(found) < 50


def test_small_clean_tables_lose_few_rows():
    assert np.mean([len(flagged("mcd", cloud(100, 10, seed=seed))) for seed in range(5)]) < 6


def test_a_yes_or_no_column_does_not_flag_its_minority():
    assert len(flagged("mcd", np.column_stack([cloud(1000, 2), np.arange(1000) % 4 == 0]))) < 40


def test_the_chi_square_limit_points_skewed_data_to_the_ensemble():
    assert "Ensemble" in fit("mcd", np.exp(cloud(500, 3)), limit="chi-square")[0].notes[-1]


@pytest.mark.parametrize("width", [1, 2, 5, 10])
@pytest.mark.parametrize("skew", [0.5, 1])
def test_skewed_data_keeps_its_tail_and_loses_its_wild_value(width, skew):
    table = np.exp(skew * cloud(2000, width, 0.4, seed=3))
    table[0, 0] = 5 * table.max()
    found = flagged("mcd", table)
    assert 0 in found and len(found) < 50


def test_chance_gaps_in_a_small_skewed_table_do_not_end_its_tail():
    assert np.mean([len(flagged("mcd", np.exp(cloud(80, 3, seed=seed)))) for seed in range(10)]) < 4


@pytest.mark.parametrize(("outliers", "shift"), [(100, 8), (190, 8), (250, 80), (400, 80)])
def test_a_large_group_of_outliers_is_not_taken_for_a_tail(outliers, shift):
    table = cloud(1000, 3)
    table[:outliers] += shift
    found = flagged("mcd", table)
    assert found[:outliers] == list(range(outliers)) and len(found) < outliers + 10


@pytest.mark.parametrize(("format", "limit"), [(1, "chi-square"), (2, "adjusted")])
def test_a_recipe_of_format_1_keeps_the_chi_square_limit(format, limit):
    steps = [{"columns": ["x"], "method": "mcd", "params": {"support_fraction": 0.8}}, {"columns": ["x"]}]
    mcd, other = Recipe.checked({"format": format, "steps": steps}).steps
    assert (mcd.params["limit"], mcd.params["support_fraction"]) == (limit, 0.8) and "limit" not in other.params


def test_a_very_long_tail_does_not_hide_a_wild_value():
    table = np.exp(1.5 * cloud(2000, 1))
    table[0] = 1.2 * table.max()
    found = flagged("mcd", table)
    assert 0 in found and len(found) < 60


@pytest.mark.parametrize("size", [250, 450])
def test_a_large_cluster_nearby_belongs_to_the_table_except_under_the_chi_square_limit(size):
    table = cloud(1000, 3)
    table[:size] += 8
    table[-1, 0] = 30
    found = flagged("mcd", table)
    assert 999 in found and len(found) < 20 and len(flagged("mcd", table, limit="chi-square")) > size


@pytest.mark.parametrize("wrong", [1, 25])
def test_gross_errors_are_flagged_beside_columns_on_a_thin_curve(wrong):
    table = tumours()
    table[:wrong, 3] = 5 * table[:, 3].max()
    found = flagged("mcd", table)
    assert found[:wrong] == list(range(wrong)) and len(found) < wrong + 25


def test_a_radius_and_perimeter_that_disagree_are_flagged():
    table = tumours()
    table[20, :2] = np.quantile(table[:, 0], 0.25), np.quantile(table[:, 1], 0.75)
    assert 20 in flagged("mcd", table)


def test_errors_of_every_size_beside_a_bell_shaped_cloud_are_not_taken_for_its_tail():
    table = cloud(2000, 10)
    table[:200, 0] = np.linspace(5, 30, 200)
    assert set(range(30, 200)) <= set(flagged("mcd", table))


def test_the_note_on_many_flags_states_no_share_since_the_cutoff_can_move():
    assert not any("%" in note for note in fit("mcd", np.exp(cloud(500, 3)), limit="chi-square")[0].notes)
