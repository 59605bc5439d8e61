"""What every model promises."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from outlierlab.services.base.errors import InputError
from outlierlab.services.detection.models import MODELS
from outlierlab.services.detection.models.explain import contributions, responsible_cells
from outlierlab.services.detection.models.fitting import FittedModel
from tests.services.detection.models.tables import BY_NAME, cloud, columns_of, every_model, fit, flagged


@pytest.fixture(scope="module", params=BY_NAME)
def trained(request):
    """A table with a gross cell, an infinity, a blank cell, a blank row, a repeated row and a constant column."""
    rows = np.column_stack([cloud(600, 5, 0.5) * [1, 10, 100, 1e4, 1e-4] + 50, np.full(600, 7.0)])
    rows[0, 0], rows[1, 2], rows[2, 1], rows[3], rows[4] = 90, -np.inf, np.nan, np.nan, rows[5]
    return rows, *fit(request.param, rows)


def test_the_models_come_in_the_order_of_the_menu():
    assert [model.name for model in MODELS] == ["ensemble", "lof", "iforest", "eif", "mcd", "ocsvm", "sgd-ocsvm"]


def test_listing_the_models_imports_no_heavy_library():
    code = (
        "import sys, outlierlab.services.detection.models.explain;"
        "print(sorted({'numba', 'scipy', 'sklearn', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_gross_cell_ranks_first_after_the_infinity(trained):
    _, fitted, scores = trained
    assert np.argsort(-scores)[:2].tolist() == [1, 0]
    assert scores[0] > fitted.automatic


def test_only_infinite_and_blank_rows_have_infinite_scores(trained):
    scores = trained[2]
    assert (scores[1], scores[3]) == (np.inf, -np.inf)
    assert np.isfinite(np.delete(scores, [1, 3])).all()


def test_typical_values_are_in_the_columns_own_units(trained):
    rows, fitted, _ = trained
    expected = np.nanquantile(np.delete(rows, 1, axis=0), [0.5, 0.05, 0.95], axis=0).T
    np.testing.assert_allclose([(t.median, t.low, t.high) for t in fitted.typical], expected)


def test_a_constant_column_is_named_in_the_notes(trained):
    assert "Left out for being constant or blank: c5." in trained[1].notes


def test_a_saved_fit_gives_the_training_rows_the_same_scores_bit_for_bit(trained):
    rows, fitted, scores = trained
    loaded = FittedModel.model_validate_json(fitted.model_dump_json())
    assert np.array_equal(loaded.score(columns_of(rows)), scores)
    assert loaded.model_dump_json() == fitted.model_dump_json()


def test_a_score_does_not_depend_on_the_other_rows(trained):
    rows, fitted, _ = trained
    new = rows[:300] * 1.000001
    together = fitted.score(columns_of(new))
    assert [fitted.score(columns_of(new[[row]]))[0] for row in range(40)] == together[:40].tolist()
    assert np.array_equal(fitted.score(columns_of(new[:36:-1])), together[:36:-1])


def test_new_rows_are_judged_by_the_training_rows(trained):
    fitted = trained[1]
    scores = fitted.score(columns_of([[50] * 5 + [7]] + [[50, 5000, 50, 50, 50, 7]] * 100))
    assert scores[0] < fitted.automatic < scores[1:].min()


def test_columns_are_matched_by_name(trained):
    rows, fitted, scores = trained
    columns = dict(reversed(columns_of(rows).items()))
    assert np.array_equal(fitted.score(columns), scores)
    del columns["c2"]
    with pytest.raises(InputError, match="'c2'"):
        fitted.score(columns)


def test_no_rows_give_no_scores(trained):
    fitted, nothing = trained[1], columns_of(np.empty((0, 6)))
    assert fitted.score(nothing).shape == (0,)
    assert contributions(fitted, nothing).shape == responsible_cells(fitted, nothing, 0).shape == (0, 6)


@every_model
def test_a_row_with_an_infinity_changes_no_other_score(name):
    rows = cloud(100, 2)
    assert np.array_equal(fit(name, [*rows, [np.inf, 500]])[1][:-1], fit(name, rows)[1])


@every_model
@pytest.mark.parametrize("units", [(1e-200, 1e200), (1e-9, 1)])
def test_units_do_not_change_the_scores(name, units):
    rows = cloud(200, 2, 0.5)
    np.testing.assert_allclose(fit(name, rows * units)[1], fit(name, rows)[1], rtol=1e-3, atol=1e-2)


@every_model
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_units_work_unscaled(name, unit):
    assert 200 in flagged(name, np.vstack([cloud(200, 2), [15, 0]]) * unit, scale=False)


@pytest.mark.parametrize("name", ["lof", "eif", "ocsvm", "sgd-ocsvm"])
def test_without_scaling_the_larger_column_dominates(name):
    rows = np.vstack([cloud(200, 2), [9, 0]]) * [1, 1e6]
    assert fit(name, rows)[1].argmax() == 200
    assert fit(name, rows, scale=False)[1].argmax() != 200


@every_model
def test_a_collinear_column_does_no_harm(name):
    parts = np.vstack([cloud(500, 2), [15, 0]])
    found = flagged(name, np.column_stack([parts, parts.sum(axis=1)]))
    assert 500 in found and len(found) < 25


@every_model
@pytest.mark.parametrize(
    ("rows", "width", "correlation"), [(2000, 1, 0), (2000, 2, 0.9), (2000, 5, 0), (2500, 20, 0.6)]
)
def test_the_automatic_cutoff_is_no_quota(name, rows, width, correlation):
    share = len(flagged(name, cloud(rows, width, correlation))) / rows
    assert share <= 0.01


@every_model
def test_gross_cells_are_found_in_a_table_that_is_sampled(name):
    rows = cloud(25_000, 4, 0.7)
    rows[np.arange(8), np.arange(8) % 4] = [30, -30, 25, 1e3, -1e6, 1e300, -40, 20]
    assert set(range(8)) <= set(flagged(name, rows))


@every_model
@pytest.mark.parametrize("share", [0.85, 0.95])
def test_a_mostly_zero_column_keeps_most_of_its_other_values(name, share):
    random = np.random.default_rng(0)
    bills = np.where(random.random(2000) < share, 0, random.lognormal(4, 0.7, 2000))
    found = flagged(name, [*bills, 1e5])
    assert 2000 in found and len(found) < 0.3 * (bills > 0).sum()


@every_model
def test_one_odd_row_is_found_among_copies_even_if_the_sample_misses_it(name):
    options = {"max_samples": 100} if name == "lof" else {}
    assert flagged(name, [*np.zeros(60_000), 5], **options) == [60_000]


@every_model
def test_more_columns_than_rows_work(name):
    rows = cloud(40, 60)
    rows[7] += 30
    assert fit(name, rows)[1].argmax() == 7


@every_model
@pytest.mark.parametrize("rows", [np.empty((0, 2)), [[1, 2]], [[1, 2], [300, 4]], [[np.nan, np.nan]] * 5])
def test_too_few_rows_flag_nothing_and_say_why(name, rows):
    fitted, scores = fit(name, rows)
    assert not (scores > fitted.automatic).any()
    assert "at least 3 rows" in fitted.notes[0]
    assert FittedModel.model_validate_json(fitted.model_dump_json()).notes == fitted.notes


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="1 to 500 number columns, not 501"):
        fit("lof", cloud(5, 501))


@pytest.mark.parametrize(
    ("name", "rows", "params"),
    [("lof", 3000, {"max_samples": 500}), ("ocsvm", 6000, {}), ("mcd", 260_000, {}), ("iforest", 21_000, {})],
)
def test_sampling_is_stated_and_every_row_is_scored(name, rows, params):
    table = cloud(rows, 10)
    fitted, scores = fit(name, table, **params)
    assert any(f"of the {rows:,} rows; every row is scored" in note for note in fitted.notes)
    assert np.array_equal(fitted.score(columns_of(table)), scores)


@every_model
def test_progress_rises_to_one_and_can_cancel(name):
    rows, reports = cloud(3000, 3), []
    fit(name, rows, progress=reports.append)
    assert reports == pytest.approx(sorted(reports)) and reports[-1] == 1 and len(set(reports)) > 3

    def cancel(done):
        if done > 0.5:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        fit(name, rows, progress=cancel)


@pytest.mark.parametrize("name", ["ensemble", "iforest", "eif", "sgd-ocsvm"])
def test_the_seed_fixes_the_randomness(name):
    rows = cloud(300, 3)
    assert np.array_equal(fit(name, rows, seed=5)[1], fit(name, rows, seed=5)[1])
    assert not np.array_equal(fit(name, rows, seed=5)[1], fit(name, rows, seed=6)[1])


@every_model
@pytest.mark.filterwarnings("error")
@settings(max_examples=20)
@given(arrays(float, st.tuples(st.integers(3, 12), st.integers(1, 3)), fill=st.nothing()), st.booleans())
def test_any_numbers_give_scores_a_saved_fit_and_cells_to_blame(name, rows, scale):
    fitted, scores = fit(name, rows, scale=scale)
    assert not np.isnan(scores).any()
    assert np.array_equal(FittedModel.model_validate_json(fitted.model_dump_json()).score(columns_of(rows)), scores)
    strange = rows[scores > fitted.automatic]
    cells = responsible_cells(fitted, columns_of(strange), fitted.automatic)
    assert cells.any(axis=1).all() and cells[np.isinf(strange)].all() and not cells[np.isnan(strange)].any()
    assert np.isfinite(contributions(fitted, columns_of(rows))).all()
