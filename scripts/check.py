"""Runs ruff on all code and mypy on the source: `python scripts/check.py`."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def check_types() -> int:
    """mypy needs the layout that the wheel has, so the source is linked under a temporary `outlierlab/`."""
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "outlierlab")
        package.mkdir()
        outside = [ROOT / name for name in ("app.py", "callbacks", "components", "services")]
        for source in [*(ROOT / "outlierlab").glob("*.py"), *outside]:
            if source.exists():
                (package / source.name).symlink_to(source)
        options = ["--config-file", str(ROOT / "pyproject.toml"), "--cache-dir", str(ROOT / ".mypy_cache")]
        return subprocess.call([sys.executable, "-m", "mypy", *options, "outlierlab"], cwd=folder)


if __name__ == "__main__":
    ruff = [sys.executable, "-m", "ruff"]
    lint = subprocess.call([*ruff, "check", "."], cwd=ROOT)
    layout = subprocess.call([*ruff, "format", "--check", "."], cwd=ROOT)
    sys.exit(check_types() or lint or layout)
