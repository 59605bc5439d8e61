"""An awkward table, and recipes over every method and handling, for the tests of each export."""

import io
import math
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import reject
from hypothesis import strategies as st

from outlierlab.services.base.errors import InputError
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.engine import pipeline
from outlierlab.services.engine.result import result_table
from outlierlab.services.exports.parquet import arrow_of
from outlierlab.services.handling.impute import FILL
from outlierlab.services.handling.registry import HANDLINGS
from outlierlab.services.recipes.recipe import Decision, Recipe, Split, Step
from outlierlab.services.tables.table import Table

FARE = 'fare "€" it\'s\n価格 \\'
AGE = "age'); DROP TABLE t; --"
KIND = "kind {x} */ %s"
NUMBERS = [FARE, AGE, "level", "flat"]
NOTE = 'Agreed.\nraise SystemExit("run") """ \r*/ ; SELECT 1 \\'
KINDS = ["a", "A", 'it\'s "b"\n  \\', "ß東", "1.0"]
SPLITS = [
    Split(),
    Split(kind="stratified", column="class", seed=3),
    Split(kind="time", column="day", trim_test=True),
    Split(kind="column", column=KIND, test_value="A"),
    Split(seed=1, leave_test=True),
]

EVERY_TYPE = pa.table(
    {
        "float": [0.1 + 0.2, -math.inf, None],
        "float32": pa.array([0.1, 2, None], pa.float32()),
        "whole": pa.array([-7, 8, None], pa.int16()),
        "long": [2**62 + 1, 5, None],
        "decimal": pa.array([Decimal("12.50"), Decimal(0), None], pa.decimal128(20, 8)),
        "long decimal": [Decimal("1234567890.1234567891"), Decimal(100), None],
        "yes": [True, False, None],
        "day": [date(2024, 2, 29), date(1900, 3, 1), None],
        "old day": [date(1850, 1, 2), date(2000, 1, 1), None],
        "moment": [datetime(2024, 5, 6, 7, 8, 9), datetime(2024, 5, 6), None],
        "fine moment": [datetime(2024, 5, 6, 7, 8, 9, 123456), datetime(2024, 5, 6), None],
        "zoned": pa.array([datetime(2024, 7, 1, 12, tzinfo=UTC), None, None], pa.timestamp("us", "Europe/Berlin")),
        "clock": pa.array([time(1, 2, 3), None, None], pa.time32("ms")),
        "span": [timedelta(hours=25), None, None],
        "kind": pa.array(["b", "a", None]).dictionary_encode(),
        "list": [[1.5, math.inf], [], None],
        "record": [{"é": date(2020, 1, 2)}, {"é": None}, None],
        "bytes": [b"\xff\x00", None, None],
        "uuid": pa.array([uuid.UUID(int=1).bytes, None, None], pa.uuid()),
        "nothing": [None, None, None],
    }
)


def trips(seed=0, size=240):
    rng = np.random.default_rng(seed)
    group = rng.integers(0, len(KINDS), size)
    fare, age = rng.lognormal(2 + group / 2, 0.8), rng.normal(40, 9, size).round().astype(int)
    level, flat = rng.standard_t(2, size).round(1), np.where(rng.random(size) < 0.9, 0, rng.random(size))
    fare[[5, 17, 31, 44]], age[[2, 17, 60]] = [np.inf, 5000, -999, np.nan], [-999, 400, 131]
    level[[9, 44, 70]], flat[[3, 8]] = [-np.inf, np.nan, -999], [np.inf, -np.inf]
    kinds = [KINDS[code] for code in group]
    kinds[11:14] = [None, "tiny", "tiny"]
    return pa.table(
        {
            "trip_id": np.arange(size) + 2**60,
            FARE: pa.array(fare, from_pandas=True),
            AGE: pa.array(age, mask=np.isin(np.arange(size), [7, 44])),
            "level": pa.array(level, from_pandas=True),
            "flat": flat,
            KIND: kinds,
            "class": pa.array(group % 3, mask=np.arange(size) % 40 == 20),
            "day": [date(2024, 1, 1) + timedelta(int(day)) for day in rng.permutation(size)],
            "remark": rng.choice(["=1+1", "007", "NA", "fine"], size),
        }
    )


def step_of(method, handling, fill=None, **fields):
    """None where the three do not go together."""
    params = {"range": {"lower": 1, "upper": 60.5}, "hampel": {"order_by": "day"}}.get(method, {})
    options = {"fill": fill} if fill else {}
    try:
        return Step.checked(
            {"columns": NUMBERS, "method": method, "handling": handling, "params": params, "options": options, **fields}
        )
    except InputError:
        return None


TREATMENTS = [(handling, None) for handling in HANDLINGS if handling != "impute"] + [
    ("impute", f) for f in FILL.choices
]
STEPS = {
    "-".join(filter(None, (method, *treatment))): step
    for method in METHODS
    for treatment in TREATMENTS
    if (step := step_of(method, *treatment, note=NOTE))
}
"""Every method with every handling that suits it."""


def recipes(steps, *, splits=True):
    """Up to three of `steps`, on any columns and groups, with or without a split and row decisions."""

    @st.composite
    def one_step(draw):
        step = draw(st.sampled_from(steps))
        return step.but(
            columns=draw(st.lists(st.sampled_from(NUMBERS), min_size=1, max_size=3, unique=True)),
            group_by=draw(st.sampled_from([None, KIND, "class", (KIND, "class")]))
            if "group_by" in step.detector.settings
            else None,
            tail="both" if step.detector.by_row else draw(st.sampled_from(["both", "both", "lower", "upper"])),
            enabled=draw(st.sampled_from([True] * 7 + [False])),
        )

    def decisions(verdicts):
        return [Decision(row=row, verdict=verdict, reason="Asked the driver") for row, verdict in verdicts.items()]

    rows = st.sampled_from([1, 2, 3, 6, 8, 10, 18, 32, 45, 61, 100, 101])
    particulars = {
        "split": st.none() | st.sampled_from(SPLITS),
        "target": st.sampled_from([None, FARE, "level"]),
        "decisions": st.dictionaries(rows, st.sampled_from(["keep", "outlier"]), max_size=8).map(decisions),
    }
    fields = {"steps": st.lists(one_step(), min_size=1, max_size=3), **(particulars if splits else {})}
    return st.fixed_dictionaries(fields).map(_allowed)


def _allowed(fields):
    try:
        return Recipe.checked(fields)
    except InputError:  # it would leak the target
        reject()


def fitted_on(data, recipe):
    table = Table.from_arrow(data)
    recipe = Recipe(steps=[recipe]) if isinstance(recipe, Step) else recipe
    return pipeline.fit(recipe.but(decided_on=table.fingerprint), table)


def download(outcome):
    return arrow_of(result_table(outcome))


def read_by_pandas(content, format):
    excel = partial(pd.read_excel, engine="openpyxl")
    return {"csv": pd.read_csv, "tsv": pd.read_table, "xlsx": excel, "parquet": pd.read_parquet}[format](
        io.BytesIO(content)
    )


def assert_same_cells(found, expected):
    """Exactly the same values under the same names, whichever types hold them."""
    found, expected = (
        pa.Table.from_pandas(t, preserve_index=False) if isinstance(t, pd.DataFrame) else t for t in (found, expected)
    )
    assert found.column_names == expected.column_names
    for name in expected.column_names:
        assert _plain(found[name]) == _plain(expected[name]), name


def _plain(cells):
    values = (cells.cast(pa.timestamp("us")) if pa.types.is_date(cells.type) else cells).to_pylist()
    return [None if value != value else value for value in values]
