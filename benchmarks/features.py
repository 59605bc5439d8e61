"""Every feature through every interface, at each size: `python -m benchmarks.features [PART ...] [--sizes ...]`.

Each table is in seconds. Its last column is the largest growth in time for ten times the rows.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

import outlierlab
from benchmarks.stopwatch import act, lab
from benchmarks.tables import awkward, numbers, saved
from benchmarks.timing import report, seconds
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.handling.impute import FILL
from outlierlab.services.handling.registry import HANDLINGS
from tests.browser.driving import Analyst, chromium

SIZES = {"1k": (10**3, 10), "100k": (10**5, 10), "1M": (10**6, 10), "10M": (10**7, 10), "10k x 500": (10**4, 500)}
_MOST_CELLS = {"xlsx": 10**6, "json": 10**7, "jsonl": 10**7, "lof": 10**7, "ocsvm": 10**7, "eif": 10**7, "knn": 10**7}
"""Where a feature stops being what anyone would use."""
_NEEDED: dict[str, dict[str, Any]] = {"range": {"upper": 500}, "code": {"codes": [0]}}

Timings = Iterator[tuple[str, float]]


def _applies(name: str, frame: pd.DataFrame) -> bool:
    return len(frame) * (frame.shape[1] - 3) <= _MOST_CELLS.get(name, 10**9)


def _choices(frame: pd.DataFrame) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each method with flag, each handling with IQR, and groups and a split."""
    for method in METHODS.values():
        if _applies(method.name, frame):
            yield method.name, {"method": method.name, **_NEEDED.get(method.name, {})}
    for handling in (name for name in HANDLINGS if name not in ("flag", "impute")):
        yield f"iqr, {handling}", {"method": "iqr", "handling": handling}
    for fill in FILL.choices:
        method = {"interpolate": "hampel", "expected": "hampel", "corrected": "context"}.get(fill, "iqr")
        if _applies(fill, frame):
            yield f"{method}, impute {fill}", {"method": method, "handling": "impute", "fill": fill}
    yield "auto, cap, 1,000 groups", {"handling": "cap", "group_by": "shop"}
    yield "auto, cap, split", {"handling": "cap", "test_size": 0.3}


def _files(frame: pd.DataFrame, folder: Path) -> Iterator[tuple[str, Path]]:
    for kind in ("csv", "parquet", "feather", "xlsx", "json", "jsonl"):
        if _applies(kind, frame):
            yield f"read {kind}", saved(frame, folder / f"table.{kind}")


def python(frame: pd.DataFrame, folder: Path) -> Timings:
    repeats = 3 if frame.size < 2 * 10**7 else 1
    for label, path in _files(frame, folder):
        yield label, seconds(partial(outlierlab.read, path), repeats)
    for label, options in _choices(frame):
        outlierlab.clean(frame[:3000].iloc[:, -13:], **options)  # imports and compiled kernels are not the work
        yield label, seconds(partial(outlierlab.clean, frame, **options), repeats)
    yield "apply a recipe", seconds(partial(outlierlab.fit(frame, handling="cap").apply, frame), repeats)


def _run(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "outlierlab", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, peak / 1e6


def command_line(frame: pd.DataFrame, folder: Path) -> Timings:
    for label, path in _files(frame, folder):
        yield label, _run("inspect", path)[0]
    table, recipe = folder / "table.parquet", folder / "recipe.json"
    clean = ("clean", table, "-o", folder / "out.parquet")
    for label, options in _choices(frame):
        flags = [
            f"--param={name}={str(value).strip('[]')}"
            if name in ("fill", "codes")
            else f"--{name.replace('_', '-')}={value}"
            for name, value in options.items()
        ]
        yield label, _run(*clean, *flags)[0]
    for kind in ("csv", "xlsx"):
        if _applies(kind, frame):
            yield f"write {kind}", _run("clean", table, "-o", folder / f"out.{kind}")[0]
    for extra, name in (("ledger", "l.csv"), ("report", "r.html"), ("script", "s.py"), ("sql", "q.sql")):
        yield extra, _run(*clean, "--handling=cap", f"--{extra}", folder / name, "--save-recipe", recipe)[0]
    yield "apply a recipe", _run("apply", recipe, table, "-o", folder / "out.parquet")[0]


def page(frame: pd.DataFrame, folder: Path) -> Timings:
    """The first time that each thing is asked for, until it is on screen or on disk."""
    with chromium() as browser, lab(browser, folder) as (analyst, _):
        analyst.page.set_default_timeout(600_000)
        for label, path in _files(frame, folder):
            yield label, seconds(partial(analyst.upload, path), 1)
        act(analyst, "show-column:v1")
        for tab in ("columns", "rows", "compare", "impact", "distribution"):
            yield f"tab: {tab}", act(analyst, f"tab:{tab}")
        yield from _downloads(analyst.click("Export"), frame)
        yield "make a link", act(analyst.close_dialog().click("Share"), "create-link")
        with browser.new_context() as context:
            yield (
                "open a link",
                seconds(partial(Analyst(context, analyst.url).visit, analyst.page.input_value("#share-url")), 1),
            )
        analyst.close_dialog()
        for label, options in _choices(frame):
            yield label, _choose(analyst, options)


def _downloads(analyst: Analyst, frame: pd.DataFrame) -> Timings:
    def download(what: str, kind: str) -> None:
        with analyst.page.expect_download() as started:
            act(analyst, f"export:{what}.{kind}")
        started.value.path().unlink()

    wanted = [("result", kind) for kind in ("csv", "parquet", "xlsx") if _applies(kind, frame)]
    for what, kind in (*wanted, ("ledger", "csv"), ("report", "html"), ("script", "py"), ("query", "sql")):
        yield f"download {what}, {kind}", seconds(partial(download, what, kind), 1)


def _choose(analyst: Analyst, options: dict[str, Any]) -> float:
    """The last of the clicks that lead to `options`."""
    analyst.choose("handling", "flag").choose("method", "zscore" if options.get("method") == "range" else "range")
    act(analyst, "group-by:0", "")
    took = act(analyst.choose("method", "more"), f"use-method:{options.get('method', 'auto')}")
    clicks: dict[str, Callable[[Any], float]] = {
        "handling": partial(act, analyst, "handling"),
        "fill": partial(act, analyst, "option:fill"),
        "group_by": partial(act, analyst, "group-by:0"),
        "test_size": lambda _: act(analyst, "split", "random"),
    }
    return [took, *(click(options[name]) for name, click in clicks.items() if name in options)][-1]


def headline(folder: Path) -> None:
    from feature_engine.outliers import Winsorizer

    frame = numbers(10**6)
    peer = seconds(lambda: Winsorizer(capping_method="iqr", tail="both", fold=1.5).fit_transform(frame), 7)
    own = seconds(lambda: outlierlab.clean(frame, method="iqr", handling="cap"), 7)
    report(
        "IQR cap on 1M x 10: feature-engine against ours", f"{peer:.3f} s against {own:.3f} s", peer / own, at_least=5
    )
    bare, own = (
        seconds(lambda: subprocess.run([sys.executable, "-c", ""], check=True), 7),
        seconds(lambda: _run("--help"), 7),
    )
    report("--help against starting Python", f"{own:.3f} s against {bare:.3f} s", own / bare)
    files = [saved(awkward(rows), folder / f"{rows}.csv") for rows in (10**6, 10**7)]
    small, large = (_run("clean", file, "--handling=cap", "-o", folder / "out.csv") for file in files)
    work = "outlierlab clean, CSV to CSV, 10M rows against 1M"
    report(f"{work}: time", f"{large[0]:.1f} s against {small[0]:.1f} s", large[0] / small[0], at_most=13)
    report(f"{work}: peak memory", f"{large[1]:,.0f} MB against {small[1]:,.0f} MB", large[1] / small[1], at_most=13)


def _table(interface: Callable[[pd.DataFrame, Path], Timings], sizes: list[str]) -> None:
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for label, took in interface(awkward(*SIZES[size]), Path(folder)):
                times[label][size] = took
                print(f"{size}, {label}: {took:.3f} s", file=sys.stderr)
    print(f"\n| {interface.__name__.replace('_', ' ')} | {' | '.join(sizes)} | growth |\n{'|---' * (len(sizes) + 2)}|")
    for label, row in times.items():
        growths = [row[b] / row[a] for a, b in pairwise(("100k", "1M", "10M")) if a in row and b in row]
        cells = [f"{row[size]:.3f}" if size in row else "" for size in sizes]
        growth = f"{max(growths):.1f}x{' MISSED' * (max(growths) > 13)}" if growths else ""
        print(f"| {label} | {' | '.join(cells)} | {growth} |", flush=True)


def main(arguments: list[str] | None = None) -> None:
    interfaces = {interface.__name__: interface for interface in (python, command_line, page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["headline", *interfaces])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    options = parser.parse_args(arguments)
    for part in options.parts:
        if part == "headline":
            with tempfile.TemporaryDirectory() as folder:
                headline(Path(folder))
        else:
            _table(interfaces[part], options.sizes)


if __name__ == "__main__":
    main()
