import pickle
from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, root_mean_squared_error

from outlierlab.services.base.errors import InputError
from outlierlab.services.base.runner import Runner
from outlierlab.services.baseline import compare_models, inputs
from outlierlab.services.recipes.recipe import Decision, Recipe, Split, Step
from tests.services.exports.cases import FARE, STEPS, fitted_on, trips

TRIM = Step(columns=["a"], method="iqr", params={"threshold": 3}, handling="trim")
IMPUTE = TRIM.but(handling="impute")
SPLIT = Split()


class Elsewhere(Runner):
    """Runs a pickled copy of the work and sends the result back as JSON, as a cluster would."""

    def run(self, cache, label, work, kind):
        self.shares = []
        return kind.model_validate_json(pickle.loads(pickle.dumps(work))(progress=self.shares.append).model_dump_json())


class Spy(Runner):
    """Gives what the models would be trained and judged on, without training them."""

    def run(self, cache, label, work, kind):
        self.key = cache.key
        return work.args[0]


def columns_of(size=600, seed=0, typos=True):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, size))
    y = 3 * a + b + rng.normal(0, 0.5, size)
    return {"a": np.where(typos & (np.arange(size) % 25 == 0), 500.0, a), "b": b, "y": y}


def outcome_of(columns, *steps, split=SPLIT, **fields):
    return fitted_on(pa.table(columns), Recipe(steps=steps, split=split, **{"target": "y", **fields}))


def compared(columns, *steps, **fields):
    return compare_models(outcome_of(columns, *steps, **fields), Runner())


def seen(columns, *steps, **fields):
    return compare_models(outcome_of(columns, *steps, **fields), Spy())


def test_mending_typos_helps_a_linear_regression_by_what_scikit_learn_measures():
    columns, runner = columns_of(), Elsewhere()
    outcome = outcome_of(columns, IMPUTE)
    comparison = compare_models(outcome, runner)
    train, test = (part.table.rows for part in outcome.parts)
    X, y = np.column_stack([columns["a"], columns["b"]]), columns["y"]
    mended = np.where(X == 500, np.median(X[train, 0][X[train, 0] < 500]), X)
    expected = [
        root_mean_squared_error(y[test], LinearRegression().fit(x[train], y[train]).predict(x[test]))
        for x in (X, mended)
    ]
    linear = comparison.baselines[0]
    assert [linear.raw, linear.handled] == pytest.approx(expected, rel=0.01)
    assert linear.interval[0] < linear.difference == pytest.approx(linear.handled - linear.raw)
    assert linear.interval[1] < 0
    assert (linear.finding, linear.conclusion[:14]) == ("better", "Handling helps")
    assert (comparison.task, comparison.metric, comparison.features) == ("regression", "RMSE", ("a", "b"))
    assert (comparison.raw_rows, comparison.handled_rows, comparison.test_rows) == (420, 420, 180)
    assert runner.shares == sorted(runner.shares)
    assert runner.shares[-1] == 1


def test_classes_are_judged_by_the_brier_score():
    columns = columns_of()
    columns["y"] = np.where(columns["y"] > 0, "yes", "no")
    outcome = outcome_of(columns, IMPUTE)
    comparison = compare_models(outcome, Runner())
    train, test = (part.table.rows for part in outcome.parts)
    X, y = np.column_stack([columns["a"], columns["b"]]), columns["y"] == "yes"
    X = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
    chances = LogisticRegression().fit(X[train], y[train]).predict_proba(X[test])[:, 1]
    assert comparison.task == "classification"
    assert comparison.baselines[0].raw == pytest.approx(brier_score_loss(y[test], chances), rel=0.01)
    assert comparison.baselines[0].finding == "better"


def test_flattening_real_values_hurts_both_models():
    step = Step(columns=["a"], method="range", params={"lower": -0.3, "upper": 0.3}, handling="cap")
    assert [baseline.finding for baseline in compared(columns_of(typos=False), step).baselines] == ["worse", "worse"]


def test_a_recipe_that_changes_nothing_makes_no_difference():
    for baseline in compared(columns_of(), TRIM.but(handling="flag", columns=["a", "y"])).baselines:
        assert (baseline.difference, baseline.interval, baseline.finding) == (0, (0, 0), "unclear")
        assert baseline.conclusion.startswith("No difference")


def test_the_luck_of_training_is_not_taken_for_a_difference_however_many_test_rows_there_are():
    """Trimming on a column of noise drops a few rows at random. An interval over test rows alone mostly errs here."""
    baselines = []
    for seed in range(6):
        columns = {**columns_of(8000, seed, typos=False), "noise": np.random.default_rng(seed + 99).random(8000)}
        step = Step(columns=["noise"], method="range", params={"upper": 0.97}, handling="trim")
        baselines += compared(columns, step, split=Split(test_size=0.98)).baselines
    assert sum(baseline.conclusion.startswith("No clear difference") for baseline in baselines) >= 11


def test_both_sides_face_every_test_row_and_its_original_target():
    columns = columns_of()
    columns["y"][::7] = 1000
    steps = TRIM, Step(columns=["y"], method="iqr", handling="cap")
    marked = [
        Decision(row=int(row) + 1, verdict="outlier") for row in outcome_of(columns, TRIM).parts[1].table.rows[:9]
    ]
    plain = seen(columns, TRIM.but(handling="flag"))
    experiment = seen(columns, *steps, split=Split(trim_test=True), decisions=marked)
    np.testing.assert_array_equal(experiment.test_answers, plain.test_answers)
    np.testing.assert_array_equal(experiment.handled.test_features, plain.raw.test_features)
    assert len(experiment.test_answers) == 180
    assert len(experiment.handled.answers) < len(experiment.raw.answers)
    assert experiment.handled.answers.max() < experiment.raw.answers.max()


@pytest.mark.parametrize(
    "step",
    [
        Step(columns=["a", "b"], method="hampel", params={"order_by": "y"}, handling="cap"),
        Step(columns=["a"], method="iqr", handling="impute", options={"fill": "knn"}),
    ],
    ids=["ordered by it", "filled from similar rows"],
)
def test_the_test_target_never_reaches_the_test_features(step):
    columns = columns_of()
    scrambled = {**columns, "y": columns["y"].copy()}
    scrambled["y"][outcome_of(columns, step).parts[1].table.rows] *= -1
    first, second = seen(columns, step), seen(scrambled, step)
    assert not first.unchanged
    np.testing.assert_array_equal(first.handled.test_features, second.handled.test_features)


def test_ids_old_flags_and_the_split_column_are_left_out_and_said_to_be():
    columns, rows = columns_of(), np.arange(600)
    columns |= {
        "customer_id": columns["y"].argsort().argsort(),
        "name": [f"person {row}" for row in rows],
        "outlier_score": columns["y"] ** 2,
        "fold": np.where(rows % 4, "learn", "judge"),
        "member": rows % 2,
        "shop": np.array(["north", "south", None])[rows % 3],
    }
    experiment = seen(columns, TRIM, split=Split(kind="column", column="fold", test_value="judge"))
    assert experiment.features == ("a", "b", "member", "shop")
    assert all(name in " ".join(experiment.notes) for name in ("customer_id", "name", "outlier_score", "fold"))


def test_a_large_table_is_sampled_alike_for_both_sides_and_says_so():
    experiment = seen(columns_of(400_000), TRIM)
    assert (len(experiment.raw.answers), len(experiment.test_answers)) == (inputs.MOST_ROWS, inputs.MOST_TEST_ROWS)
    np.testing.assert_array_equal(experiment.handled.answers, experiment.raw.answers[experiment.handled.positions])
    assert experiment.notes == (
        "Both sides use the same random 30,000 of the 280,000 training rows.",
        "Both sides use the same random 100,000 of the 120,000 test rows.",
    )


def test_a_result_is_kept_for_the_same_recipe_only():
    def key(*steps, **fields):
        spy = Spy()
        compare_models(outcome_of(columns_of(), *steps, **fields), spy)
        return spy.key

    assert key(TRIM) == key(TRIM.but(note="Agreed"))
    others = [key(TRIM), key(IMPUTE), key(TRIM, target="b"), key(TRIM, split=Split(seed=1)), key(TRIM, IMPUTE)]
    assert len(set(others)) == len(others)


@pytest.mark.parametrize(
    ("target", "name"), [(FARE, "iqr-missing"), ("class", "iforest-trim"), ("remark", "iqr-discretise")]
)
def test_blanks_infinities_and_rare_classes_give_finite_scores(target, name):
    outcome = fitted_on(trips(), Recipe(steps=[STEPS[name]], split=SPLIT, target=target))
    for baseline in compare_models(outcome, Runner()).baselines:
        assert np.isfinite([baseline.raw, baseline.handled, *baseline.interval]).all()


def test_trimming_away_a_whole_class_shows_as_harm():
    columns = columns_of()
    columns["y"] = columns["a"] == 500
    assert [baseline.handled > baseline.raw for baseline in compared(columns, TRIM).baselines] == [True, True]


@pytest.mark.parametrize(
    ("changed", "fields", "message"),
    [
        ({}, {"split": None}, "Choose a train/test split"),
        ({}, {"target": None}, "Choose a target"),
        ({}, {"split": Split(test_size=0.02)}, "needs 20 test rows with a y, and there are 12"),
        ({"y": np.ones(600)}, {}, "y does not vary"),
        ({"y": [date(2024, 1, 1)] * 600}, {}, "y holds dates"),
        ({"y": [str(row) for row in range(600)]}, {}, "2 to 20 classes"),
        ({"a": np.full(600, np.inf)}, {}, "leaves no training rows"),
        ({"b": ["same"] * 600, "y": ["same"] * 600}, {"target": "a"}, "no other column"),
    ],
)
def test_a_comparison_that_would_mean_nothing_is_refused(changed, fields, message):
    with pytest.raises(InputError, match=message):
        compared({**columns_of(), **changed}, TRIM, **fields)
