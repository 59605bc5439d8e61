"""Imports point one way, and the declared dependencies are those in use."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LAYERS = ("services", "components", "callbacks")
SOURCE = [ROOT / "app.py", *(path for name in (*LAYERS, "outlierlab") for path in (ROOT / name).rglob("*.py"))]


def imports_of(path):
    """Absolute names, with the project's own under `outlierlab`."""
    package = ["outlierlab", *path.relative_to(ROOT).parent.parts]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            yield from (".".join(filter(None, [*start, node.module, alias.name])) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_below_it(layer):
    allowed = tuple(f"outlierlab.{name}." for name in LAYERS[: LAYERS.index(layer) + 1])
    banned = {"outlierlab", *LAYERS} | ({"dash", "flask", "werkzeug"} if layer == "services" else set())
    found = [(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imports_of(path)]
    assert len(found) > 50
    assert not [entry for entry in found if entry[1].split(".")[0] in banned and not entry[1].startswith(allowed)]


def test_the_folders_of_services_import_only_from_those_below_them_in_the_docs():
    listed = re.findall(r"^  (\w+)/ ", (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8"), re.MULTILINE)
    present = {path.relative_to(ROOT / "services").parts[0] for path in (ROOT / "services").rglob("*.py")}
    assert present == {*listed, "__init__.py"}
    for place, folder in enumerate(listed):
        names = {name for path in (ROOT / "services" / folder).rglob("*.py") for name in imports_of(path)}
        assert {name.split(".")[2] for name in names if name.startswith("outlierlab.")} <= set(listed[place:]), folder


def test_nothing_outside_them_asks_which_handling_or_kind_of_detector_it_has():
    by_name = r"(?<!request)\.(handling|method) *(==|!=|in \(|not in \()|match \S+\.handling"
    asking = re.compile(rf"{by_name}|isinstance\([^)]*(Rule|Detector|Codes)\b")
    assert [path.name for path in SOURCE if asking.search(path.read_text(encoding="utf-8"))] == []


def test_every_dependency_is_imported_and_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", entry)[0] for entry in project["dependencies"]}
    modules = {name.split(".")[0] for path in SOURCE for name in imports_of(path)}
    modules -= {"outlierlab", "dask", "distributed", *sys.stdlib_module_names}  # Dask is an extra
    owners = packages_distributions()
    assert {owners[module][0].lower().replace("_", "-") for module in modules} == declared
