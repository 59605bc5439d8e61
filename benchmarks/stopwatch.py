"""Times what a user waits for, inside the browser: from an input event to the frame after the plots are redrawn."""

import statistics
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from tests.browser.driving import SERVE, Analyst, Server

_WATCH = """
const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const redrawn = (plot) => new Promise((done) => plot.once("plotly_afterplot", done));
const answered = () => new Promise((done) => {
  const poll = () => (document.querySelector("._dash-loading-callback, #app.waiting") ? setTimeout(poll, 1) : done());
  setTimeout(poll, 5); // Dash takes up a change in a task of its own
});
"""
_TYPE = f"""async (value) => {{ {_WATCH}
  const box = document.getElementById("threshold");
  const plots = [...document.querySelectorAll(".js-plotly-plot")].map(redrawn);
  performance.clearResourceTimings();
  const start = performance.now();
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, value);
  box.dispatchEvent(new Event("input", {{ bubbles: true }}));
  // Our page does not redraw a plot that has not changed.
  const unchanged = window.OutlierLab ? [answered().then(frame).then(frame)] : [];
  await Promise.race([Promise.all([...plots, answered()]), ...unchanged]);
  await frame();
  const took = performance.now() - start;
  return [took / 1000, performance.getEntriesByType("resource").reduce((sum, r) => sum + r.transferSize, 0)];
}}"""
_ACT = f"""async (control, value) => {{ {_WATCH}
  const start = performance.now();
  if (value === null) control.click();
  else {{
    control.value = value;
    control.dispatchEvent(new Event("change", {{ bubbles: true }}));
  }}
  await answered();
  const plotting = () => [...document.querySelectorAll(".picture")].some((p) => !p.querySelector(".main-svg"));
  const listing = () => document.querySelector("#panel .grid") && !document.querySelector(
    ".ag-row [col-id=row]:not(:empty), .ag-overlay-no-rows-wrapper");
  do await frame();
  while ((plotting() || listing()) && performance.now() - start < 60000);
  return (performance.now() - start) / 1000;
}}"""


def repaint(page: Page, values: Sequence[float], warm_up: int = 2) -> tuple[float, float]:
    """The median seconds and the most bytes for typing each of `values` as the threshold."""
    runs = []
    for value in values:
        runs.append(page.evaluate(_TYPE, str(value)))
        page.wait_for_timeout(30)
    return statistics.median(took for took, _ in runs[warm_up:]), max(size for _, size in runs)


def steps_from(start: float, step: float = 0.05, count: int = 21) -> list[float]:
    return [round(start + step * (index + 1), 6) for index in range(count)]


def act(analyst: Analyst, control: str, choice: str | None = None) -> float:
    """The seconds until a click on a control, or a choice in it, is on screen. See `Analyst.control` for its name."""
    took = analyst.control(control).evaluate(_ACT, choice, timeout=600_000)
    if analyst.alert:
        raise RuntimeError(analyst.alert)
    return took


@contextmanager
def lab(browser: Browser, folder: Path) -> Iterator[tuple[Analyst, Server]]:
    """A new server, and a tab on its empty page, after the few seconds that a person takes to find a file."""
    with Server(folder / "data", SERVE) as server, browser.new_context(viewport={"width": 1366, "height": 768}) as tab:
        analyst, process = Analyst(tab, server.url).visit(), psutil.Process(server.process.pid)
        while process.cpu_percent(0.7) > 5:
            pass
        yield analyst, server


def peer_repaint(browser: Browser, folder: Path, kind: str) -> tuple[float, float]:
    command = (sys.executable, "-m", "benchmarks.peer_apps", kind, "{port}")
    with Server(folder / kind, command) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        page.wait_for_selector("#bars .main-svg")
        page.wait_for_timeout(500)
        return repaint(page, steps_from(1.5)) if kind == "bare" else repaint(page, [2, 2.1, 2.2], warm_up=0)
