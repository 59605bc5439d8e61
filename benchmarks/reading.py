"""Reading against pandas, and how time and memory grow: `python -m benchmarks.reading [speed|growth]`."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import report, seconds
from outlierlab.services.reading.reader import read_file


def write_csv(path: Path, rows: int, columns: int = 10) -> Path:
    generator = np.random.default_rng(rows)
    schema = pa.schema([(f"x{index}", pa.float64()) for index in range(columns)])
    with pa.csv.CSVWriter(path, schema) as writer:
        for start in range(0, rows, 500_000):
            values = generator.lognormal(size=(columns, min(500_000, rows - start))).round(4)
            writer.write_table(pa.table(list(values), schema=schema))
    return path


def european(clean: Path) -> Path:
    path = clean.with_name("european.csv")
    path.write_bytes(b"Sales report\n\n" + clean.read_bytes().translate(bytes.maketrans(b",.", b";,")))
    return path


def mixed(path: Path, rows: int) -> Path:
    """Text, dates, whole numbers, blanks and a stray word, as an export from a database has."""
    generator = np.random.default_rng(1)
    amount = generator.lognormal(5, 1, rows).round(2).astype(str)
    amount[generator.random(rows) < 0.02] = "NA"
    amount[-7] = "pending"
    columns = {
        "id": np.arange(rows),
        "city": generator.choice(["Lyon", "Oslo", "São Paulo", "Graz, Styria"], rows),
        "day": np.datetime64("2020-01-01") + generator.integers(0, 2000, rows),
        "amount": amount,
        **{f"count{index}": generator.poisson(30, rows) for index in range(3)},
        **{f"x{index}": generator.normal(size=rows).round(3) for index in range(3)},
    }
    pa.csv.write_csv(pa.table(columns), path)
    return path


def speed(folder: Path) -> None:
    import pandas as pd

    clean = write_csv(folder / "clean.csv", 1_000_000)
    other = mixed(folder / "mixed.csv", 1_000_000)
    wide = write_csv(folder / "wide.csv", 20_000, columns=500)
    small = write_csv(folder / "small.csv", 1000)
    for work, ours, theirs, target in (
        ("Clean CSV, 1M x 10", clean, clean, 2),
        ("Semicolons, decimal commas and a title, 1M x 10 (pandas reads the clean file)", european(clean), clean, 5),
        ("Text, dates, NA and a stray word, 1M x 10", other, other, None),
        ("Clean CSV, 20,000 x 500", wide, wide, None),
        ("Clean CSV, 1,000 x 10", small, small, None),
    ):
        peer = seconds(lambda path=theirs: pd.read_csv(path, low_memory=path != other), 5)
        took = seconds(lambda path=ours: read_file(path), 5)
        report(work, f"{took:.3f} s, pandas {peer:.3f} s", took / peer, at_most=target)


def growth(folder: Path) -> None:
    times = {}
    for rows in (1_000_000, 10_000_000):
        command = [sys.executable, "-m", "benchmarks.reading", "once", str(write_csv(folder / "rows.csv", rows))]
        times[rows], peak, table = map(float, subprocess.check_output(command, text=True).split())
        figures = f"{peak / 1e6:,.0f} MB above start-up for a table of {table / 1e6:,.0f} MB"
        report(f"Peak memory, {rows:,} x 10", figures, peak / table, at_most=2.5 if rows > 1_000_000 else None)
    small, large = times.values()
    report("Time per row, 10M against 1M rows", f"{large:.2f} s and {small:.2f} s", large / small / 10, at_most=1.2)


def once(path: Path) -> None:
    """Runs in a process of its own, so that the peak is this reading's."""
    import psutil

    read_file(write_csv(path.with_name("warm-up.csv"), 10))
    process = psutil.Process()
    before = peak = process.memory_info().rss
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_file, path)
        while wait([reading], timeout=0.005).not_done:
            peak = max(peak, process.memory_info().rss)
    print(time.perf_counter() - start, peak - before, reading.result().data.nbytes)


def main(parts: tuple[str, ...] = ("speed", "growth")) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            {"speed": speed, "growth": growth}[part](Path(folder))


if __name__ == "__main__":
    if sys.argv[1:2] == ["once"]:
        once(Path(sys.argv[2]))
    else:
        main(tuple(sys.argv[1:]) or ("speed", "growth"))
