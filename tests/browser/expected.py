"""What an analyst has asked for, and whether the page and its downloads say so. Only pandas does the sums."""

import re
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ACTIONS = {"flag": "flagged", "trim": "removed", "cap": "capped", "missing": "blanked", "impute": "replaced"}
DECIDED = {"kept": "Kept by hand", "marked": "Marked as an outlier by hand"}


@cache
def original(path, sheet, header_row):
    read = partial(pd.read_excel, sheet_name=sheet, engine="openpyxl") if sheet else pd.read_csv
    return read(path, header=header_row - 1).rename(columns=str, index=lambda row: row + 1)


@dataclass
class Step:
    columns: set
    method: str = "auto"
    threshold: float = 3.5
    handling: str = "flag"
    group_by: str | None = None
    note: str = ""
    enabled: bool = True
    unticked: set = field(default_factory=set)
    tried: dict = field(default_factory=dict, compare=False)  # the threshold at which each method was left


@dataclass
class Work:
    """A table has a name, a group and three numbers. Rows are numbered from 1, as on the page."""

    path: Path
    sheet: str | None
    steps: list = field(default_factory=list)
    header_rows: dict = field(default_factory=dict)  # by sheet
    as_text: dict = field(default_factory=dict)  # by sheet
    decisions: dict = field(default_factory=dict)  # (sheet, the row's name): (verdict, reason)

    @property
    def table(self):
        return original(self.path, self.sheet, self.header_rows.get(self.sheet, 1))

    @property
    def numbers(self):
        return set(self.table.columns[2:]) - {self.as_text.get(self.sheet)}

    @property
    def decided(self):
        keys = {row: (self.sheet, name) for row, name in self.table.iloc[:, 0].items()}
        return {row: self.decisions[key] for row, key in keys.items() if key in self.decisions}

    def can_run(self, step):
        return bool(step.columns & self.numbers) and step.group_by in (None, *self.table)

    @property
    def running(self):
        return {number: step for number, step in enumerate(self.steps, 1) if step.enabled and self.can_run(step)}


def shown_step(analyst):
    """Its number, or 0 for All."""
    return int(analyst.text("#steps .segment[aria-pressed=true]").replace("All", "0"))


def shown_column(analyst):
    return analyst.text("#columns .column[aria-pressed=true]")


def grid(analyst):
    """Every row that the grid has loaded, in or out of view."""
    analyst.page.wait_for_selector(".ag-paging-row-summary-panel:not(:has-text('more')):not(:has-text('?'))")
    return analyst.settle().page.evaluate("""() => { const rows = [];
        dash_ag_grid.getApi("grid").forEachNode((node) => rows.push(node.data)); return rows; }""")


def check(analyst, work):
    check_steps(analyst, work)
    result, ledger = downloads(analyst)
    tables = replay(work, ledger)
    check_downloads(work, result, ledger, tables)
    number, column = shown_step(analyst), shown_column(analyst)
    in_view = work.running if not number else {number: work.running[number]} if number in work.running else {}
    cells = check_grid(analyst, work, ledger, tables, in_view) if in_view or not number else set()
    flagged = {name: {row for row, own in cells if own == name} for name in work.numbers}
    checked = {name for step in in_view.values() for name in step.columns}
    names = analyst.page.locator("#columns .column").all_inner_texts()
    counts = dict(zip(names, analyst.page.text_content("#counts").split("\n"), strict=True))
    assert counts == {name: str(len(rows)) if name in checked else "" for name, rows in flagged.items()}
    if number in in_view:
        check_sentence(analyst.summary, in_view[number], column, flagged, *tables[number - 1 : number + 1])
    else:
        check_sentence_on_all(analyst.summary, work, column, result)


def downloads(analyst):
    analyst.click("Export")
    for what in ("result", "ledger"):
        with analyst.page.expect_download() as started:
            analyst.click(f"Download {what} as CSV")
        yield pd.read_csv(started.value.path(), dtype={"column": str})
    analyst.close_dialog()


def check_steps(analyst, work):
    held = analyst.page.evaluate("OutlierLab.drawn.analysis.recipe.steps")
    parts = ("columns", "method", "threshold", "handling", "group_by", "note", "enabled")
    held = [step | step["params"] | {"columns": set(step["columns"])} for step in held]
    assert [[step[p] for p in parts] for step in held] == [[getattr(step, p) for p in parts] for step in work.steps]
    for number, step in enumerate(work.steps, 1):
        label = analyst.control(f"show-step:{number - 1}").get_attribute("aria-label")
        assert ("cannot run" in label) == (step.enabled and not work.can_run(step))
    if number := shown_step(analyst):
        step, shown = work.steps[number - 1], analyst.page.input_value
        assert (shown("#method"), shown("#handling"), shown("#note")) == (step.method, step.handling, step.note)
        assert float(shown("#threshold")) == step.threshold


def replay(work, ledger):
    """The original, and what the ledger makes of it after each step."""
    tables = [work.table]
    for number in range(1, len(work.steps) + 1):
        table, own = tables[-1].copy(), ledger[ledger["step"] == number]
        for entry in own.dropna(subset="column").itertuples():
            assert entry.old == pytest.approx(table.loc[entry.row, entry.column])
            table.loc[entry.row, entry.column] = entry.new
        tables.append(table.drop(own["row"][own["action"] == "removed"].unique()))
    return tables


def outside(step, values):
    low, high = values.quantile([0.25, 0.75]) if step.method == "iqr" else [values.mean()] * 2
    reach = step.threshold * (high - low if step.method == "iqr" else values.std())
    return (values < low - reach - 1e-9) | (values > high + reach + 1e-9)


def check_downloads(work, result, ledger, tables):
    decided, final = work.decided, tables[-1]
    pd.testing.assert_frame_equal(result.drop(columns="is_outlier", errors="ignore"), final.reset_index(drop=True))
    marked = ledger["row"][ledger["action"].isin(["flagged", "marked"])]
    assert list(result.get("is_outlier", [False] * len(final))) == list(final.index.isin(marked))
    by_hand = {e.row: (e.action, e.reason) for e in ledger[ledger["action"].isin(DECIDED)].itertuples()}
    assert by_hand == {row: (verdict, f"{DECIDED[verdict]}: {why}") for row, (verdict, why) in decided.items()}
    treated = ledger.dropna(subset="step")
    assert set(treated["step"]) <= set(work.running)
    assert not any(decided[row][0] == "kept" for row in treated["row"] if row in decided)
    for number, step in work.running.items():
        given, own = tables[number - 1], treated[(treated["step"] == number) & ~treated["row"].isin(decided)]
        assert set(own["action"]) <= {ACTIONS[step.handling]} and set(own["column"]) <= step.columns
        assert all(reason.partition(". Note: ")[2] == step.note for reason in own["reason"])
        groups = given.groupby(step.group_by or np.zeros(len(given)))
        for name in step.columns & work.numbers if step.method != "auto" else ():
            found = pd.concat(outside(step, values) for _, values in groups[name])
            assert set(own["row"][own["column"] == name]) == set(found.index[found]) - set(decided)


def check_grid(analyst, work, ledger, tables, in_view):
    """Gives the flagged cells. The grid also lists decided rows that a step leaves alone."""
    if not analyst.page.locator(".ag-root").count():
        analyst.tab("Rows")
    if analyst.button("All rows", "checkbox").is_checked():  # Undo brings it back with the rest of the view
        analyst.switch("All rows")
    decided, listed, flagged = work.decided, [], set()
    entered = {(e.step, e.row, e.column) for e in ledger.itertuples() if e.step in in_view and pd.notna(e.column)}
    for entry in grid(analyst):
        number = int(entry["step"].split()[0]) if "step" in entry else next(iter(in_view))
        row, name, verdict = entry["row"], entry["column"], decided.get(entry["row"], [None])[0]
        old, after = tables[number - 1].loc[row, name], tables[number][name]
        assert figure(entry["old"]) == pytest.approx(old, nan_ok=True)
        assert (entry["new"] == "row removed") == (row not in after)
        if row in after:
            new = old if entry["new"] == "unchanged" else figure(entry["new"])
            assert new == pytest.approx(after[row], rel=1e-5, nan_ok=True)
        assert entry["c0"] == tables[0].iloc[row - 1, 0]
        assert entry.get("decision", "").partition(": ")[2] == decided.get(row, [None, ""])[1]
        listed.append(cell := (number, row, name))
        assert verdict or cell in entered
        if cell in entered or (verdict == "marked" and pd.notna(old) and in_view[number].handling != "cap"):
            flagged.add((row, name))
    assert entered <= set(listed) and len(listed) == len(set(listed))
    return flagged


def figure(text):
    return float(text.replace(",", "").replace("blank", "nan"))


def figures(pattern, sentence):
    found = re.search(pattern, sentence)
    return found and [figure(part) for part in found.groups()]


def check_sentence(sentence, step, column, flagged, before, after):
    if step.handling == "trim":
        count, among, noun = len(before) - len(after), len(before), "rows"
    else:
        count, among, noun = len(flagged[column]), before[column].count(), f"values in {column}"
        others = sum(len(rows) for name, rows in flagged.items() if name != column)
        assert (figures(r"(?:and|but \w+|It \w+) (\d+) values? in", sentence) or [0]) == [others], sentence
    if step.handling != "trim" and column not in step.columns:
        assert sentence.startswith(f"This step does not check {column}.")
    elif count:
        assert sentence.startswith(f"{ACTIONS[step.handling].capitalize()} {count} of {among} {noun}")
    else:
        assert sentence.startswith(f"Found no outliers among the {among} {noun}")
    left = after[column].drop(list(flagged[column])) if step.handling == "flag" else after[column]
    check_mean(sentence, before[column], left)


def check_sentence_on_all(sentence, work, column, result):
    table, names = work.table, sorted(work.numbers)
    before = table.set_index(table.columns[0]).loc[result.iloc[:, 0], names]
    changed = (before.fillna(-1).to_numpy() != result[names].fillna(-1).to_numpy()).sum()
    assert (figures(r"removed (\d+) of (\d+) rows", sentence) or [0, len(result)]) == [
        len(table) - len(result),
        len(table),
    ], sentence
    marked = figures(r"flagged (\d+) of (?:the )?(\d+)", sentence) or figures(r"(\d+) rows? flagged by hand", sentence)
    assert marked in ([count := sum(result.get("is_outlier", [])), len(result)], [count] if count else None), sentence
    assert (figures(r"changed (\d+) value", sentence) or [0]) == [changed], sentence
    check_mean(sentence, table[column], result[column])


def check_mean(sentence, before, after):
    said = figures(r"mean (?:of \S+ )?(?:rises|falls) from (\S+) to (\S+);", sentence) or [before.mean()] * 2
    assert said == pytest.approx([before.mean(), after.mean()], rel=1e-3), sentence
