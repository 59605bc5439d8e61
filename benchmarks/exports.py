"""Downloads, the ledger, the model check and Dask: `python -m benchmarks.exports [PART ...]`, with PARTS as below."""

import io
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks.timing import report, seconds
from outlierlab.services.base.parallel import no_progress
from outlierlab.services.base.runner import Runner
from outlierlab.services.baseline import compare_models
from outlierlab.services.engine import pipeline
from outlierlab.services.engine.result import Result, result_table
from outlierlab.services.exports.data import stream, write
from outlierlab.services.exports.download import Download
from outlierlab.services.exports.ledger import ledger
from outlierlab.services.exports.parquet import arrow_of
from outlierlab.services.partitioned import apply_partitioned
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.recipe import Recipe, Split, Step
from outlierlab.services.tables.files import open_table
from outlierlab.services.tables.table import Table

NUMBERS = [f"x{number}" for number in range(7)]


def sales(rows: int, seed: int = 0) -> pa.Table:
    rng = np.random.default_rng(seed)
    columns = {name: rng.lognormal(3, 0.7, rows).round(2 if odd % 2 else 15) for odd, name in enumerate(NUMBERS)}
    shops = pa.array(["North", "South, by the river", "Zürich", None]).take(rng.integers(0, 4, rows))
    days = pa.array(rng.integers(19_000, 20_000, rows, dtype=np.int32), pa.date32())
    return pa.table({**columns, "count": rng.poisson(20, rows), "shop": shops, "day": days})


def drain(pieces: Iterable[bytes]) -> int:
    return sum(map(len, pieces))


def download(data: pa.Table, format: str) -> int:
    return drain(stream(Table.from_arrow(data), format))


def downloads() -> None:
    peers: list[tuple[str, str, int, Callable[[pa.Table], object]]] = [
        ("csv", "pandas", 200_000, lambda data: data.to_pandas().to_csv(io.BytesIO(), index=False)),
        ("csv", "pyarrow", 1_000_000, lambda data: pyarrow.csv.write_csv(data, pa.MockOutputStream())),
        ("parquet", "pyarrow", 1_000_000, lambda d: pyarrow.parquet.write_table(d, pa.MockOutputStream())),
        ("xlsx", "XlsxWriter", 30_000, lambda d: d.to_pandas().to_excel(io.BytesIO(), engine="xlsxwriter")),
    ]
    for format, peer, most, peer_write in peers:
        for rows in (1000, most):
            data = sales(rows)
            ours, theirs = seconds(partial(download, data, format)), seconds(partial(peer_write, data))
            report(f"{format}, {rows:,} x 10", f"{ours:.3f} s, {peer} {theirs:.3f} s", theirs / ours)


def copies() -> None:
    """A copy of the user's file, against writing every cell from its value."""
    with tempfile.TemporaryDirectory() as name:
        for format, rows in (("csv", 1_000_000), ("xlsx", 100_000)):
            write(stream(Table.from_arrow(sales(rows)), format), path := Path(name) / f"sales.{format}")
            table = open_table(path, ReadOptions())
            for method, handling in (("auto", "flag"), ("auto", "cap"), ("iqr", "trim"), ("iqr", "discretise")):
                outcome = pipeline.fit(Recipe(steps=[Step(columns=NUMBERS, method=method, handling=handling)]), table)
                ours, theirs = (seconds(partial(result_as, outcome, format, standard)) for standard in (False, True))
                figures = f"{ours:.2f} s, standard form {theirs:.2f} s"
                report(f"copy of a {format}, {rows:,} x 10, {method} {handling}", figures, theirs / ours, at_least=2)


def result_as(outcome: pipeline.Outcome, format: str, standard: bool) -> int:
    return drain(Download(Result.of(outcome), format, standard).pieces())


def memory() -> None:
    """Arrow's peak while streaming, over what the table itself takes. A workbook is not streamed."""
    for format in ("csv", "parquet"):
        peaks = []
        for rows in (2_000_000, 8_000_000):
            table = Table.from_arrow(sales(rows))
            arrow_of(table)
            before = pa.total_allocated_bytes()
            peaks.append(max(pa.total_allocated_bytes() - before + len(piece) for piece in stream(table, format)))
        figures = " and ".join(f"{peak / 2**20:.0f} MB" for peak in peaks)
        report(f"{format} memory, four times the rows", figures, peaks[1] / peaks[0], at_most=1.5)


def ledgers() -> None:
    data = sales(1_000_000)
    for handling in ("cap", "discretise"):
        step = Step(columns=NUMBERS, method="iqr", handling=handling, group_by="shop")
        outcome = pipeline.fit(Recipe(steps=[step]), Table.from_arrow(data))
        result = seconds(lambda outcome=outcome: drain(stream(result_table(outcome), "csv")))
        listing = seconds(partial(ledger, outcome))
        figures = f"{listing:.2f} s, the result as CSV {result:.2f} s"
        report(f"ledger of {ledger(outcome).size:,} entries ({handling})", figures, listing / result)


def models() -> None:
    def compare(data: pa.Table) -> None:
        step = Step(columns=NUMBERS[1:], method="iqr", handling="cap")
        compare_models(pipeline.fit(Recipe(steps=[step], split=Split(), target="x0"), Table.from_arrow(data)), Runner())

    compare(sales(100))
    times = [seconds(partial(compare, sales(rows)), repeats=1) for rows in (1000, 400_000, 4_000_000)]
    figures = ", ".join(f"{time:.1f} s" for time in times)
    report("model check at 1,000, 400,000 and 4,000,000 rows", figures, times[2] / times[1], at_most=2)


def chance(trials: int = 30) -> None:
    """How often a difference is claimed for a step that drops 1% of the training rows at random."""
    for rows, test_size, classes in ((600, 0.3, False), (600, 0.3, True), (20_000, 0.95, False), (20_000, 0.95, True)):
        claims = 0
        for seed in range(trials):
            rng = np.random.default_rng(seed)
            a, b, noise = rng.normal(size=(3, rows))
            y = a + np.sin(2 * b) + rng.standard_t(4, rows)
            table = Table.from_arrow(pa.table({"a": a, "b": b, "noise": noise, "y": y > 0 if classes else y}))
            step = Step(columns=["noise"], method="range", params={"upper": 2.33}, handling="trim")
            outcome = pipeline.fit(Recipe(steps=[step], split=Split(test_size=test_size), target="y"), table)
            claims += sum(baseline.finding != "unclear" for baseline in compare_models(outcome, Runner()).baselines)
        work = f"false claims, {'classes' if classes else 'numbers'}, {rows:,} rows of which {test_size:.0%} test"
        report(work, f"{claims} of {2 * trials}, against 5% allowed", claims / (0.05 * 2 * trials), at_most=1)


def partitions(files: int = 16, rows: int = 500_000) -> None:
    """Dask's threads against reading, treating and writing the whole table in memory."""
    step = Step(columns=NUMBERS, method="iqr", handling="cap", group_by="shop")
    fitted = pipeline.fit(Recipe(steps=[step]), Table.from_arrow(sales(50_000))).fitted()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in").mkdir()
        for number in range(files):
            pyarrow.parquet.write_table(sales(rows, number), folder / "in" / f"{number}.parquet")

        def in_pieces() -> None:
            apply_partitioned(
                fitted, folder / "in", Path(tempfile.mkdtemp(dir=folder)), scheduler=None, progress=no_progress
            )

        def whole() -> None:
            table = Table.from_arrow(pyarrow.parquet.read_table(folder / "in"))
            write(stream(result_table(pipeline.apply(fitted, table)), "parquet"), folder / "whole.parquet")

        ours, theirs = seconds(in_pieces), seconds(whole)
    report(
        f"partitioned apply, {files * rows:,} x 10",
        f"{ours:.1f} s, in memory {theirs:.1f} s",
        ours / theirs,
        at_most=1.5,
    )


PARTS = {part.__name__: part for part in (downloads, copies, memory, ledgers, models, chance, partitions)}


def main(names: Iterable[str] = PARTS) -> None:
    for name in names:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
