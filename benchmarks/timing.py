"""Timing and reporting shared by the benchmarks."""

import statistics
import time
from collections.abc import Callable


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(
    work: str, figures: str, ratio: float, *, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Prints one Markdown table row: the work, what was measured, the ratio, and how it stands to its target."""
    verdict = ""
    if at_least is not None:
        verdict = f"at least {at_least:g}x: {'met' if ratio >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"at most {at_most:g}x: {'met' if ratio <= at_most else 'MISSED'}"
    print(f"| {work} | {figures} | {ratio:.2f}x | {verdict} |", flush=True)
