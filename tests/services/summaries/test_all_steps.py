"""The view of all steps, against the download as pandas reads it."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from outlierlab.services.engine.result import result_table
from outlierlab.services.exports.data import stream
from outlierlab.services.recipes.analysis import View
from outlierlab.services.recipes.recipe import Split
from outlierlab.services.summaries.focus import Focus
from outlierlab.services.summaries.overview import column_entries
from outlierlab.services.summaries.rows import flagged_page
from outlierlab.services.summaries.selection import selection
from outlierlab.services.summaries.sentences import caution, summary
from tests.services.engine.test_pipeline import decided, run
from tests.strategies import TREATMENTS, frame, step, suits

CHOICES = [(m, h, o) for m in ("iqr", "zscore", "quantile", "range", "hampel") for h, o in TREATMENTS if suits(m, h, o)]
CHOICES += [(m, h, {}) for m in ("iqr", "mad", "code", "iforest") for h in ("flag", "trim", "missing")] * 3


def random_outcome(seed):
    random, data = np.random.default_rng(seed), frame(seed).assign(id=range(120))
    steps = [
        step(
            *CHOICES[index], columns=[("a", "c"), ("c",), ("b", "c")][random.integers(3)], enabled=random.random() > 0.1
        )
        for index in random.integers(len(CHOICES), size=random.integers(2, 5))
    ]
    rows = (data["c"].abs().nlargest(20).sample(4, random_state=seed).index + 1).tolist()
    decisions = decided(data, keep=rows[:2], outlier=rows[2:]) if seed % 2 else {}
    split = Split(trim_test=random.random() < 0.5, leave_test=random.random() < 0.5) if seed % 3 == 0 else None
    return data, run(data, *steps, split=split, **decisions)


def said(sentence, pattern):
    found = re.search(pattern.replace("N", r"(\d+)"), sentence)
    return int(found[1]) if found else 0


@pytest.mark.parametrize("seed", range(90))
def test_the_sentence_is_true_of_the_download(seed):
    data, outcome = random_outcome(seed)
    file = pd.read_csv(io.BytesIO(b"".join(stream(result_table(outcome), "csv"))))
    for part in outcome.parts:
        focus = Focus(outcome, View(whole=True, column="c", test_rows=part.name == "test"))
        own = (file if part.name == "all" else file[file["split"] == part.name]).set_index("id")
        new, old = own[["a", "b", "c"]], data.loc[own.index, ["a", "b", "c"]]
        differ, sentence = (new != old) & (new.notna() | old.notna()), summary(focus)
        assert said(sentence, "removed N of") == part.table.size - len(own)
        assert said(sentence, "flagged N of") + said(sentence, "N rows? flagged") == np.sum(own.get("is_outlier", 0))
        assert said(sentence, "changed N ") == differ.sum().sum()
        assert said(sentence, "N of them in c") == (differ["c"].sum() if differ.any().sum() > 1 else 0)
        affected = part.table.size - len(own) + differ.any(axis=1).sum()
        assert ("5% of rows" in caution(focus)) == (affected > 0.05 * part.table.size)


@pytest.mark.parametrize("seed", range(20))
def test_the_list_holds_what_each_step_lists_alone(seed):
    _, outcome = random_outcome(seed)
    focus, wanted = Focus(outcome, View(whole=True)), []
    for stage in outcome.stages:
        label = f"{stage.index + 1} {stage.step.detector.label}"
        wanted += [row | {"step": label} for row in flagged_page(Focus(outcome, View(step=stage.index)), 0, 500)[0]]
    for row, alone in zip(flagged_page(focus, 0, 500)[0], wanted, strict=True):
        assert all(row[field] == alone[field] for field in alone if not re.fullmatch(r"c\d+", field))


DATA = pd.DataFrame({"name": [f"n{i}" for i in range(40)], "a": [*range(37), 90, 100, 900], "b": [-500, *range(39)]})


def test_a_value_that_two_steps_flag_counts_once():
    outcome = run(DATA, step("iqr", columns=("a", "b")), step("zscore", columns=("a",)))
    focus = Focus(outcome, View(whole=True, step=1, column="a"))
    assert summary(focus) == "Together, the 2 steps flagged 4 of 40 rows. No value changes."
    assert {e.name: (e.checked, e.flagged) for e in column_entries(focus)[0]} == {"a": (True, 3), "b": (True, 1)}
    rows, _ = flagged_page(Focus(outcome, View(whole=True, all_rows=True)), 36, 40)
    assert [row["flagged"] for row in rows] == ["", "1 IQR", "1 IQR", "1 IQR, 2 Z-score"]


def test_the_card_names_each_step_and_shows_the_record_as_read():
    outcome = run(DATA, step("zscore", "cap", columns=("a",)), step("iqr", "trim", columns=("a",)), step("mad"))
    card = selection(Focus(outcome, View(whole=True, selected=(40,))))
    assert [(one.step, one.why) for one in card.explanations] == [
        ("Step 1: Cap, by Z-score", "Flagged in a."),
        ("Step 2: Trim, by IQR", "Flagged in a."),
        ("Step 3: Flag, by MAD", "An earlier step removed the row."),
    ]
    assert card.record == (("name", "n39", False), ("a", "900", True), ("b", "38", False))


def test_the_card_explains_a_row_on_either_side_of_a_split():
    outcome = run(DATA, step("range", columns=("a",)), split=Split())
    for row in range(1, 41):
        assert selection(Focus(outcome, View(selected=(row,)))).record[1].flagged == (DATA["a"][row - 1] > 12.5)


def test_titanic_has_171_fares_to_cap(shared_data):
    data = pd.read_csv(shared_data / "titanic.csv")
    focus = Focus(
        run(data, *(step(method, "cap", columns=("fare",)) for method in ("zscore", "iqr"))), View(whole=True)
    )
    assert summary(focus).startswith("Together, the 2 steps changed 171 values in fare.")
    assert focus.counts == {"fare": 171}


def test_a_latitude_reads_with_the_digits_that_tell_its_fences_apart():
    values = pd.Series([*np.linspace(51.5070, 51.5078, 50), 51.4, 51.6])
    q1, q3 = values.quantile([0.25, 0.75])
    text = summary(Focus(run(values.to_frame("a"), step("iqr", columns=("a",))), View()))
    fences = re.search(r"below (\S+) or above (\S+)", text).groups()
    assert list(map(float, fences)) == pytest.approx([2.5 * q1 - 1.5 * q3, 2.5 * q3 - 1.5 * q1], abs=1e-5, rel=0)
