"""Fresh tables for the benchmarks. Each run draws new values, so nothing can be tuned to them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet


def numbers(rows: int, columns: int = 10) -> pd.DataFrame:
    """Correlated columns, normal and lognormal by turns."""
    random = np.random.default_rng()
    common = random.normal(size=rows)
    drawn = (0.6 * common + 0.8 * random.normal(size=rows) for _ in range(columns))
    return pd.DataFrame(
        {f"v{i}": (100 * np.exp(0.8 * z) if i % 2 else 50 + 10 * z).round(3) for i, z in enumerate(drawn)}, copy=False
    )


def awkward(rows: int, columns: int = 10) -> pd.DataFrame:
    """`numbers` with ties, blanks and a few slips, beside a date and two text columns, one of 1,000 values."""
    random, frame = np.random.default_rng(), numbers(rows, columns)
    frame["v2"] = (frame["v2"] / 5).round().astype(int)
    frame["v3"] = frame["v3"].mask(random.random(rows) < 0.1)
    frame["v4"] = frame["v4"].mask(random.random(rows) < 0.7, 0)
    frame["v1"] = frame["v1"].mask(random.random(rows) < 0.002, frame["v1"] * 100)
    labels = {
        "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows), unit="s"),
        "region": pd.Series(["north", "south", "east", "west"]).take(random.integers(4, size=rows)).array,
        "shop": pd.Series([f"shop {i}" for i in range(1000)]).take(random.integers(1000, size=rows)).array,
    }
    return pd.concat([frame, pd.DataFrame(labels)], axis=1)


def saved(frame: pd.DataFrame, path: Path) -> Path:
    """In the format that the extension names."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    match path.suffix:
        case ".csv":
            pyarrow.csv.write_csv(table, path)
        case ".parquet":
            pyarrow.parquet.write_table(table, path)
        case ".feather":
            frame.to_feather(path)
        case ".xlsx":
            frame.to_excel(path, index=False, engine="xlsxwriter")
        case ".json" | ".jsonl":
            frame.to_json(path, orient="records", lines=path.suffix == ".jsonl", date_format="iso")
    return path
