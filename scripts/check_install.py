"""Installs a built wheel, and then this repository's git URL, outside the checkout, and does the main job with each."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.browser.driving import Analyst, Server, chromium  # noqa: E402

_ONLY_OUR_NAME = """
import importlib.metadata, outlierlab
names = {file.parts[0] for file in importlib.metadata.files("outlierlab")}
assert {name for name in names if not name.endswith("-info")} <= {"outlierlab", ".."}, names
assert "site-packages" in outlierlab.__file__
assert outlierlab.clean(outlierlab.read("table.csv"), method="iforest")["outlier_score"].idxmax() == 9
"""


def main_job(folder: Path, programs: Path) -> None:
    (folder / "table.csv").write_text("x\n" + "\n".join(map(str, [3, 1, 2, 4, 5, 6, 7, 8, 9, 500])) + "\n")
    command = str(programs / "outlierlab")
    subprocess.run(
        [command, *["clean", "table.csv", "-o", "out.csv", "--method", "iqr", "--handling", "cap"]],
        cwd=folder,
        check=True,
    )
    assert (folder / "out.csv").read_text().split()[-1] == "14.5"
    subprocess.run([programs / "python", "-c", _ONLY_OUR_NAME], cwd=folder, check=True)
    with Server(folder / "data", (command, "--port", "{port}")) as server, chromium() as browser:
        analyst = (
            Analyst(browser.new_context(), server.url).visit().upload(folder / "table.csv").choose("method", "iqr")
        )
        assert analyst.choose("handling", "cap").download().read_text().split()[-1] == "14.5"
        assert "Capped 1 of 10" in analyst.download("report", "HTML").read_text(encoding="utf-8")
        assert not analyst.complaints, analyst.complaints


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        venv.create(folder / "venv", with_pip=True)
        programs = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
        pip = [programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        for source in (str(next(folder.glob("*.whl"))), f"git+{ROOT.as_uri()}"):
            subprocess.run([*pip, "install", "--constraint", ROOT / "requirements.txt", source], cwd=folder, check=True)
            main_job(folder, programs)
            subprocess.run([*pip, "uninstall", "--yes", "outlierlab"], check=True)
            print(f"The main job works when installed from {'the wheel' if source.endswith('.whl') else 'a git URL'}.")
