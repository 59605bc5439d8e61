"""Twenty users on loopback, each moving a threshold once a second on a table of their own, beside one slow fit.

python -m benchmarks.load [SECONDS] [--server waitress]
"""

import argparse
import itertools
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import report
from tests.browser.driving import SERVE, Server
from tests.hosting.visiting import Tab, csv_of, gunicorn

USERS, ROWS, COLUMNS = 20, 100_000, 10
LONE_SECONDS = 20
MOST_MEMORY = 8 * 2**30
"""The run stops here, so that a leak cannot take the machine down."""


def table(seed: int, rows: int) -> dict[str, np.ndarray]:
    """The columns' names tell whose table it is."""
    random = np.random.default_rng(seed)
    return {f"u{seed}c{n}": random.lognormal(3, 0.6, rows).round(4) for n in range(COLUMNS)}


@dataclass
class User:
    tab: Tab
    columns: dict[str, np.ndarray]
    random: np.random.Generator
    answers: list[tuple[float, str]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @classmethod
    def arriving(cls, server: Server, seed: int) -> "User":
        columns = table(seed, ROWS)
        tab = Tab.at(server).upload(csv_of(**columns)).do("method", value="iqr").do("handling", value="cap")
        return cls(tab.do("show_column", value=next(iter(columns))), columns, np.random.default_rng(seed))

    def move_threshold(self, seconds: int) -> list[float]:
        """The wait for each answer. No threshold repeats, so none comes from a cache."""
        begin, waits = time.monotonic(), []
        for second in range(seconds):
            time.sleep(max(begin + second + self.random.random() - time.monotonic(), 0))
            threshold, start = self.random.uniform(1, 3), time.perf_counter()
            try:
                self.tab.threshold(threshold)
            except (OSError, AssertionError) as error:
                self.errors.append(repr(error))
                continue
            waits.append(time.perf_counter() - start)
            self.answers.append((threshold, self.tab.summary))
            self.errors += [self.tab.alert] if self.tab.alert else []
        return waits

    def crossed(self) -> int:
        """The sentences that do not give this user's column, and the count that numpy finds for their threshold."""
        name, values = next(iter(self.columns.items()))
        low, high = np.quantile(values, [0.25, 0.75])
        wrong = 0
        for threshold, sentence in self.answers:
            count = np.sum((values < low - threshold * (high - low)) | (values > high + threshold * (high - low)))
            wrong += not sentence.startswith(f"Capped {count:,} of {ROWS:,} values in {name} ")
        return wrong


def keep_fitting(tab: Tab, ended: threading.Event) -> list[str]:
    """A new seed whenever a fit ends, so that one is always running. Returns any errors."""
    seeds = itertools.count(1)
    while not ended.is_set() and not tab.alert:
        tab.do("poll") if tab.pending else tab.do("setting", name="seed", value=next(seeds))
    return [tab.alert] if tab.alert else []


def watch_memory(server: Server, ended: threading.Event) -> list[int]:
    main, samples = psutil.Process(server.process.pid), []
    while not ended.wait(0.5):
        samples.append(sum(process.memory_info().rss for process in (main, *main.children())))
        if samples[-1] > MOST_MEMORY:
            server.stop()
            raise SystemExit("The server passed the cap on memory.")
    return samples


def run(server: Server, seconds: int) -> None:
    users = [User.arriving(server, seed) for seed in range(USERS)]
    fitter = Tab.at(server).upload(csv_of(**table(USERS, 2 * ROWS)))
    lone, ended = users[0].move_threshold(min(seconds, LONE_SECONDS)), threading.Event()
    if not fitter.do("method", value="lof").pending:
        raise SystemExit(f"The fit that should be slow is not running. {fitter.alert}")
    with ThreadPoolExecutor(USERS + 2) as pool:
        fitting, watching = pool.submit(keep_fitting, fitter, ended), pool.submit(watch_memory, server, ended)
        try:
            loaded = np.concatenate(list(pool.map(lambda user: user.move_threshold(seconds), users)))
        finally:
            ended.set()
    errors = [*fitting.result(), *(error for user in users for error in user.errors)]
    crossed = sum(user.crossed() for user in users)
    alone, together = (1000 * np.quantile(waits, [0.5, 0.95]) for waits in (lone, loaded))
    figures = f"{together[1]:.0f} ms against {alone[1]:.0f} ms; medians {together[0]:.0f} and {alone[0]:.0f} ms"
    report(f"p95 of a threshold change, {USERS} users against one", figures, together[1] / alone[1], at_most=5)
    quarters = [quarter.max() / 2**20 for quarter in np.array_split(np.array(watching.result()), 4)]
    figures = f"peaks of {', '.join(f'{peak:,.0f}' for peak in quarters)} MB"
    report("server memory, last quarter against the third", figures, quarters[3] / quarters[2], at_most=1.05)
    print(f"{len(loaded):,} changes in {seconds} s: {len(errors)} errors, {crossed} crossed results.")
    if errors or crossed:
        raise SystemExit("\n".join(errors[:5]) or "Results were crossed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", nargs="?", type=int, default=120)
    usual = "waitress" if sys.platform == "win32" else "gunicorn"
    parser.add_argument("--server", choices=("gunicorn", "waitress"), default=usual)
    options = parser.parse_args()
    command = gunicorn() if options.server == "gunicorn" else SERVE
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "store", command) as server:
        run(server, options.seconds)


if __name__ == "__main__":
    main()
