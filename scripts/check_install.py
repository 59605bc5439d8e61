"""Installs a built wheel, and then this repository's git URL, outside the checkout, and does the main job with each.

The dependencies are the lowest versions that pyproject.toml allows. The tests cover the pinned ones.
"""

import contextlib
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.browser.driving import Analyst, Server, chromium  # noqa: E402
from tests.hosting.visiting import docker_server  # noqa: E402

_NAME = "coût \\ €"
_TABLE = f"ville,{_NAME}\n" + "".join(f"Besançon,{value}\n" for value in [3, 1, 2, 4, 5, 6, 7, 8, 9, 500])
_CAPPED = _TABLE.replace("500", "14.5").encode("cp1252")
_IN_PYTHON = f"""
import importlib.metadata, outlierlab
names = {{file.parts[0] for file in importlib.metadata.files("outlierlab")}}
assert {{name for name in names if not name.endswith("-info")}} <= {{"outlierlab", ".."}}, names
assert "site-packages" in outlierlab.__file__
assert outlierlab.clean(outlierlab.read("table.csv"), method="iforest")["outlier_score"].idxmax() == 9
for name in ("out.parquet", "out.xlsx"):
    assert outlierlab.read(name).iloc[-1].to_dict() == {{"ville": "Besançon", {_NAME!r}: 14.5}}, name
"""


def lowest_versions() -> str:
    """As pip's constraints, so a bound that no release has, or that another package overrules, fails the install."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return "\n".join([*project["dependencies"], *project["optional-dependencies"]["hosted"]]).replace(">=", "==")


def without_the_page(programs: Path) -> None:
    cap = [programs / "outlierlab", "clean", "table.csv", "--method", "iqr", "--handling", "cap"]
    for outputs in ("out.csv --sql out.sql --dialect duckdb", "out.parquet", "out.xlsx"):
        subprocess.run([*cap, "-o", *outputs.split()], check=True)
    assert Path("out.csv").read_bytes() == _CAPPED
    duckdb.sql(f"""CREATE TABLE "table" AS SELECT 'Besançon' AS ville, 500.0 AS "{_NAME}" """)
    assert duckdb.sql(Path("out.sql").read_text(encoding="utf-8")).fetchall() == [("Besançon", 14.5)]
    subprocess.run([programs / "python", "-c", _IN_PYTHON], check=True)


def in_the_page(*command: str) -> None:
    with Server(Path("data").resolve(), command) as server, chromium() as browser:
        analyst = Analyst(browser.new_context(), server.url).visit().upload("table.csv").choose("method", "iqr")
        assert analyst.choose("handling", "cap").download().read_bytes() == _CAPPED
        assert "Capped 1 of 10" in analyst.download("report", "HTML").read_text(encoding="utf-8")
        assert not analyst.complaints, analyst.complaints


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("table.csv").write_bytes(_TABLE.encode("cp1252"))
        Path("lowest.txt").write_text(lowest_versions())
        venv.create("venv", with_pip=True)
        programs = Path(scratch, "venv", "Scripts" if sys.platform == "win32" else "bin")
        pip = [programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
        install = [*pip, "install", "--constraint", "lowest.txt"]

        subprocess.run([*pip, "wheel", "--no-deps", ROOT], check=True)
        subprocess.run([*install, f"{next(Path().glob('*.whl'))}[hosted]"], check=True)
        without_the_page(programs)
        if sys.platform != "win32":
            gunicorn, *options = docker_server()
            in_the_page(str(programs / gunicorn), *options)
        print("The main job works when installed from the wheel.")

        subprocess.run([*pip, "uninstall", "--yes", "outlierlab"], check=True)
        subprocess.run([*install, f"git+{ROOT.as_uri()}"], check=True)
        in_the_page(str(programs / "outlierlab"), "--port", "{port}")
        print("The main job works when installed from a git URL.")
