"""Random sessions through the page's controls. After each action the page, the downloads and the model agree.

SEEDS=15 runs more of them. A failure prints the actions that led to it.
"""

import os
import random
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

pytest.register_assert_rewrite("tests.browser.expected")

from tests.browser.expected import ACTIONS, Step, Work, check, grid, shown_column, shown_step  # noqa: E402

SEEDS = range(int(os.environ.get("SEEDS", "2")))
SALES = ["name", "region", "price", "units", "weight"]
SHEETS = {"Spring": SALES, "Autumn": SALES, "Stock": ["item", "shelf", "height", "width", "depth"]}


def generated(seed, folder):
    """A workbook for odd seeds. The first row of each table can serve as another header."""
    draw, tables = np.random.default_rng(seed), {}
    for sheet in list(SHEETS)[: (3 if seed % 4 == 1 else 2) if seed % 2 else 1]:
        values = draw.normal([100, 50, 20], [10, 6, 2], (48, 3))
        values[draw.integers(48, size=9), [0, 1, 2] * 3] *= draw.choice([0.3, 1.7, 2.5], 9)
        values[draw.integers(48, size=2), [1, 2]] = np.nan
        values[0] = 101.5, 51.5, 20.5
        columns = [f"{sheet}{row}" for row in range(48)], ["north", "south"] * 24, *values.round(2).T
        tables[sheet] = pd.DataFrame(dict(zip(SHEETS[sheet], columns, strict=True)))
    if len(tables) == 1:
        tables["Spring"].to_csv(folder / "table.csv", index=False)
        return folder / "table.csv", [None]
    with pd.ExcelWriter(folder / "table.xlsx") as book:
        for sheet, table in tables.items():
            table.to_excel(book, sheet_name=sheet, index=False)
    return folder / "table.xlsx", list(tables)


class Session:
    """Each action does one thing to the page and the same to `work`, and says what. It gives None if it cannot."""

    def __init__(self, seed, arrive, folder):
        self.random, self.arrive = random.Random(seed), arrive
        path, self.sheets = generated(seed, folder)
        self.analyst = arrive().visit().upload(path)
        self.work = Work(path, self.sheets[0])
        self.work.steps = [Step(self.work.numbers)]
        self.past, self.future = [], []

    def do(self, action):
        before, edits = deepcopy(self.work), action not in ("undo", "redo", "reload")
        self.number = shown_step(self.analyst)
        self.step = self.work.steps[self.number - 1] if self.number else None
        if action in ON_A_STEP and not self.step:
            self.do("show")
            return self.do(action)
        if said := getattr(self, action)():
            print(f"{action} (at step {self.number or 'All'}): {said}")
        if edits and self.work != before:
            self.past, self.future = [*self.past, before], []
        return said

    def other(self, choices, now):
        return self.random.choice([choice for choice in choices if choice != now])

    def more_options(self):
        return self.analyst if self.analyst.page.is_visible("#note") else self.analyst.unfold("More options")

    def type(self, control, value):
        """Without the pause, Undo would take two entries as one."""
        self.analyst.page.wait_for_timeout(1200)
        self.analyst.type(control, value)
        return value

    def method(self):
        step = self.step
        step.tried[step.method], step.method = step.threshold, self.other(["auto", "iqr", "zscore"], step.method)
        self.analyst.choose("method", step.method)
        step.threshold = step.tried.get(step.method) or float(self.analyst.page.input_value("#threshold"))
        return step.method

    def threshold(self):
        self.step.threshold = self.type("threshold", self.other([1.3, 1.8, 2.2, 2.7], self.step.threshold))
        return self.step.threshold

    def handling(self):
        self.step.handling = self.other(ACTIONS, self.step.handling)
        self.analyst.choose("handling", self.step.handling)
        return self.step.handling

    def tick(self):
        name = self.random.choice(sorted(self.work.numbers))
        if not self.work.can_run(self.step) or self.step.columns & self.work.numbers == {name}:
            return None
        self.analyst.switch(f"Check {name}")
        self.step.columns ^= {name}
        self.step.unticked = (self.step.unticked | {name}) - self.step.columns
        return name

    def group(self):
        self.step.group_by = None if self.step.group_by else self.work.table.columns[1]
        self.more_options().choose("group-by:0", self.step.group_by or "")
        return str(self.step.group_by)

    def note(self):
        self.more_options()
        self.step.note = self.type("note", f"note {self.random.getrandbits(20)}")
        return self.step.note

    def add(self):
        self.work.steps.append(Step({column := shown_column(self.analyst)}))
        self.analyst.click("+ Add step")
        return column

    def move(self):
        steps, at = self.work.steps, self.number - 1
        if len(steps) == 1:
            return None
        to = self.random.choice([to for to in (at - 1, at + 1) if 0 <= to < len(steps)])
        steps.insert(to, steps.pop(at))
        self.analyst.click("Move step earlier" if to < at else "Move step later")
        return f"to {to + 1}"

    def remove(self):
        return len(self.work.steps) > 1 and self.analyst.click("Remove step") and self.work.steps.pop(self.number - 1)

    def switch(self):
        if len(self.work.steps) == 1 and self.step.enabled:
            return None
        self.step.enabled ^= True
        self.analyst.switch(f"Step {self.number} on")
        return "on" if self.step.enabled else "off"

    def show(self):
        count = len(self.work.steps)
        if count == 1:
            return None
        number = self.other([0, 0, *range(1, count + 1)], self.number)
        self.analyst.control(f"show-step:{(number or count + 1) - 1}").click()
        assert shown_step(self.analyst.settle()) == number
        return number or "All"

    def column(self):
        self.analyst.column(name := self.other(sorted(self.work.numbers), shown_column(self.analyst)))
        return name

    def reread(self, change, **reading):
        """Steps stay. An opening step that is untouched follows the table, and one is added where none can run."""
        work, numbers, columns = self.work, self.work.numbers, set(self.work.table)
        if work.steps[-1] == Step(numbers) and not any(map(work.can_run, work.steps[:-1])):
            work.steps.pop()
        vars(work).update(reading)
        if not any(map(work.can_run, work.steps)):
            work.steps.append(Step(work.numbers))
        retyped = (work.numbers - numbers) & columns - {name for step in work.steps for name in step.columns}
        for step in work.steps:
            step.columns |= retyped - step.unticked if step.columns >= numbers else set()
        self.analyst.page.get_by_role("button", name="How this file was read").click()
        change(self.analyst.settle()).close_dialog()
        return reading

    def sheet(self):
        if len(self.sheets) == 1:
            return None
        name = self.other(self.sheets, self.work.sheet)
        return self.reread(lambda analyst: analyst.choose("read-option:sheet", name), sheet=name)

    def header(self):
        work = self.work
        rows = work.header_rows | {work.sheet: (row := 3 - work.header_rows.get(work.sheet, 1))}
        return self.reread(lambda analyst: analyst.type("read-option:header_row", row), header_rows=rows)

    def retype(self):
        work, text = self.work, self.work.as_text.get(self.work.sheet)
        if text and text not in work.table:
            return None
        name, kind = (text, "number") if text else (self.random.choice(sorted(work.numbers)), "text")
        texts = work.as_text | {work.sheet: None if text else name}
        return self.reread(lambda a: a.unfold("Column types").choose(f"column-type:{name}", kind), as_text=texts)

    def decide(self):
        analyst = self.analyst
        if not analyst.page.locator(".ag-root").count():
            return None
        if all_rows := not grid(analyst) or self.random.random() < 0.3:
            analyst.switch("All rows")
        place = self.random.randrange(min(len(rows := grid(analyst)), 6))
        row, reason = rows[place]["row"], f"reason {self.random.getrandbits(20)}"
        verdict, label = self.random.choice([("kept", "Keep"), ("marked", "Mark as outlier")])
        analyst.page.click(f".ag-row[row-index='{place}'] [col-id='row']")
        analyst.settle().type("reason", reason).click(label)
        if all_rows:
            analyst.switch("All rows")
        self.work.decisions[self.work.sheet, self.work.table.iloc[row - 1, 0]] = verdict, reason
        return f"row {row} {verdict}"

    def travel(self, button, to, away):
        assert self.analyst.button(button).is_enabled() == bool(to)
        if not to:
            return None
        away.append(self.work)
        self.work = to.pop()
        self.analyst.click(button)
        return f"{len(to)} left"

    def undo(self):
        return self.travel("Undo", self.past, self.future)

    def redo(self):
        """After an Undo of its own if need be, since there is seldom anything to redo."""
        if not self.future and self.do("undo"):
            check(self.analyst, self.work)
        return self.travel("Redo", self.future, self.past)

    def reload(self):
        """Straight after an edit, because a download would save it."""
        self.do(self.random.choice(["handling", "threshold", "note"]))
        summary = self.analyst.summary
        assert self.analyst.visit(self.analyst.page.url).summary == summary
        return "the same address"

    def share(self):
        viewer = self.arrive().visit(self.analyst.share())
        assert viewer.summary == self.analyst.summary
        check(viewer, self.work)
        viewer.click("+ Add step").page.close()
        return "the viewer adds a step to a copy"

    def offline(self):
        analyst = self.analyst
        changes = {"add": lambda: analyst.click("+ Add step")}
        if self.step:
            changes["threshold"] = lambda: analyst.type("threshold", 4)
            changes["handling"] = lambda: analyst.choose("handling", self.other(ACTIONS, self.step.handling))
        if self.past:
            changes["undo"] = lambda: analyst.click("Undo")
        analyst.page.context.set_offline(True)
        changes[tried := self.random.choice(list(changes))]()
        analyst.page.wait_for_selector("#alert:has-text('was not made')")
        analyst.settle().page.context.set_offline(False)
        analyst.complaints[:] = [said for said in analyst.complaints if "ERR_INTERNET_DISCONNECTED" not in said]
        return tried


ON_A_STEP = ["method", "threshold", "handling", "tick", "group", "note", "move", "remove", "switch"]
OTHERS = ["add", "show", "column", "sheet", "header", "retype", "decide", "undo", "redo", "reload", "share", "offline"]
AGAIN = ["method", "handling", "add", "show", "sheet", "header", "retype", "decide", "decide"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_page_stays_true_and_no_work_is_lost(seed, arrive, tmp_path):
    session = Session(seed, arrive, tmp_path)
    check(session.analyst, session.work)
    actions = [*ON_A_STEP, *OTHERS, *AGAIN]
    session.random.shuffle(actions)
    put_off = []
    for queue in (actions, put_off):
        for action in list(queue):
            if session.do(action):
                check(session.analyst, session.work)
            else:
                put_off.append(action)
