"""Pins the dependencies of pyproject.toml with uv, for every platform: `python scripts/lock.py [--upgrade]`."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_COMPILE = "-m uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate"
_LISTS = {
    "requirements.txt": "--extra hosted",
    "requirements-dev.txt": "--all-extras --group dev --constraint requirements.txt",
}

if __name__ == "__main__":
    for name, options in _LISTS.items():
        command = [sys.executable, *_COMPILE.split(), *options.split(), "--output-file", name, *sys.argv[1:]]
        subprocess.run([*command, "--custom-compile-command", "python scripts/lock.py"], cwd=ROOT, check=True)
