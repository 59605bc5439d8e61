"""A blank is never the reason for a flag."""

import numpy as np
import pytest

from outlierlab.services.detection.models.fitting import FittedModel
from tests.services.detection.models.tables import cloud, columns_of, every_model, fit, flagged, tumours


def with_blanks(table, share):
    return np.where(np.random.default_rng(5).random(table.shape) < share, np.nan, table)


def related(seed):
    return cloud(1000, 4, 0.97, seed)


def skewed(seed):
    return np.exp(0.7 * cloud(1000, 3, 0.6, seed))


def clustered(seed):
    return cloud(1000, 3, seed=seed) + np.outer(np.arange(1000) % 2, [20, 0, 0])


def summed(seed):
    parts = 100 + 10 * cloud(1000, 3, seed=seed)
    return np.column_stack([parts, parts.sum(axis=1)]).round(2)


@every_model
@pytest.mark.parametrize("make", [related, skewed, clustered, summed])
def test_blanking_cells_of_new_rows_flags_none_of_them(name, make):
    fitted, new = fit(name, make(0))[0], make(1)
    ordinary = new[fitted.score(columns_of(new)) <= fitted.automatic]
    assert (fitted.score(columns_of(with_blanks(ordinary, 0.3))) > fitted.automatic).sum() <= 1


@every_model
@pytest.mark.parametrize("make", [related, skewed, summed])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_a_wild_value_beside_a_blank_is_found_and_little_else(name, make, share):
    table = make(0)
    holed = with_blanks(table, share)
    holed[0, :2] = table[:, 0].max() + 20 * table[:, 0].std(), np.nan
    found = flagged(name, holed)
    assert 0 in found and len(found) <= len(flagged(name, table)) + 10


@every_model
def test_a_table_without_a_complete_row_works(name):
    table = related(0)
    table[0, 1] = 25
    table[np.arange(1000), np.arange(1000) % 4] = np.nan
    fitted, scores = fit(name, table)
    assert scores.argmax() == 0 and 1 <= (scores > fitted.automatic).sum() < 15
    assert "A row with a blank is judged by its other cells." in fitted.notes
    assert [fitted.score(columns_of(table[[row]]))[0] for row in range(8)] == scores[:8].tolist()


def test_blanks_do_not_pile_up_beside_ordinary_rows():
    table = cloud(1500, 2)
    whole = fit("lof", table)[1]
    table[::3, 0] = np.nan
    assert all(np.nanmax(np.abs(table[row])) > 2 for row in flagged("lof", table))
    complete = ~np.isnan(table[:, 0])
    alone = fit("lof", table[complete])[1]
    assert np.abs(fit("lof", table)[1][complete] - alone).mean() < 1.25 * np.abs(whole[complete] - alone).mean()


def test_a_cluster_that_always_has_a_blank_is_still_a_cluster():
    table = cloud(1000, 3)
    table[:200] += [12, 12, np.nan]
    assert len(flagged("lof", table)) < 10


def test_mcd_scores_the_distance_in_the_known_columns():
    fitted, _ = fit("mcd", related(0))
    line = np.column_stack([np.linspace(0, 4, 4001), np.full((4001, 3), 2)])
    least = fitted.score(columns_of(line)).min()
    assert fitted.score(columns_of([[np.nan, 2, 2, 2]]))[0] == pytest.approx(least, rel=1e-5)


@every_model
def test_a_fit_saved_without_donors_takes_a_blank_for_the_median(name):
    table = related(0)
    earlier = FittedModel.model_validate(fit(name, table)[0].model_dump(exclude={"donors"}))
    blank, median = earlier.score(columns_of([[np.nan, 2, 2, 2], [np.median(table[:, 0]), 2, 2, 2]]))
    assert blank == pytest.approx(median)


@every_model
@pytest.mark.parametrize(("column", "known"), [(0, 0.5), (1, 0.7), (2, 0.5)])
def test_a_column_whose_largest_values_are_blank_gets_their_rows_no_more_flags(name, column, known):
    table = tumours()
    whole = flagged(name, table)
    table[table[:, column] > np.quantile(table[:, column], known), column] = np.nan
    assert len(flagged(name, table)) <= len(whole) + 6


@every_model
def test_blanks_that_are_commoner_among_large_values_do_not_lower_the_cutoff(name):
    table = np.exp(0.7 * cloud(1000, 3, 0.95))
    whole = flagged(name, table)
    table[(table[:, 0] > np.quantile(table[:, 0], 0.7)) & (np.random.default_rng(0).random(1000) < 0.6), 0] = np.nan
    assert len(flagged(name, table)) <= len(whole) + 6
