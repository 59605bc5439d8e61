"""How often the rules are wrong: `python -m benchmarks.rule_quality`. Nothing here is timed."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from outlierlab.services.base.parameters import resolve
from outlierlab.services.base.values import Floats, Mask
from outlierlab.services.detection.rules import Auto, Hampel, Iqr, ZScore
from outlierlab.services.detection.rules.rule import Rule
from outlierlab.services.stats.sorted_values import SortedValues

Draw: TypeAlias = Callable[[np.random.Generator, int], np.ndarray]

SHAPES: dict[str, Draw] = {
    "normal": lambda random, rows: random.normal(50, 10, rows),
    "lognormal": lambda random, rows: random.lognormal(3, 1, rows),
    "exponential": lambda random, rows: random.exponential(20, rows),
    "gamma": lambda random, rows: random.gamma(2, 10, rows),
    "left-skewed": lambda random, rows: 100 * random.beta(8, 1.5, rows),
    "count": lambda random, rows: random.poisson(3, rows),
    "rating": lambda random, rows: random.choice([1, 2, 3, 4, 5], rows, p=[0.02, 0.03, 0.1, 0.3, 0.55]),
    "mostly zero": lambda random, rows: random.lognormal(5, 1, rows) * (random.random(rows) < 0.1),
}
HARDER_SHAPES: dict[str, Draw] = {
    "lognormal, σ 2": lambda random, rows: random.lognormal(3, 2, rows),
    "Pareto, α 1.5": lambda random, rows: 1 + random.pareto(1.5, rows),
    "t, 3 df, around 20": lambda random, rows: 20 + random.standard_t(3, rows),
    "Cauchy, around 20": lambda random, rows: 20 + random.standard_cauchy(rows),
    "uniform": lambda random, rows: random.uniform(0, 100, rows),
    "two humps, 80:20": lambda random, rows: random.normal(10, 1, rows) + 20 * (random.random(rows) < 0.2),
    "capped at 100": lambda random, rows: np.minimum(random.normal(95, 8, rows), 100),
    "price list": lambda random, rows: random.choice([4.99, 9.99, 19.99, 49.99], rows, p=[0.3, 0.45, 0.2, 0.05]),
}
ROWS, COLUMNS, SLIP_SHARE = 5_000, 40, 0.005
RULES = (Auto(), Iqr(), ZScore())
SHARED = Path(__file__).resolve().parents[2] / "shared" / "data" / "real"


def draw_columns(draw: Draw, rows: int = ROWS, columns: int = COLUMNS) -> Floats:
    return draw(np.random.default_rng(2024), rows * columns).reshape(columns, rows).astype(float)


def flags(rule: Rule, columns: Floats) -> Mask:
    """The rule's verdicts at its defaults, each row of `columns` being judged as a column of its own."""
    count, rows = columns.shape
    ordered = SortedValues.grouped(columns.ravel(), np.arange(columns.size), np.full(count, rows))
    lower, upper = rule.fences(ordered, resolve(rule.parameters, {}, rule.label))
    return (columns < lower[:, None]) | (columns > upper[:, None])


def slips_found(rule: Rule, columns: Floats, factor: float, share: float = SLIP_SHARE) -> float:
    """Multiplies that share of the rows, drawn from the upper half of the non-zero values (lower for a factor < 1)."""
    random = np.random.default_rng(7)
    planted = np.zeros(columns.shape, dtype=bool)
    for column, chosen in zip(columns, planted, strict=True):
        median = np.median(column[column != 0])
        half = np.flatnonzero((column != 0) & (column >= median if factor > 1 else column <= median))
        chosen[random.choice(half, max(1, round(share * len(column))), replace=False)] = True
    return float(flags(rule, np.where(planted, columns * factor, columns))[planted].mean())


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _header(*cells: str) -> None:
    print()
    _row(*cells)
    _row(*["---"] * len(cells))


def _slip_table(shapes: dict[str, Draw]) -> None:
    _header("shape", "clean flagged", "×100 found", "×10 found", "×3 found", "÷100 found", "÷10 found")
    for name, draw in shapes.items():
        columns = draw_columns(draw)
        clean = " / ".join(f"{100 * flags(rule, columns).mean():.2f}" for rule in RULES)
        found = (
            " / ".join(f"{100 * slips_found(rule, columns, factor):.0f}" for rule in RULES)
            for factor in (100, 10, 3, 0.01, 0.1)
        )
        _row(name, clean, *found)


def _short_column_table() -> None:
    sizes = (5, 10, 30, 100)
    _header("clean flagged", *(f"{rows} rows" for rows in sizes))
    for name in ("normal", "lognormal", "exponential"):
        tables = (draw_columns(SHAPES[name], rows, 2_000) for rows in sizes)
        _row(name, *(" / ".join(f"{100 * flags(rule, table).mean():.1f}" for rule in RULES) for table in tables))


def _cluster_table() -> None:
    shares, params = (0.05, 0.12, 0.13, 0.24, 0.3, 0.5), resolve(Auto.parameters, {}, Auto.label)
    _header("cluster", *(f"{share:.0%} of rows" for share in shares))
    for name, factor in (("normal", 100), ("normal", 0.01), ("normal", 3), ("gamma", 100), ("lognormal", 100)):
        cells = []
        for share in shares:
            columns, size = draw_columns(SHAPES[name], 1_000), round(share * 1_000)
            columns[:, :size] *= factor
            caught = flags(Auto(), columns)[:, :size].mean(axis=1) > 0.5
            advice = (
                Auto().advice("x", one, params, Auto().fences(one, params)) for one in map(SortedValues.of, columns)
            )
            named = np.array([line is not None and "clusters" in line.text for line in advice])
            cells.append(f"{100 * caught.mean():.0f} / {100 * (named & ~caught).mean():.0f}")
        _row(f"{name} ×{factor}", *cells)


def hampel_flags(values: Floats, **given: float) -> Mask:
    params = resolve(Hampel.parameters, given, Hampel.label)
    centre, spread, _ = Hampel().band(values, np.array([0]), params)
    return (spread > 0) & (np.abs(values - centre) > params["threshold"] * spread)


def _hampel_table() -> None:
    windows = (7, 15, 31, 51, 201, 1001)
    _header("Hampel", *(f"window {window}" for window in windows))
    noise = np.random.default_rng(1).normal(size=200_000)
    _row("normal noise", *(f"{100 * hampel_flags(noise, window=window).mean():.2f}%" for window in windows))
    if not SHARED.is_dir():
        print("The NAB series are not in ../shared/data/real.")
        return
    for name, labels in json.loads((SHARED / "nab_labels.json").read_text()).items():
        series = pd.read_csv(SHARED / name, parse_dates=["timestamp"])
        events = np.array([series["timestamp"].between(*span) for span in labels["windows"]])
        verdicts = (hampel_flags(series["value"].to_numpy(float), window=window) for window in windows)
        _row(name, *(_events_found(flagged, events) for flagged in verdicts))


def _events_found(flagged: Mask, events: Mask) -> str:
    elsewhere = flagged[~events.any(axis=0)].mean()
    return f"{(events & flagged).any(axis=1).sum()} of {len(events)}; {100 * elsewhere:.2f}%"


def main() -> None:
    print(f"Percentages, as {' / '.join(rule.label for rule in RULES)}.")
    _slip_table(SHAPES)
    _slip_table(HARDER_SHAPES)
    _short_column_table()
    _cluster_table()
    _hampel_table()


if __name__ == "__main__":
    main()
