"""The main job in stock Firefox. FIREFOX names the program, if it is not on PATH.

Mozilla's Marionette drives it, since Playwright needs `emulation.setMediaFeaturesOverride`, which the ESR lacks.
"""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from tests.browser.driving import _PIXEL, _SETTLE, free_port

if sys.platform != "linux":
    pytest.skip("Marionette is installed only on Linux.", allow_module_level=True)

from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
PLOT = "#plot-distribution .js-plotly-plot"
# No name is looked up, directly or through a proxy. The test server is reached by its number.
OFF_THE_NETWORK = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
NOTE_ERRORS = """() => {
  window.complaints = [];
  console.error = (...said) => complaints.push(said.join(" "));
  addEventListener("error", (event) => complaints.push(event.message));
  addEventListener("unhandledrejection", (event) => complaints.push(String(event.reason)));
}"""

pytestmark = pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed (Debian's package is firefox-esr).")


class FirefoxAnalyst:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def run(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", arguments, sandbox=None)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def settle(self):
        self.run(_SETTLE, True)
        return self

    def click(self, selector):
        self.find(selector).click()
        return self.settle()

    def press(self, label):
        self.driver.find_element(By.XPATH, f"//button[.='{label}' or @aria-label='{label}']").click()
        return self.settle()

    def choose(self, control, value):
        return self.click(f"#{control} option[value='{value}']")

    def type(self, selector, text, pause=20):
        self.find(selector).click()
        keys = self.driver.actions.sequence("key", "keyboard")
        keys.key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL)
        for key in text:
            keys.send_keys(key).pause(pause)
        keys.perform()
        return self.settle()

    def drag(self, start, end):
        """Between two values on the plot's axis."""
        start, end = (map(round, self.run(_PIXEL, self.find(PLOT), float(x))) for x in (start, end))
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*start).pointer_down().pointer_move(*end, duration=200).pointer_up().perform()
        return self.settle()

    def download(self):
        self.press("Export").press("Download result as CSV")

        def finished(_):
            files = list(self.downloads.iterdir())
            return len(files) == 1 and files[0].suffix == ".csv" and files[0].stat().st_size and files[0]

        path = Wait(self.driver, timeout=60).until(finished)
        table = pd.read_csv(path)
        path.unlink()
        self.press("Close")
        return table

    @property
    def threshold(self):
        return self.find("#threshold").get_property("value")

    @property
    def fences(self):
        return self.run("plot => plot.layout.shapes.map(shape => shape.x0).sort((a, b) => a - b)", self.find(PLOT))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    profile, downloads, port = tmp_path_factory.mktemp("profile"), tmp_path_factory.mktemp("downloads"), free_port()
    preferences = OFF_THE_NETWORK | {
        "marionette.port": port,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            driver = Marionette("127.0.0.1", port=port)
            driver.raise_for_port(timeout=120)
            driver.start_session({"strictFileInteractability": False})
            driver.timeout.implicit, driver.timeout.script = 60, 130
            driver.set_window_rect(width=1366, height=860)
            yield FirefoxAnalyst(driver, downloads)
            driver.delete_session()
        finally:
            process.terminate()


@pytest.fixture
def working(firefox, server, sales_file):
    firefox.driver.navigate(server.url)
    firefox.find("#app.empty")
    firefox.settle().run(NOTE_ERRORS)
    firefox.find("input[type=file]").send_keys(str(sales_file))
    firefox.find("#app.working")
    yield firefox.settle().choose("method", "iqr")
    assert firefox.run("() => [...complaints, document.querySelector('#alert').textContent]") == [""]


def fences_of(values, threshold):
    q1, q3 = values.quantile([0.25, 0.75])
    return [q1 - threshold * (q3 - q1), q3 + threshold * (q3 - q1)]


def test_the_main_job(working, sales):
    working.press("Check only the column in view").choose("handling", "cap")
    capped = sales["price"].clip(*fences_of(sales["price"], 1.5))
    inside = capped == sales["price"]
    assert working.find("#summary").text.startswith(f"Capped {(~inside).sum()} of 400 values in price")
    cells = "table => [...table.querySelectorAll('tr')].map(row => [...row.cells].map(cell => cell.textContent))"
    head, *rows = working.run(cells, working.find(".before-after"))
    means = {row[0]: float(row[head.index("Mean")]) for row in rows}
    assert means == pytest.approx({"Before": sales["price"].mean(), "After": capped.mean()}, rel=1e-3)
    traces = working.run("plot => plot.data.filter(t => t.type == 'bar').map(t => [t.name, t.y])", working.find(PLOT))
    assert {name: sum(heights) for name, heights in traces} == {"Before": 400, "After": 400}
    assert working.find(f"{PLOT} .barlayer").rect["height"] > 50
    typed = sales.astype({"day": str})
    pd.testing.assert_frame_equal(working.download(), typed.assign(price=capped))
    pd.testing.assert_frame_equal(working.choose("handling", "trim").download(), typed[inside].reset_index(drop=True))


@pytest.mark.parametrize("pause", [20, 500])
def test_a_number_is_typed_key_by_key(working, sales, pause):
    """On the way the box holds "1." and "1.0", which an answer must not rewrite."""
    assert working.type("#threshold", "1.05", pause).threshold == "1.05"
    assert working.fences == pytest.approx(fences_of(sales["price"], 1.05))


def test_a_fence_is_dragged(working, sales):
    working.press("units").drag(working.fences[1], fences_of(sales["units"], 0.8)[1])
    assert float(working.threshold) == pytest.approx(0.8, abs=0.02)
    assert working.fences == pytest.approx(fences_of(sales["units"], float(working.threshold)))
