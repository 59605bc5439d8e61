"""Published results, and small tables on which other tools go wrong."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from outlierlab.services.detection.models.cutoff import share_cutoff
from outlierlab.services.detection.models.explain import contributions, responsible_cells
from tests.services.detection.models.tables import BY_NAME, cloud, columns_of, every_model, fit, flagged


@pytest.fixture(scope="module")
def titanic(shared_data):
    passengers = pd.read_csv(shared_data / "titanic.csv")[["age", "fare", "survived"]].dropna()
    return train_test_split(passengers, test_size=0.3, random_state=0)[0][["age", "fare"]].to_numpy()


@pytest.fixture(scope="module")
def labelled(shared_data):
    frames = {path.stem: pd.read_parquet(path) for path in sorted((shared_data / "labelled").glob("*.parquet"))}
    return {name: (frame.drop(columns="label").to_numpy(), frame["label"]) for name, frame in frames.items()}


def auroc(name, table, **params):
    rows, labels = table
    return roc_auc_score(labels, fit(name, rows, **params)[1])


def test_titanic_lof_keeps_701_rows(titanic):
    assert (fit("lof", titanic, scale=False, n_neighbors=20)[1] <= 1.5).sum() == 701


@pytest.mark.parametrize("name", ["iforest", "mcd"])
def test_titanic_keeps_658_rows_without_its_top_tenth(titanic, name):
    scores = fit(name, titanic, scale=False)[1]
    assert (scores <= share_cutoff(np.sort(scores), 0.1)).sum() == 658


def test_titanic_has_726_rows_inside_the_svm_boundary(titanic):
    assert (fit("ocsvm", titanic, scale=False, nu=0.01)[1] <= 0).sum() == 726


@pytest.mark.parametrize(("name", "params"), [("mcd", {}), ("mcd", {"limit": "chi-square"}), ("ensemble", {})])
def test_hbk_has_exactly_its_first_fourteen_rows_flagged(shared_data, name, params):
    table = pd.read_csv(shared_data / "classic" / "hbk.csv")[["X1", "X2", "X3"]]
    assert flagged(name, table, **params) == list(range(14))


def test_blank_ages_get_no_ordinary_passenger_flagged_by_lof(shared_data):
    passengers = pd.read_csv(shared_data / "titanic.csv")[["age", "fare"]]
    found = passengers.iloc[flagged("lof", passengers)]
    assert 0 < len(found) < 15 and not (found["age"].between(20, 40) & found["fare"].between(7, 30)).any()


@every_model
@pytest.mark.parametrize(
    ("file", "rows", "blamed"), [("orders", [9, 19], ["units", "total"]), ("combo", [702, 860], ["height", "weight"])]
)
def test_reported_rows_are_blamed_on_their_two_related_columns(shared_data, name, file, rows, blamed):
    table = pd.read_csv(shared_data / "reported" / f"{file}.csv").select_dtypes("number")
    (fitted, scores), right = fit(name, table), table.columns.isin(blamed)
    columns = columns_of(table.iloc[rows])
    assert (responsible_cells(fitted, columns, min(fitted.automatic, 0.99 * scores[rows].min())) == right).all()
    assert contributions(fitted, columns)[:, right].min() > 0.3


@pytest.mark.parametrize("name", [name for name in BY_NAME if name != "iforest"])
def test_reported_rows_that_are_odd_in_combination_are_found(shared_data, name):
    found = flagged(name, pd.read_csv(shared_data / "reported" / "combo.csv").select_dtypes("number"))
    assert {100, 301, 502, 703, 904} <= set(found) and len(found) < 15


def test_lof_gives_the_textbook_factors_of_four_points():
    scores = fit("lof", [(0, 0), (0, 1), (1, 1), (3, 0)], scale=False, n_neighbors=2, metric="manhattan")[1]
    np.testing.assert_allclose(scores, [0.875, 4 / 3, 0.875, 2])


def test_slanted_cuts_do_better_on_ionosphere(labelled):
    assert auroc("iforest", labelled["ionosphere"]) == pytest.approx(0.85, abs=0.02)
    assert auroc("eif", labelled["ionosphere"], extension_level=0) == pytest.approx(0.85, abs=0.02)
    assert auroc("eif", labelled["ionosphere"], extension_level=31) == pytest.approx(0.90, abs=0.02)


@pytest.mark.parametrize("name", ["lof", "iforest", "mcd"])
def test_mean_auroc_keeps_up_with_scikit_learn(shared_data, labelled, name):
    reference = json.loads((shared_data / "labelled" / "auroc.json").read_text())
    ours = np.mean([auroc(name, table) for table in labelled.values()])
    assert ours >= np.mean([figures[name] for figures in reference.values()]) - 0.01


def test_the_ensemble_beats_every_single_model(labelled):
    assert np.mean([auroc("ensemble", table) for table in labelled.values()]) >= 0.88


def test_repeated_values_do_not_make_their_neighbours_outliers():
    assert flagged("lof", [5] * 6 + [5.1, 5.2, 5.3, 5.4, 5.5, 5.6, 50], n_neighbors=3) == [12]


def test_a_row_is_not_its_own_neighbour():
    assert fit("lof", [1, 2, 4, 8, 20], n_neighbors=2)[1][-1] == pytest.approx(4.2, abs=0.005)


@every_model
def test_identical_rows_flag_nothing(name):
    fitted, scores = fit(name, [(7, 7)] * 20)
    assert scores.max() <= min(fitted.automatic, share_cutoff(np.sort(scores), 0.1))
    assert "constant" in fitted.notes[0]


@every_model
def test_evenly_spread_values_flag_nothing(name):
    assert flagged(name, range(1, 51)) == []


@every_model
@pytest.mark.parametrize("scale", [True, False])
def test_a_large_offset_loses_no_precision(name, scale):
    scores = fit(name, np.array([*range(20), 60]) + 1.7e12, scale=scale)[1]
    assert scores[-1] > scores[:-1].max()


@every_model
def test_one_gross_value_among_twenty_is_the_only_one_flagged(name):
    assert flagged(name, [*range(1, 21), 1000]) == [20]


def test_mcd_names_a_tied_column_and_still_finds_its_outlier():
    fitted, scores = fit("mcd", [2] * 7 + [3, 4, 90])
    assert np.flatnonzero(scores > fitted.automatic).tolist() == [9]
    assert any("one value fills too many rows" in note and "c0" in note for note in fitted.notes)


@every_model
@pytest.mark.parametrize("rows", [60, 1000, 30_000])
def test_age_400_is_found_beside_large_incomes(name, rows):
    people = cloud(rows, 2) * [12, 15_000] + [42, 55_000]
    people[0] = 400, 55_000
    fitted, scores = fit(name, people)
    assert scores.argmax() == 0 and scores[0] > fitted.automatic


def test_a_forest_may_ask_for_more_rows_than_there_are():
    assert 100 in flagged("eif", [*cloud(100, 3), [0, 12, 0]], max_samples=256)
