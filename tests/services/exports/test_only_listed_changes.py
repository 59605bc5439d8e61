"""A result differs from its file in exactly the cells and rows of the ledger, whichever way it is taken."""

import io
import os
import random
import re
import runpy
import sys
from datetime import timedelta
from unittest import mock

import pandas as pd
import pytest

from outlierlab.app import create_app
from outlierlab.cli import main
from outlierlab.services.exports import text_copy
from outlierlab.services.hosting.settings import Settings
from tests.hosting.visiting import Tab
from tests.services.exports.awkward import AMOUNTS, AwkwardCsv, AwkwardWorkbook, number_in
from tests.services.exports.cases import STEPS

SEEDS = range(int(os.environ.get("SEEDS", "40")))
QUICK_STEPS = [step for step in STEPS.values() if not step.detector.by_row or step.method in ("iforest", "mcd")]
GUARDED = {"=1+1", "@home", "- see note"}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return create_app(Settings(data_dir=tmp_path_factory.mktemp("data")))


def three_ways(app, folder, file, format, draw):
    """The results of the page, the command and the script, for one or two random steps; and the page's ledger."""
    source = folder / f"in.{format}"
    source.write_bytes(file.content)
    tab = Tab.of(app).upload(file.content, source.name)
    steps = [
        step.but(columns=draw.sample(file.amounts, 2), params={"upper": 700.5} if step.method == "range" else {})
        for step in draw.sample(QUICK_STEPS, draw.choice([1, 1, 2]))
    ]
    recipe = {"steps": [step.model_dump() for step in steps], "split": draw.choice([None, None, None, {}])}
    assert tab.holding(tab, analysis=tab.analysis | {"recipe": recipe}).draw().settle().alert == ""
    (folder / "recipe.json").write_bytes(tab.download("recipe", "json").data)
    (folder / "script.py").write_bytes(tab.download("script", "py").data)
    command, script = folder / f"command.{format}", folder / f"script.{format}"
    assert main(["apply", str(folder / "recipe.json"), str(source), "-o", str(command), "--refit"]) == 0
    with mock.patch.object(sys, "argv", ["script.py", str(source), str(script)]):
        runpy.run_path(str(folder / "script.py"), run_name="__main__")
    ledger = pd.read_csv(io.BytesIO(tab.download("ledger").data))
    return (tab.download("result", format).data, command.read_bytes(), script.read_bytes()), ledger


def expected_of(file, ledger):
    """The positions of the file's rows that stay, and the last new value of each cell that the ledger changes."""
    aside = [int(re.match(r"Row (\d+)", why)[1]) - 1 for why in ledger.query("action == 'set aside'")["reason"]]
    removed = [file.data[int(row) - 1] for row in ledger.query("action == 'removed'")["row"]]
    filled = [index for index, line in enumerate(file.lines) if line and index not in (*aside, *removed)]
    changed = ledger.query("action in ('capped', 'blanked', 'replaced', 'binned')").groupby(["row", "column"])
    return filled, {
        (file.data[int(row) - 1], file.names.index(name)): entries["new"].iloc[-1]
        for (row, name), entries in changed
        if entries["old"].iloc[0] != entries["new"].iloc[-1]
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_csv(app, tmp_path, monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(text_copy, "_PIECE", piece := draw.choice([2**22, 700]))
    file = AwkwardCsv(draw)
    (page, command, script), ledger = three_ways(app, tmp_path, file, "csv", draw)
    assert page == command
    assert file.cells_of(script) == file.cells_of(page)
    assert page[:2] == file.content[:2] or file.lines[0] != file.names
    rows, changes = expected_of(file, ledger)
    found = [line for line in file.cells_of(page) if line]
    assert len(found) == len(rows)
    assert set(found[0][len(file.names) :]) <= {"is_outlier", "outlier_score", "outlier_score_2", "split"}
    for row, line in zip(rows, found, strict=True):
        assert len(line) == len(found[0])
        for index, (old, new) in enumerate(zip(file.lines[row], line, strict=False)):
            if (row, index) not in changes:
                assert new == ("'" + old if old in GUARDED else old)
            elif pd.isna(changes[row, index]):
                assert new == ""
            elif file.names[index] == "count":  # whole numbers do not show their decimal mark
                assert float(new.replace(",", ".")) == changes[row, index]
            else:
                assert number_in(new, file.comma) == changes[row, index]
                pointed = new.translate(str.maketrans(".,", ",.")) if file.comma else new
                learned_from_few = piece < len(file.content)
                assert learned_from_few or re.fullmatch(AMOUNTS[file.names[index]].looks, pointed), (old, new)
    if len(found[0]) == len(file.names) and "risky" not in file.names:
        before, after = (set(file.text_of(content).splitlines()) for content in (file.content, page))
        assert len(after - before) <= 2 * len({row for row, _ in changes})  # a row can take two lines


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_xlsx(app, tmp_path, seed):
    draw = random.Random(seed)
    file = AwkwardWorkbook(draw)
    results, ledger = three_ways(app, tmp_path, file, "xlsx", draw)
    page, command, script = map(file.cells_of, results)
    assert page == command == script
    (rows, changes), original = expected_of(file, ledger), file.cells_of(file.content)
    found = [line for line in page if line[0][0] is not None]
    assert len(found) == len(rows)
    for row, line in zip(rows, found, strict=True):
        for index, ((old, old_format), (new, format)) in enumerate(zip(original[row], line, strict=False)):
            assert format == old_format
            if (row, index) not in changes:
                assert (new, type(new)) == (old, type(old))
            elif pd.isna(value := changes[row, index]):
                assert new is None
            elif isinstance(old, timedelta):
                assert new / timedelta(hours=1) == pytest.approx(value, abs=1e-6)
            else:
                assert (number_in(new, False) if isinstance(old, str) else new) == value
                assert not isinstance(old, str) or new.endswith(" €")
