"""A real server, a real Chromium, and the moves of an analyst. The benchmarks drive the page with these too."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
SERVE = (sys.executable, str(ROOT / "app.py"), "--port", "{port}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """`settings` are the OUTLIERLAB_* variables, in lower case and without the prefix."""

    def __init__(self, data_dir, command=SERVE, **settings):
        self.port, self.data_dir, self.command = free_port(), Path(data_dir), command
        self.url = f"http://127.0.0.1:{self.port}{settings.get('path_prefix', '/')}"
        self.settings = {"data_dir": data_dir, **settings}
        self.log = self.data_dir.with_name(f"{self.data_dir.name}.log")

    def start(self):
        environment = os.environ | {f"OUTLIERLAB_{name.upper()}": str(value) for name, value in self.settings.items()}
        command = [part.format(port=self.port) for part in self.command]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), urllib.request.urlopen(f"{self.url}healthz", timeout=5):
                return self
            time.sleep(0.01)
        self.stop()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one that Playwright installed."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class Analyst:
    """One tab. It notes every console error, and every request that leaves the app's own address."""

    def __init__(self, context, url):
        self.url, self.page, self.complaints = url, context.new_page(), []
        origin = re.match(r"http://[^/]+", url)[0]
        own = (origin, "data:", f"blob:{origin}")
        self.page.set_default_timeout(float(os.environ.get("BROWSER_WAIT", 60)) * 1000)
        self.page.on("console", lambda said: said.type == "error" and self.complaints.append(said.text))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("request", lambda sent: sent.url.startswith(own) or self.complaints.append(sent.url))

    def visit(self, url=None):
        self.page.goto(url or self.url)
        self.page.wait_for_selector("#app.empty, #app.working")
        return self.settle()

    def settle(self, slow_work=True):
        """Waits until the server has answered everything, and the plots are drawn."""
        self.page.evaluate(_SETTLE, slow_work)
        return self

    def upload(self, path, through=None):
        with self.page.expect_response(lambda response: response.url.endswith("/uploads")):
            if through is None:
                self.page.set_input_files("input[type=file]", path)
            else:
                with self.page.expect_file_chooser() as chooser:
                    self.button(through).click()
                chooser.value.set_files(path)
        return self.settle()

    def button(self, name, role="button"):
        return self.page.get_by_role(role, name=name, exact=isinstance(name, str))

    def click(self, name, role="button"):
        self.button(name, role).click()
        return self.settle()

    def example(self, name):
        return self.click(re.compile(f"^{name}"))

    def tab(self, name):
        return self.click(name, "tab")

    def control(self, name):
        """By its id, or by "type:key"."""
        kind, keyed, key = name.partition(":")
        parts = {"key": int(key) if re.fullmatch(r"-?\d+", key) else key, "type": kind}
        written = json.dumps(parts, separators=(",", ":"), ensure_ascii=False) if keyed else name
        return self.page.locator(f"[id={json.dumps(written, ensure_ascii=False)}]")

    def choose(self, control, value, slow_work=True):
        box = self.control(control)
        if control == "method" and not box.locator(f"option[value='{value}']").count():
            box.select_option("more")
            self.control(f"use-method:{value}").click()
        else:
            box.select_option(value)
        return self.settle(slow_work)

    def type(self, control, value):
        """The boxes with a key wait for Enter."""
        self.control(control).fill(str(value))
        if ":" in control:
            self.control(control).press("Enter")
        return self.settle()

    def switch(self, label):
        return self.click(label, "checkbox")

    def share(self):
        self.click("Share")
        if self.button("Create link").count():
            self.click("Create link")
        link = self.page.input_value("#share-url")
        self.close_dialog()
        return link

    def unfold(self, summary):
        self.page.locator("summary", has_text=summary).click()
        return self

    def column(self, name):
        self.page.locator("#columns button.column").filter(has_text=re.compile(f"^{re.escape(name)}$")).click()
        return self.settle()

    def only(self, name):
        return self.column(name).click("Check only the column in view")

    def download(self, what="result", label="CSV"):
        self.click("Export")
        with self.page.expect_download() as started:
            self.button(re.compile(f"^Download {what} as {label}")).click()
        path = Path(started.value.path())
        self.settle().close_dialog()
        return path.rename(path.with_name(f"{path.name}-{started.value.suggested_filename}"))

    def close_dialog(self):
        return self.click("Close")

    def text(self, selector):
        return self.page.inner_text(selector)

    @property
    def summary(self):
        return self.text("#summary")

    @property
    def alert(self):
        return self.page.text_content("#alert")

    def plot(self, name="distribution"):
        return self.page.eval_on_selector(f"#plot-{name} .js-plotly-plot", "p => ({data: p.data, layout: p.layout})")

    def pixel(self, x, name="distribution"):
        """Where on the screen a position on the plot's x axis is, low in the plot."""
        return self.page.eval_on_selector(f"#plot-{name} .js-plotly-plot", _PIXEL, x)

    def drag(self, start, end):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=4)
        mouse.up()
        return self.settle()

    def click_plot(self, x, y):
        """Plotly reports a click only on what it has seen the pointer hover over."""
        self.page.mouse.move(x, y)
        self.page.wait_for_timeout(200)
        self.page.mouse.click(x, y)
        return self.settle()

    def statistics(self):
        """The table under the plot, as {"Before": {"Mean": "33.3", ...}, "After": ...}."""
        head, *rows = self.page.eval_on_selector_all(
            ".before-after tr", "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}


_SETTLE = """async (slowWork) => {
  const frame = () => new Promise(requestAnimationFrame);
  const drawn = () => [...document.querySelectorAll(".picture")].every((p) => p.querySelector(".main-svg"));
  const busy = () => document.querySelector("._dash-loading-callback, #upload-progress progress");
  const waiting = () => document.querySelector("#app.waiting");
  const quiet = () => (waiting() ? !slowWork : !busy() && drawn());
  const deadline = performance.now() + 120000;
  for (let calm = 0; calm < 3; await frame()) {
    calm = quiet() ? calm + 1 : 0;
    if (performance.now() > deadline) throw new Error("The page did not settle.");
  }
}"""

_PIXEL = """(plot, x) => {
  const { xaxis, _size: size } = plot._fullLayout, box = plot.getBoundingClientRect();
  return [box.x + xaxis._offset + xaxis.l2p(x), box.y + size.t + 0.6 * size.h];
}"""
