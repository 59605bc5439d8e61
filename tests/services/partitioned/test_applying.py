import re
import socket
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from outlierlab.services.base.errors import InputError
from outlierlab.services.base.parallel import no_progress
from outlierlab.services.engine import pipeline
from outlierlab.services.partitioned import apply_partitioned, dataset
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.recipe import Decision, Recipe, Step
from outlierlab.services.tables.table import Table
from tests.services.exports.cases import AGE, KIND, SPLITS, STEPS, download, fitted_on, trips

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")

TRIPS, LATER = trips(), trips(seed=1)
ROLLING = [name for name, step in STEPS.items() if step.detector.along_time]
CAP = fitted_on(TRIPS, STEPS["iqr-cap"]).fitted()
WORKER_BYTES = 420 * 2**20


def save_parts(folder, data, rows):
    folder.mkdir(parents=True)
    for number, start in enumerate(range(0, len(data), rows)):
        pq.write_table(data.slice(start, rows), folder / f"part.{number}.parquet")
    return folder


def applied(fitted, source, out, scheduler=None, progress=no_progress):
    rows = apply_partitioned(fitted, source, out, scheduler=scheduler, progress=progress)
    result = pa.concat_tables(pq.ParquetFile(path).read() for path in sorted(out.iterdir()))  # one schema, or it fails
    assert rows == len(result)
    return result


def on_one_machine(fitted, data):
    return download(pipeline.apply(fitted, Table.from_arrow(data)))


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return save_parts(tmp_path_factory.mktemp("partitioned") / "later", LATER, 100)


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=WORKER_BYTES,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.mark.parametrize("name", [name for name in STEPS if name not in ROLLING])
def test_every_method_and_handling_gives_the_single_machine_result(later, tmp_path, name):
    step = STEPS[name].but(group_by=KIND) if "group_by" in STEPS[name].detector.settings else STEPS[name]
    fitted = fitted_on(TRIPS, step).fitted()
    assert applied(fitted, later, tmp_path / "out").equals(on_one_machine(fitted, LATER))


def test_part_10_follows_part_9_and_a_part_trimmed_to_nothing_does_no_harm(tmp_path):
    data = pa.table({"x": [1, 2, 900, 901, *range(3, 23)], "y": np.arange(24.0)})
    steps = [
        Step(columns=["x"], method="range", params={"upper": 100}, handling="trim"),
        Step(columns=["x", "y"], method="iforest"),
        Step(columns=["y"], method="quantile", handling="impute"),
    ]
    fitted, source = fitted_on(data, Recipe(steps=steps)).fitted(), save_parts(tmp_path / "in", data, 2)
    (source / "_SUCCESS").touch()
    assert applied(fitted, source, tmp_path / "out").equals(on_one_machine(fitted, data))


@pytest.mark.parametrize("group_rows", [7, 1000])
def test_one_file_is_taken_in_bounded_batches_whatever_its_row_groups(tmp_path, monkeypatch, group_rows):
    monkeypatch.setattr(dataset, "PIECE_BYTES", 3000)
    pq.write_table(LATER, tmp_path / "in.parquet", row_group_size=group_rows)
    shares = []
    result = applied(CAP, tmp_path / "in.parquet", tmp_path / "out", progress=shares.append)
    assert result.equals(on_one_machine(CAP, LATER))
    assert max(pq.read_metadata(path).num_rows for path in (tmp_path / "out").iterdir()) < 50
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize(
    "cells",
    [
        pa.array([1, 2, 3, 4, 5, 9], pa.int8()),
        pa.array([1, 2, 3, 4, 5, 5], pa.int8()),
        pa.array([0.1, 2, 3, 4, 5, 9], pa.float32()),
        pa.array([-(2**60) - 1, 2, 3, 4, 5, 9]),
        pa.array([Decimal(digits) for digits in ("0.1", "2", "3", "4", "5", "9")]),
    ],
    ids=["widened", "left alone", "float32", "long", "decimal"],
)
def test_a_column_gets_the_type_that_it_would_get_in_one_piece(tmp_path, cells):
    data = pa.table({"x": cells})
    fitted = fitted_on(data, Step(columns=["x"], method="range", params={"upper": 5.3}, handling="cap")).fitted()
    assert applied(fitted, save_parts(tmp_path / "in", data, 2), tmp_path / "out").equals(on_one_machine(fitted, data))


def test_hive_folders_become_columns_that_steps_can_group_by(tmp_path):
    data = pa.table(
        {
            "x": [*range(11), 105, *range(100, 111), 5, 7],
            "year": [9] * 12 + [10] * 12 + [None],
            "zip": ["007"] * 12 + ["a/b é"] * 13,
        }
    )
    pq.write_to_dataset(data, tmp_path / "in", partition_cols=["year", "zip"], use_threads=False)
    result = applied(
        fitted_on(data, Step(columns=["x"], group_by="year", method="iqr")).fitted(), tmp_path / "in", tmp_path / "out"
    )
    assert result.drop_columns("is_outlier").equals(data)
    assert np.flatnonzero(result["is_outlier"]).tolist() == [11, 23]


def test_periods_and_a_named_index_are_kept(tmp_path):
    months = pd.period_range("2020-01", periods=6, freq="M")
    frame = pd.DataFrame({"month": months, "x": [1.5, 2, 3, 4, 5, 6]}, pd.RangeIndex(2001, 2007, name="year"))
    (tmp_path / "in").mkdir()
    frame[:4].to_parquet(tmp_path / "in" / "1.parquet")
    frame[4:].to_parquet(tmp_path / "in" / "2.parquet")
    fitted = fitted_on(pa.table({"x": frame["x"]}), Step(columns=["x"], method="iqr", handling="cap")).fitted()
    applied(fitted, tmp_path / "in", tmp_path / "out")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out"), frame.reset_index())


def test_files_may_differ_in_width_of_type_and_in_columns_that_no_step_needs(tmp_path):
    source = save_parts(tmp_path / "in", pa.table({"x": [1, 90], "kind": pa.array(["a", "b"]).dictionary_encode()}), 2)
    pq.write_table(pa.table({"extra": [True], "x": [2.5]}), source / "part.1.parquet")
    fitted = fitted_on(
        pa.table({"x": [1]}), Step(columns=["x"], method="range", params={"upper": 5}, handling="cap")
    ).fitted()
    expected = {"x": [1, 5, 2.5], "kind": ["a", "b", None], "extra": [None, None, True]}
    assert applied(fitted, source, tmp_path / "out").to_pydict() == expected


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (LATER.drop_columns(AGE), r"part\.9\.parquet has no column named .*age"),
        (LATER.set_column(3, "level", LATER["remark"]), "do not agree on their columns.*level"),
        (b"PAR1 cut short", r"Cannot read .*part\.9\.parquet as Parquet"),
    ],
    ids=["missing", "retyped", "damaged"],
)
def test_a_file_that_does_not_fit_is_named_and_nothing_is_written(tmp_path, odd, message):
    path = save_parts(tmp_path / "in", LATER, 100) / "part.9.parquet"
    path.write_bytes(odd) if isinstance(odd, bytes) else pq.write_table(odd, path)
    with pytest.raises(InputError, match=message):
        applied(CAP, path.parent, tmp_path / "out")
    assert names_in(tmp_path) == ["in"]


def test_text_where_the_recipe_needs_numbers_is_named(tmp_path):
    source = save_parts(tmp_path / "in", LATER.set_column(3, "level", LATER["remark"]), 100)
    with pytest.raises(InputError, match="'level' holds text"):
        applied(CAP, source, tmp_path / "out")
    retyping = fitted_on(TRIPS, CAP.recipe.but(reading=ReadOptions(types={"level": "number"}))).fitted()
    with pytest.raises(InputError, match="reads 'level' as number, but it is stored as text"):
        applied(retyping, source, tmp_path / "out")


@pytest.mark.parametrize("name", ROLLING[:1])
def test_a_step_that_needs_neighbouring_rows_is_refused_by_name(later, tmp_path, name):
    fitted = fitted_on(TRIPS, Recipe(steps=[STEPS["iqr-cap"], STEPS[name]])).fitted()
    with pytest.raises(InputError, match=re.escape(f"Step 2 ({STEPS[name].detector.label}) needs neighbouring rows")):
        applied(fitted, later, tmp_path / "out")


@pytest.mark.parametrize(
    "particular", [*({"split": s} for s in SPLITS), {"decisions": [Decision(row=1, verdict="outlier")]}]
)
def test_a_split_or_decisions_are_refused_on_their_own_table_and_never_reach_another(later, tmp_path, particular):
    fitted = fitted_on(TRIPS, Recipe(steps=[STEPS["iqr-trim"]], **particular)).fitted()
    with pytest.raises(InputError, match="the table that the recipe was made on"):
        applied(fitted, save_parts(tmp_path / "same", TRIPS, 100), tmp_path / "out")
    assert applied(fitted, later, tmp_path / "out").equals(on_one_machine(fitted, LATER))
    both = pa.concat_tables([TRIPS, LATER])
    result = applied(fitted, save_parts(tmp_path / "both", both, len(TRIPS)), tmp_path / "out of both")
    assert result.equals(on_one_machine(fitted, both))


def test_existing_data_is_never_overwritten_but_an_empty_folder_is_used(later, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    first = applied(CAP, later, out)
    for taken in (out, out / "part-00000.parquet", later):
        with pytest.raises(InputError, match="already exists"):
            applied(CAP, later, taken)
    with pytest.raises(InputError, match="inside the input"):
        applied(CAP, later, later / "clean")
    assert pq.read_table(out).equals(first)


def test_data_that_appears_in_the_output_meanwhile_is_kept(later, tmp_path):
    def intrude(_):
        (tmp_path / "out").mkdir(exist_ok=True)
        (tmp_path / "out" / "theirs").touch()

    with pytest.raises(InputError, match="Cannot write"):
        applied(CAP, later, tmp_path / "out", progress=intrude)
    assert (names_in(tmp_path), names_in(tmp_path / "out")) == (["out"], ["theirs"])


@pytest.mark.parametrize("where", ["threads", "cluster"])
def test_work_that_is_cancelled_half_way_leaves_nothing(later, tmp_path, request, where):
    def cancel(done):
        if done > 0:
            raise KeyboardInterrupt

    scheduler = request.getfixturevalue("cluster").scheduler_address if where == "cluster" else None
    with pytest.raises(KeyboardInterrupt):
        applied(CAP, later, tmp_path / "out", scheduler, cancel)
    assert names_in(tmp_path) == []


def test_a_missing_or_empty_source_is_named(tmp_path):
    (tmp_path / "empty").mkdir()
    for name, message in (("gone", "gone as Parquet: No such file"), ("empty", "no Parquet files in")):
        with pytest.raises(InputError, match=message):
            applied(CAP, tmp_path / name, tmp_path / "out")


def test_without_dask_the_message_names_the_extra(later, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "dask", None)
    with pytest.raises(InputError, match=r"\[dask\]"):
        applied(CAP, later, tmp_path / "out")


def test_a_scheduler_that_does_not_answer_is_named(later, tmp_path, monkeypatch):
    monkeypatch.setattr("outlierlab.services.base.cluster.PATIENCE", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"No Dask scheduler answers at tcp://127\.0\.0\.1"):
            applied(CAP, later, tmp_path / "out", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert names_in(tmp_path) == []


def test_a_damaged_page_found_by_a_worker_is_named(tmp_path, cluster):
    path = save_parts(tmp_path / "in", LATER, 100) / "part.1.parquet"
    with path.open("r+b") as file:
        file.write(b"PAR1" + b"\xff" * 200)
    with pytest.raises(InputError, match=r"Cannot read .*part\.1\.parquet"):
        applied(CAP, path.parent, tmp_path / "out", cluster.scheduler_address)
    assert names_in(tmp_path) == ["in"]


def test_a_cluster_gives_the_single_machine_result_on_a_table_larger_than_its_memory(tmp_path, cluster):
    rng, size, files = np.random.default_rng(0), 250_000, 12
    # Constant columns make the table large in memory while it stays quick to store.
    ballast = {f"c{number}": np.full(size, number) for number in range(36)}

    def month(number):
        columns = {
            "n": np.arange(size) + number * size,
            "x": rng.lognormal(size=size),
            "shop": rng.integers(0, 5, size),
        }
        return pa.table({**columns, "count": rng.poisson(20, size), **ballast})

    data = pa.concat_tables(month(number) for number in range(files))
    assert data.nbytes > 2 * WORKER_BYTES
    steps = [
        Step(columns=["x"], method="iqr", group_by="shop", handling="trim"),
        Step(columns=["count"], method="zscore", handling="cap"),
        Step(columns=["x", "count"], method="quantile"),
    ]
    fitted, workers_before = (
        fitted_on(data.slice(0, 5000), Recipe(steps=steps)).fitted(),
        set(cluster.scheduler.workers),
    )
    source, out = save_parts(tmp_path / "in", data, size), tmp_path / "out"
    rows = apply_partitioned(fitted, source, out, scheduler=cluster.scheduler_address, progress=no_progress)
    expected = on_one_machine(fitted, data.drop_columns(list(ballast)[1:]))
    assert rows == len(expected) < len(data)
    assert pq.read_table(out, columns=expected.column_names).equals(expected)
    assert set(cluster.scheduler.workers) == workers_before, "a worker was restarted for using too much memory"
