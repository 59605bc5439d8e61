"""Functions that an exported script carries with it, copied in as source text. They need only pandas and numpy."""

import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .formulas import FORMULA, HARMLESS


def with_numbers(df: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Markers such as NA are blanks. Any other word among the numbers needs the full reader."""
    for name in df[names].select_dtypes(exclude="number"):
        cells = df[name].astype("string").str.strip()
        try:
            df[name] = pd.to_numeric(cells.mask(cells.str.fullmatch(r"(?i)n/?a|nan|null|none|#n/a|[-.?]?")))
        except ValueError as error:
            raise SystemExit(f"{name}: {error}. Apply the recipe in OutlierLab instead.") from None
    return df


def outside(column: pd.Series, lower: Any, upper: Any) -> pd.Series:
    """A value on a fence is inside, a blank is never outside, and an infinity always is."""
    values = column.astype(float)
    return (values < lower) | (values > upper) | np.isinf(values)


def binned(values: pd.Series, edges: list[float], middles: list[float]) -> pd.Series:
    """The middle of each value's bin. A bin includes its lower edge, and the end bins take all beyond them."""
    return values.mask(values.notna(), np.array(middles)[np.searchsorted(edges[1:-1], values, "right")])


def by_group(by: pd.DataFrame, overall: tuple, groups: dict) -> np.ndarray:
    """Each row's numbers. A group that is blank or not listed gets the overall ones."""

    def label(value: Any) -> str:
        if isinstance(value, float):
            return repr(value + 0.0).removesuffix(".0")
        return str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)

    coded = [pd.factorize(column) for _, column in by.items()]
    labels = [np.array([*map(label, seen.tolist()), None], object)[codes] for codes, seen in coded]
    return (
        np.array([groups.get(key if len(key) > 1 else key[0], overall) for key in zip(*labels, strict=True)])
        .reshape(-1, len(overall))
        .T
    )


def fingerprint(df: pd.DataFrame) -> str:
    """The same for the same cells in the same order."""
    numbers = df.select_dtypes("number", exclude="timedelta").astype(float)
    others = df.drop(columns=numbers.columns).astype(object)
    cells = numbers.join(others.where(others.notna(), "").map(str))
    return hashlib.sha256(pd.util.hash_pandas_object(cells, index=False).to_numpy()).hexdigest()[:16]


def guarded(cell: Any) -> Any:
    """With a ' in front of text that a spreadsheet would run as a formula."""
    risky = isinstance(cell, str) and re.match(FORMULA, cell, re.ASCII) and not re.fullmatch(HARMLESS, cell, re.ASCII)
    return f"'{cell}" if risky else cell


def as_typed(df: pd.DataFrame, table: pd.DataFrame, path: Path, places: dict[str, int]) -> pd.DataFrame:
    """With the file's own text in every cell that is unchanged. `places` are the decimals that others are filled to."""
    text = pd.read_csv(path, dtype=object, keep_default_na=False, index_col=False).loc[df.index]
    for name in table.select_dtypes("number"):
        old, new = table.loc[df.index, name].astype(float), df[name].astype(float)
        changed, least = old.notna() & (old != new), places.get(name, 0)
        digits = [np.format_float_positional(value, min_digits=least).removesuffix(".") for value in new[changed]]
        text.loc[changed, name] = [cell.replace("nan", "") for cell in digits]
    return text.join(df.drop(columns=text.columns))


def write(df: pd.DataFrame, path: Path, **csv: str) -> None:
    if path.suffix == ".parquet":
        df.to_parquet(path, index=False)
    elif path.suffix == ".csv":
        df = df.apply(lambda column: column.map(guarded) if column.dtype.kind == "O" else column)
        df.rename(columns=guarded).to_csv(path, index=False, **csv)
    else:
        raise SystemExit("OUTPUT must end in .csv or .parquet.")
