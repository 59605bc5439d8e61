import csv
import io
import math
import re
import sqlite3
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pytest
import sqlglot
from hypothesis import given
from sqlglot import exp

from outlierlab.services.base.errors import InputError
from outlierlab.services.engine import pipeline
from outlierlab.services.exports.data import stream
from outlierlab.services.exports.sql import DIALECTS, sql_gaps, sql_query
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.recipe import Decision, Recipe, Split, Step
from outlierlab.services.tables.files import open_table
from outlierlab.services.tables.table import Table
from tests.services.exports.cases import KIND, KINDS, STEPS, assert_same_cells, download, fitted_on, recipes, trips

TRIPS = trips()
RULES = {name: step for name, step in STEPS.items() if not (step.detector.no_plain_form or "knn" in name)}
RECIPES = recipes(list(RULES.values()), splits=False).filter(lambda recipe: any(s.enabled for s in recipe.steps))
DUCKDB = duckdb.connect(config={"threads": 1})


def on_duckdb(outcome, data, name='my "trips"'):
    DUCKDB.register(name, data)
    return DUCKDB.sql(sql_query(outcome, "duckdb", name)).to_arrow_table()


def on_sqlite(outcome, data, column_type=""):
    database = sqlite3.connect(":memory:")
    names = ", ".join('"{}" {}'.format(name.replace('"', '""'), column_type) for name in data.column_names)
    database.execute(f"CREATE TABLE step_1 ({names})")
    marks = ", ".join("?" * data.num_columns)
    database.executemany(f"INSERT INTO step_1 VALUES ({marks})", [tuple(row.values()) for row in data.to_pylist()])
    cursor = database.execute(sql_query(outcome, "sqlite", "main.step_1"))
    return [dict(zip([column[0] for column in cursor.description], row, strict=True)) for row in cursor]


def on_postgres(server, outcome, data, *, quoted):
    """The table is created as a person would, with quotes only where they are needed; or as pandas does."""
    types = {pa.float64(): "double precision", pa.int64(): "bigint", pa.date32(): "date", pa.string(): "text"}

    def name(text):
        bare = not quoted and re.fullmatch(r"\w+", text, re.ASCII) and text != "Group"
        return text if bare else '"{}"'.format(text.replace('"', '""'))

    with server.transaction(force_rollback=True), server.cursor() as cursor:
        columns = ", ".join(f"{name(field.name)} {types[field.type]}" for field in data.schema)
        cursor.execute(f"CREATE SCHEMA {name('Shop')} CREATE TABLE {name('Trips')} ({columns})")
        with cursor.copy(f"COPY {name('Shop')}.{name('Trips')} FROM STDIN") as copy:
            for row in data.to_pylist():
                copy.write_row(list(row.values()))
        rows = cursor.execute(sql_query(outcome, "postgres", "Shop.Trips", quoted=quoted)).fetchall()
        names = [column.name for column in cursor.description]
    return [{n: float(v) if isinstance(v, Decimal) else v for n, v in zip(names, row, strict=True)} for row in rows]


@given(RECIPES)
def test_postgres_gives_the_download(postgres, recipe):
    outcome = fitted_on(TRIPS, recipe)
    assert on_postgres(postgres, outcome, TRIPS, quoted=False) == download(outcome).to_pylist()


@pytest.mark.parametrize("quoted", [False, True])
def test_postgres_finds_names_with_capitals_however_they_were_created(postgres, quoted):
    data = pa.table(
        {"Fare": [1, 2, 3, 4, 5, math.nan, 90], "Group": ["a"] * 7, "PassengerId": range(7), "Due Day": range(7)}
    )
    outcome = fitted_on(data, Step(columns=["Fare"], method="iqr", handling="cap", group_by="Group"))
    assert on_postgres(postgres, outcome, data, quoted=quoted) == download(outcome).to_pylist()


def test_snowflake_gets_capitals_unless_the_names_were_quoted():
    outcome = fitted_on(pa.table({"fare": [1, 2], "due day": [3, 4]}), Step(columns=["fare"], method="iqr"))
    assert all(
        part in sql_query(outcome, "snowflake", "trips") for part in ('t."FARE" AS "fare"', 't."due day"', '"TRIPS"')
    )
    assert "FARE" not in sql_query(outcome, "snowflake", "trips", quoted=True)


@given(RECIPES)
def test_sqlite_gives_the_download_when_it_holds_every_cell_as_text(recipe):
    """As after its own `.import`."""
    data = TRIPS.drop_columns(["day", "trip_id"])
    outcome, text = (
        fitted_on(data, recipe),
        b"".join(stream(Table.from_arrow(data), "csv", exact=True)).decode("utf-8-sig"),
    )
    found = on_sqlite(outcome, pa.Table.from_pylist(list(csv.DictReader(io.StringIO(text)))), "TEXT")
    expected = download(outcome)
    for name in set(expected.column_names) - {KIND, "remark"}:
        cells = [math.nan if row[name] in (None, "") else float(row[name]) for row in found]
        np.testing.assert_allclose(cells, np.array(expected[name].to_pylist(), float), rtol=1e-15)


@pytest.mark.parametrize("handling", ["cap", "missing", "discretise"])
def test_sqlite_leaves_words_among_the_numbers_as_they_are(handling):
    outcome = fitted_on(pa.table({"x": [1, 2, 3, 4, 90]}), Step(columns=["x"], method="iqr", handling=handling))
    found = on_sqlite(outcome, pa.table({"x": ["NA", "1,200", "12 kg", ""]}), "TEXT")
    assert [row["x"] for row in found] == ["NA", "1,200", "12 kg", None]


@pytest.mark.parametrize("name", RULES)
def test_every_rule_and_handling_gives_the_download_on_duckdb(name):
    outcome = fitted_on(TRIPS, RULES[name])
    assert sql_gaps(outcome) == []
    assert_same_cells(on_duckdb(outcome, TRIPS), download(outcome))


@given(RECIPES)
def test_several_steps_with_groups_give_the_download_and_treat_the_next_file_as_apply_does(recipe):
    outcome, later = fitted_on(TRIPS, recipe), trips(seed=1)
    assert_same_cells(on_duckdb(outcome, TRIPS), download(outcome))
    assert_same_cells(on_duckdb(outcome, later), download(pipeline.apply(outcome.fitted(), Table.from_arrow(later))))


@given(RECIPES)
def test_sqlite_gives_the_download(recipe):
    data = TRIPS.drop_columns("day")
    outcome = fitted_on(data, recipe)
    assert on_sqlite(outcome, data) == download(outcome).to_pylist()


@pytest.mark.parametrize("handling", ["cap", "trim", "flag", "missing", "impute", "discretise"])
@pytest.mark.parametrize(
    "cells",
    [
        pa.array([1.5, 2, 3, 4, 5, math.nan, 90]),
        pa.array([0.1, 0.2, 0.3, 0.4, 0.7, None, 90], pa.float32()),
        pa.array([1, 2, 3, 4, 5, None, 90], pa.int8()),
        pa.array([Decimal(digits) for digits in ("0.10", "0.21", "0.33", "0.45", "0.57", "0.58", "90.01")]),
        pa.array([2**55 + step * 1001 for step in (1, 2, 3, 4, 5, 6, 900)]),
        pa.array([None] * 7, pa.float64()),
    ],
    ids=["nan", "float32", "int8", "decimal", "long", "blank"],
)
def test_every_type_of_number_comes_out_as_in_the_download(cells, handling):
    data = pa.table({"x": cells})
    outcome = fitted_on(data, Step(columns=["x"], method="iqr", handling=handling))
    assert_same_cells(on_duckdb(outcome, data), download(outcome))


@pytest.mark.parametrize(
    "labels",
    [
        pa.array([True, False]),
        pa.array([0.1, -2.5], pa.float32()),
        pa.array([-(2**60), 2**60 + 1]),
        pa.array([Decimal("0.10"), Decimal("7.00")]),
        pa.array([date(2024, 1, 1), date(2024, 2, 1)]),
        pa.array([datetime(2024, 1, 1), datetime(2024, 1, 1, 0, 0, 0, 5)]),
        pa.array(
            [datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 7, 1, tzinfo=UTC)], pa.timestamp("us", "Asia/Tokyo")
        ),
        pa.array(["", " "]).dictionary_encode(),
    ],
    ids=lambda labels: str(labels.type),
)
def test_groups_of_any_type_get_their_own_fences(labels):
    data = pa.table({"x": [*range(11), 105, *range(100, 111), 5], "by": labels.take(np.repeat([0, 1], 12))})
    outcome = fitted_on(data, Step(columns=["x"], method="iqr", group_by="by"))
    assert np.flatnonzero(on_duckdb(outcome, data)["is_outlier"]).tolist() == [11, 23]


@pytest.mark.parametrize("later", [7, 7.0, True, date(2024, 1, 1)])
def test_saved_groups_of_text_never_match_or_become_code_in_a_column_of_another_type(later):
    labels = np.repeat(["007", "7.0", "1); SELECT 1 --"], 12)
    step = Step(columns=["x"], method="iqr", group_by="by", handling="cap")
    fitted = fitted_on(pa.table({"x": np.arange(36.0), "by": labels}), step).fitted()
    data = pa.table({"x": [-900.0, 900], "by": [later] * 2})
    outcome = pipeline.apply(fitted, Table.from_arrow(data))
    assert on_duckdb(outcome, data)["x"].to_pylist() == download(outcome)["x"].to_pylist() == [-17.5, 52.5]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_in_every_dialect_names_labels_and_notes_stay_text(dialect):
    steps = [RULES[f"iqr-{handling}"].but(group_by=KIND) for handling in ("flag", "cap", "trim", "discretise")]
    (query,) = sqlglot.parse(
        sql_query(fitted_on(TRIPS, Recipe(steps=steps)), dialect, "shop.a`b'; --", quoted=True), dialect
    )
    assert query.named_selects == [*TRIPS.column_names, "is_outlier"]
    assert {text.name for text in query.find_all(exp.Literal) if text.is_string} - {
        "NaN",
        "",
        "inf",
        "-inf",
        "text",
    } == set(KINDS)
    assert [(table.db, table.name) for table in query.find_all(exp.Table) if table.db] == [("shop", "a`b'; --")]


def test_whatever_is_left_out_is_said_in_the_gaps_and_at_the_top_of_the_query():
    steps = [
        RULES["iqr-trim"],
        STEPS["iforest-trim"],
        STEPS["iqr-impute-knn"],
        STEPS["iforest-flag"].but(enabled=False),
    ]
    outcome = fitted_on(TRIPS, Recipe(steps=steps, split=Split(), decisions=[Decision(row=1, verdict="keep")]))
    gaps = sql_gaps(outcome)
    assert [gap[:14] for gap in gaps] == ["Step 2 (Isolat", "Step 3 (IQR, i", "The train/test", "1 row decision"]
    top = " ".join(line[3:] for line in sql_query(outcome, "duckdb", "t").split("\n\n")[0].splitlines())
    assert all(gap in top for gap in gaps)
    fitted = outcome.fitted()
    first = fitted.but(recipe=Recipe(steps=steps[:1]), steps=fitted.steps[:1])
    assert_same_cells(on_duckdb(outcome, TRIPS), download(pipeline.apply(first, outcome.source)))


@pytest.mark.parametrize("name", [name for name in STEPS if name not in RULES and name.endswith(("flag", "iqr-knn"))])
def test_a_recipe_with_no_step_that_sql_can_express_gets_no_query(name):
    with pytest.raises(InputError, match=r"none of this recipe\. Step 1 .* is left out: it "):
        sql_query(fitted_on(TRIPS, STEPS[name]), "duckdb", "t")


def test_a_column_that_the_table_lacks_is_an_error_on_sqlite_too():
    outcome = fitted_on(pa.table({"x": [1, 2]}), Step(columns=["x"], method="iqr"))
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        on_sqlite(outcome, pa.table({"y": [1, 2]}))


@pytest.mark.parametrize(
    ("dialect", "table", "message"),
    [
        ("oracle", "t", "no SQL dialect 'oracle'. Choose from: duckdb"),
        ("postgres", "a..b", "cannot name a table"),
        ("postgres", "", "cannot name a table"),
        ("duckdb", "t", "DuckDB cannot tell the columns 'x' and 'X' apart"),
    ],
)
def test_what_cannot_be_written_is_refused(dialect, table, message):
    with pytest.raises(InputError, match=message):
        sql_query(fitted_on(pa.table({"x": [1, 2], "X": [3, 4]}), Step(columns=["x"])), dialect, table)


def test_the_query_lists_the_columns_that_the_file_does_not_name(tmp_path):
    (tmp_path / "r.csv").write_text(",x,x\na,1.5,2\nb,2.5,3\nc,3.5,9\n")
    outcome = pipeline.fit(Recipe(steps=[Step(columns=["x"])]), table := open_table(tmp_path / "r.csv", ReadOptions()))
    first, _, last = table.columns
    assert f"repeats: {first!r} and {last!r}." in sql_query(outcome, "sqlite", "t").replace("\n--", "")


def test_a_column_already_named_like_the_flag_is_kept():
    data = pa.table({"x": [1, 2, 3, 4, 100], "is_outlier": list("abcde")})
    outcome = fitted_on(data, Recipe(steps=[Step(columns=["x"], method="iqr")] * 2))
    assert_same_cells(on_duckdb(outcome, data), download(outcome))
