"""The page, in Chromium, against its targets: `python -m benchmarks.page [PART ...]`."""

import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Browser

from benchmarks.stopwatch import act, lab, peer_repaint, repaint, steps_from
from benchmarks.tables import awkward, numbers, saved
from benchmarks.timing import report, seconds
from outlierlab.services.detection.rules import RULES
from outlierlab.services.handling.registry import HANDLINGS
from tests.browser.driving import Analyst, Server, chromium

_SETTINGS = {
    "gesd": steps_from(0.01, 0.005, 9),
    "quantile": steps_from(0.01, 0.005, 9),
    "range": steps_from(20, 1, 9),
    "code": steps_from(100, 1, 9),
    "iqr": steps_from(1.5, count=9),
    "adjusted-boxplot": steps_from(1.5, count=9),
}


def _ms(*times: float) -> str:
    return " against ".join(f"{1000 * took:,.0f} ms" for took in times)


def _iqr_on_a_skewed_column(analyst: Analyst, file: Path) -> float:
    analyst.upload(file).column("v1").choose("method", "iqr").choose("handling", "cap")
    return repaint(analyst.page, steps_from(1.5))[0]


def sizes(browser: Browser, folder: Path) -> None:
    """A threshold change at 10k, 1M and 10M rows, and the server's memory."""
    small = {}
    for rows in (10**4, 10**6, 10**7):
        with lab(browser, folder) as (analyst, server):
            idle = psutil.Process(server.process.pid).memory_info().rss
            times = {"cap": _iqr_on_a_skewed_column(analyst, saved(numbers(rows), folder / "sizes.csv"))}
            times["trim"], sent = repaint(analyst.choose("handling", "trim").page, steps_from(1.5))
            used = psutil.Process(server.process.pid).memory_info().rss
        small = small or times
        for handling, took in times.items() if rows > 10**4 else ():
            work = f"threshold change, IQR {handling}, {rows:,} x 10 against 10,000 x 10"
            report(work, _ms(took, small[handling]), took / small[handling], at_most=1.5)
        if rows > 10**4:
            memory = (
                f"{used / 1e6:,.0f} MB, of which {idle / 1e6:,.0f} MB with no table, against {rows * 80 / 1e6:,.0f} MB"
            )
            report(f"server memory against the table, {rows:,} x 10", memory, used / (rows * 80), at_most=3)
    report("bytes per change, against 100 kB", f"{sent / 1000:.0f} kB", sent / 100_000, at_most=1)


def raw(browser: Browser, folder: Path) -> None:
    """Against sending a million rows to the browser."""
    peer, sent = peer_repaint(browser, folder, "raw")
    with lab(browser, folder) as (analyst, _):
        took = _iqr_on_a_skewed_column(analyst, saved(numbers(10**6), folder / "raw.parquet"))
    work = "threshold change at 1M rows: px.histogram and go.Box against ours"
    report(work, f"{_ms(peer, took)}; {sent / 1e6:.0f} MB for the peer", peer / took, at_least=100)


def rules(browser: Browser, folder: Path) -> None:
    """Every rule with every handling, against a bare Dash app."""
    with lab(browser, folder) as (analyst, _):
        analyst.upload(saved(awkward(10**6), folder / "rules.parquet")).column("v1")
        bare, _ = peer_repaint(browser, folder, "bare")
        for rule in RULES:
            analyst.choose("method", rule.name).tab("Distribution")
            values, times = _SETTINGS.get(rule.name, steps_from(3, count=9)), {}
            for name, handling in HANDLINGS.items():
                if handling.unsuited_to(rule) is None:
                    times[name] = repaint(analyst.choose("handling", name).page, values)[0]
            worst = max(times, key=times.__getitem__)
            figures = f"{_ms(min(times.values()))} to {_ms(times[worst], bare)} (slowest: {worst})"
            report(
                f"threshold change at 1M x 10, {rule.name}, against bare Dash", figures, times[worst] / bare, at_most=2
            )


def recipes(browser: Browser, folder: Path) -> None:
    """Several steps, many groups, a model's cut-off, and the tabs that summarise."""
    with lab(browser, folder) as (analyst, _):
        one = _iqr_on_a_skewed_column(analyst, saved(awkward(10**6), folder / "recipes.parquet"))

        def against_one(work: str, took: float, at_most: float) -> None:
            report(f"{work}, against a one-step threshold change", _ms(took, one), took / one, at_most=at_most)

        for tab in ("compare", "impact"):
            opened = []
            for column in ("v1", "v5", "v7"):
                analyst.column(column)
                opened.append(act(analyst, f"tab:{tab}"))
                analyst.tab("Distribution")
            against_one(f"opening {tab.capitalize()} on a new column at 1M x 10", statistics.median(opened), 3)
        act(analyst.column("v1"), "group-by:0", "shop")
        against_one("1,000 groups", repaint(analyst.tab("Distribution").page, steps_from(1.5))[0], 2)
        act(analyst, "group-by:0", "")
        for method, handling in (("auto", "trim"), ("mad", "impute"), ("quantile", "cap"), ("iqr", "cap")):
            analyst.click("+ Add step").click("Check all columns").choose("method", method).choose("handling", handling)
        against_one("the last of five steps", repaint(analyst.page, steps_from(1.5))[0], 2)
        analyst.choose("method", "iforest").choose("handling", "trim").click("Share of rows")
        against_one("a model's cut-off", repaint(analyst.page, steps_from(0.005, 0.001))[0], 2)


def arrival(browser: Browser, folder: Path) -> None:
    """From start to the first page, and from a drop to the first chart."""
    imports = seconds(lambda: subprocess.run([sys.executable, "-c", "import dash, pandas"], check=True), 5)
    starts, drops, reads = [], [], []
    for _ in range(5):
        start = time.perf_counter()
        with Server(folder / "data") as server, urllib.request.urlopen(server.url):
            starts.append(time.perf_counter() - start)
    first = statistics.median(starts)
    report("start to first page, against importing dash and pandas", _ms(first, imports), first / imports, at_most=1.5)
    for _ in range(3):
        file = saved(numbers(10**6), folder / "drop.csv")
        reads.append(seconds(lambda file=file: pd.read_csv(file)))
        with lab(browser, folder) as (analyst, _):
            start = time.perf_counter()
            analyst.upload(file)
            drops.append(time.perf_counter() - start)
    drop, read = statistics.median(drops), statistics.median(reads)
    report("drop of a 1M x 10 CSV to first chart, against read_csv", _ms(drop, read), drop / read, at_most=10)


PARTS: dict[str, Callable[[Browser, Path], None]] = {
    part.__name__: part for part in (sizes, raw, rules, recipes, arrival)
}


def main(names: list[str] | None = None) -> None:
    with chromium() as browser:
        for name in names or PARTS:
            with tempfile.TemporaryDirectory() as folder:
                PARTS[name](browser, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
