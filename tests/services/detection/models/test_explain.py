import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from outlierlab.services.detection.models.explain import contributions, responsible_cells
from tests.services.detection.models.tables import cloud, columns_of, every_model, fit, tumours

PLANTED = np.arange(40)


def with_gross_cells():
    table, random = cloud(2000, 8, 0.6), np.random.default_rng(1)
    wrong = random.integers(8, size=40)
    table[PLANTED, wrong] = random.choice([-1, 1], 40) * random.uniform(5, 30, 40)
    return table * 10.0 ** np.arange(8), wrong


def with_cells_on_the_wrong_side():
    """Each planted value is ordinary for its column, and the opposite of what the rest of its row says."""
    table, random = cloud(2000, 6, 0.9), np.random.default_rng(1)
    wrong = random.integers(6, size=40)
    table[PLANTED] = 1.4 + 0.2 * cloud(40, 6, seed=2)
    table[PLANTED, wrong] = -1.2
    return table, wrong


@every_model
@pytest.mark.parametrize("plant", [with_gross_cells, with_cells_on_the_wrong_side])
def test_the_planted_column_is_named_first(name, plant):
    table, wrong = plant()
    shares = contributions(fit(name, table)[0], columns_of(table[PLANTED]))
    assert (shares.argmax(axis=1) == wrong).mean() >= 0.9
    assert shares.min() >= 0 and shares.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", ["ensemble", "lof", "mcd"])
def test_a_row_odd_only_in_combination_names_both_columns(name):
    table = np.column_stack([cloud(2000, 2, 0.97), cloud(2000, 2, seed=1)])
    table[0] = 1.3, -1.3, 1.3, -1.3
    fitted, scores = fit(name, table)
    shares = contributions(fitted, columns_of(table[:1]))[0]
    assert scores.argmax() == 0 and shares[:2].min() > 0.3


@pytest.mark.parametrize("name", ["ensemble", "lof", "mcd"])
def test_a_cell_at_its_median_is_named_when_the_rest_of_its_row_is_high(name):
    table = cloud(2000, 5, 0.97)
    table[0] = 2, 2, 2, 0, 2
    assert contributions(fit(name, table)[0], columns_of(table[:1])).argmax() == 3


@every_model
def test_the_planted_cell_and_few_others_are_responsible_whatever_rows_come_along(name):
    table, wrong = with_gross_cells()
    fitted, _ = fit(name, table)
    cells = responsible_cells(fitted, columns_of(table[PLANTED]), fitted.automatic)
    assert cells[PLANTED, wrong].mean() >= 0.95 and cells.sum(axis=1).mean() < 1.3
    for row in range(5):
        assert np.array_equal(responsible_cells(fitted, columns_of(table[[row]]), fitted.automatic)[0], cells[row])


@every_model
def test_every_wild_cell_is_responsible_even_where_the_score_has_levelled_off(name):
    fitted, _ = fit(name, cloud(1000, 30))
    rows = np.zeros((2, 30))
    rows[0, [4, 17, 23]], rows[1, :20] = [500, -90, 60], 100
    assert np.array_equal(responsible_cells(fitted, columns_of(rows), fitted.automatic), rows != 0)
    assert set(np.argsort(-contributions(fitted, columns_of(rows))[0])[:3]) == {4, 17, 23}


@every_model
def test_infinities_are_always_responsible_and_blanks_never(name):
    fitted, _ = fit(name, np.column_stack([cloud(300, 3), np.ones(300)]))
    rows = np.array([[np.inf, 0, 0, 1], [np.nan, 40, np.nan, 1], [0, 40, 0, -np.inf], [np.nan, np.nan, np.nan, 1]])
    cells = responsible_cells(fitted, columns_of(rows), fitted.automatic)
    assert cells.astype(int).tolist() == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 1], [0, 0, 0, 1]]
    assert contributions(fitted, columns_of(rows))[:2].tolist() == [[1, 0, 0, 0], [0, 1, 0, 0]]


@every_model
@pytest.mark.parametrize(("related", "others"), [(2, 2), (3, 6), (8, 4)])
def test_related_cells_that_are_extreme_together_are_blamed_together(name, related, others):
    fitted, _ = fit(name, np.column_stack([cloud(2000, related, 0.95), cloud(2000, others, seed=1)]))
    rows = np.column_stack([np.outer([4.5, -6, 9], np.ones(related)), np.full((3, others), 1.2)])
    columns = columns_of(rows)
    cutoff = min(fitted.automatic, 0.99 * fitted.score(columns).min())
    assert np.array_equal(responsible_cells(fitted, columns, cutoff), np.abs(rows) > 4)
    assert contributions(fitted, columns)[:, :related].sum(axis=1).min() > 0.75


@every_model
def test_the_sound_neighbour_of_a_wrong_cell_is_not_blamed(name):
    fitted, _ = fit(name, np.column_stack([cloud(2000, 2, 0.98), cloud(2000, 2, seed=1)]))
    columns = columns_of([[15, 2, 0, 0], [-15, 2, 1, -1], [15, 0, 0, 1]])
    assert responsible_cells(fitted, columns, fitted.automatic).tolist() == [[True, False, False, False]] * 3
    assert contributions(fitted, columns)[:, 0].min() > 0.75


@every_model
def test_a_row_under_the_cutoff_has_one_responsible_cell(name):
    fitted, _ = fit(name, cloud(500, 3))
    rows = [[0.1, 2.2, 0], [np.nan, 0.2, -2], [np.nan, 0, np.nan], [0, 4, 4], [0, 0, 0]]
    cells = responsible_cells(fitted, columns_of(rows), 1e9)
    assert cells.sum(axis=1).tolist() == [1] * 5 and cells[:3].argmax(axis=1).tolist() == [1, 2, 1]


@every_model
def test_two_wild_cells_that_agree_are_blamed_and_not_the_sound_one_that_disagrees(name):
    table = tumours()
    table[29, :2] *= 4
    fitted, columns = fit(name, table)[0], columns_of(table[[29]])
    assert responsible_cells(fitted, columns, fitted.automatic).tolist() == [[True, True, False, False, False]]
    assert contributions(fitted, columns)[0, :2].sum() > 0.9


@every_model
@pytest.mark.parametrize("others", [0, 100])
def test_a_wild_cell_is_not_left_beside_a_wilder_one_whatever_else_is_wrong(name, others):
    table = cloud(1000, 4, 0.8)
    table[2 : 2 + others, 1] = np.linspace(20, 500, others)
    table[:2, :2] = [500, 12], [12, 9000]
    fitted, _ = fit(name, table)
    cells = responsible_cells(fitted, columns_of(table[:2]), min(fitted.automatic, 0.5))
    assert cells[:, :2].all()


@pytest.mark.parametrize("name", ["ensemble", "mcd"])
def test_an_honest_value_in_a_long_tail_is_not_blamed_along_with_a_wild_one(name):
    table = cloud(3000, 3)
    table[:, 0] = np.exp(1.3 * table[:, 0])
    table[0] = 14, 50, 0
    fitted, _ = fit(name, table)
    assert 14 - fitted.typical[0].median > 6 * fitted.scaling.axes[0].spread
    cutoff = max(fitted.automatic, 1.1 * fitted.score(columns_of([[14, 0, 0]]))[0])
    assert responsible_cells(fitted, columns_of(table[:1]), cutoff).tolist() == [[False, True, False]]


def economy():
    """Output, consumption and investment that grow fivefold, so that 0 is only two SDs down; and two rates."""
    noise = cloud(200, 5)
    trend = np.geomspace(1, 5, 200)[:, None] * [2700, 1700, 300] * np.exp(noise[:, :3] * [0.01, 0.01, 0.08])
    return np.column_stack([trend, 6 + noise[:, 3], 4 + 3 * noise[:, 4]])


@every_model
@pytest.mark.parametrize("factor", [0.1, 0.001, 0])
@pytest.mark.parametrize(
    ("table", "wrong"), [(economy(), [0, 1]), (-economy(), [0, 1]), (load_breast_cancer().data[:, :6], [0, 2])]
)
def test_related_cells_that_are_too_small_together_are_blamed_and_not_their_sound_neighbour(name, factor, table, wrong):
    table, rows = table.copy(), [50, 85, 145]
    table[np.ix_(rows, wrong)] *= factor
    fitted, columns = fit(name, table)[0], columns_of(table[rows])
    cells = responsible_cells(fitted, columns, fitted.automatic)
    assert [np.flatnonzero(row).tolist() for row in cells] == [wrong] * 3
    if name in ("ensemble", "mcd"):
        assert contributions(fitted, columns)[:, wrong].sum(axis=1).min() > 0.6


@pytest.mark.parametrize("name", ["ensemble", "mcd"])
def test_the_smallest_honest_values_are_not_blamed_for_a_wrong_cell_beside_them(name):
    table = economy()
    table[0, 2] *= 4
    fitted, _ = fit(name, table)
    assert np.flatnonzero(responsible_cells(fitted, columns_of(table[:1]), fitted.automatic)).tolist() == [2]


def test_a_rare_zero_count_and_a_common_zero_amount_are_not_blamed_along_with_a_wild_cell():
    random = np.random.default_rng(0)
    table = np.column_stack([1 + random.poisson(4, 500), random.uniform(50, 100, 500), cloud(500, 1)])
    table[:100, 1], table[0] = 0, (0, 0, 40)
    fitted, scores = fit("ensemble", table)
    assert responsible_cells(fitted, columns_of(table[:1]), scores[0] / 2).tolist() == [[False, False, True]]
