"""No step, note, bound, reason or decision goes unless the analyst removes it."""

import io

import pandas as pd
import pytest

from tests.page import Page

PRICES = "item,price,qty\n" + "".join(f"i{n},{n % 7 + 10}.5,{n % 5 + 1}.25\n" for n in range(20)) + "big,900.5,2.25\n"


def workbook():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.read_csv(io.StringIO(PRICES)).to_excel(book, sheet_name="Sales", index=False, startrow=2)
        pd.DataFrame({"mass": [3.5, 4.5, 9.1]}).to_excel(book, sheet_name="Cats", index=False)
        pd.DataFrame({"said": ["one", "two"]}).to_excel(book, sheet_name="Notes", index=False)
    return file.getvalue()


def worked_on(page):
    page.do("method", value="range").do("show_column", value="price").do("params", values={"upper": 100})
    page.do("handling", value="trim").do("setting", name="note", value="pence").do("add_step")
    return page.do("select", rows=[21]).do("reason", value="real").do("decide", verdict="keep")


@pytest.fixture
def page(tmp_path):
    return worked_on(Page(tmp_path).upload(PRICES))


@pytest.fixture
def book(tmp_path):
    page = Page(tmp_path)
    return page.do("open_upload", upload=page.workspace.store(workbook(), "book.xlsx"))


@pytest.mark.parametrize("sheet", ["Cats", "Notes"])
def test_a_look_at_another_sheet_and_back_changes_nothing(book, sheet):
    recipe = worked_on(book.do("column_type", name="qty", value="text")).recipe
    book.do("reading", name="sheet", value=sheet)
    assert book.recipe.steps[:2] == recipe.steps
    assert f"sheet {sheet}" in book.text("title")
    said = book.text("remarks") + book.text("start")
    assert ("Step 1 is kept, but cannot run" if sheet == "Cats" else "Your 2 steps will be back") in said
    assert book.do("reading", name="sheet", value="Sales").recipe == recipe


def test_another_sheet_can_be_worked_on_beside_the_steps_that_cannot_run(book):
    worked_on(book).do("reading", name="sheet", value="Cats").do("method", value="range")
    assert book.do("params", values={"upper": 5}).do("handling", value="cap").result["mass"].max() == 5
    assert len(book.do("reading", name="sheet", value="Sales").recipe.steps) == 3
    assert book.result["price"].max() == 900.5


def test_the_link_to_another_sheet_leaves_the_header_row_behind(book):
    book.do("reading", name="header_row", value="3")
    note = next(
        index for index, note in enumerate(book.opened.table.account.notes) if note.switch and note.switch.sheet
    )
    assert list(book.do("other_reading", note=note).opened.table.columns) == ["mass"]


@pytest.mark.parametrize(
    ("move", "name", "there", "back"),
    [
        ("reading", "separator", ";", ""),
        ("reading", "header_row", "0", ""),
        ("reading", "header_row", "4", ""),
        ("column_type", "price", "text", "number"),
        ("column_type", "qty", "text", "number"),
    ],
)
def test_another_reading_and_back_keeps_steps_and_decisions(page, move, name, there, back):
    recipe, result = page.recipe, page.result
    page.do(move, name=name, value=there).do(move, name=name, value=back)
    assert (page.recipe.steps, page.opened.outcome.decisions) == (recipe.steps, recipe.decisions)
    assert page.result.equals(result)


def test_a_column_that_was_unticked_stays_so_through_another_type(tmp_path):
    page = Page(tmp_path).upload(PRICES).do("handling", value="cap").do("check_column", name="price", value=False)
    page.do("column_type", name="price", value="text").do("column_type", name="price", value="number")
    assert page.recipe.steps[0].columns == ("qty",)


def test_a_decision_follows_its_row_and_waits_while_that_is_set_aside(tmp_path):
    page = Page(tmp_path).upload(PRICES + "Total,1167.5,67.25\n").do("reading", name="keep_totals", value="True")
    page.do("select", rows=[21, 22]).do("decide", verdict="outlier").do("reading", name="header_row", value="2")
    assert [decision.row for decision in page.opened.outcome.decisions] == [20, 21]
    page.do("reading", name="header_row", value="").do("reading", name="keep_totals", value="False")
    assert [decision.row for decision in page.opened.outcome.decisions] == [21]
    assert "Kept but not applied: 1 row decision" in page.text("remarks")
    assert len(page.do("reading", name="keep_totals", value="True").opened.outcome.decisions) == 2


def test_loading_a_recipe_keeps_the_decisions_made_since(page):
    saved = page.opened.outcome.fitted().to_json()
    page.do("select", rows=[2]).do("decide", verdict="outlier").do(
        "use_recipe", upload=page.store(saved, page.upload_id)
    )
    assert [(decision.row, decision.reason) for decision in page.opened.outcome.decisions] == [(2, ""), (21, "real")]


def test_a_method_comes_back_as_it_was_set_also_after_its_step_has_moved(page):
    step = page.do("show_step", index=0).recipe.steps[0]
    assert page.do("use_rule", value="range").recipe.steps[0] == step
    page.do("method", value="iqr").do("move_step", by=1).do("method", value="mad")
    assert page.do("method", value="range").recipe.steps[1] == step


def test_a_reason_outlasts_a_threshold_change_and_comes_back_with_its_row(page):
    page.do("select", rows=[3]).do("reason", value="half a thou").threshold(2)
    assert page.do("select", rows=[3, 4]).opened.analysis.view.reason == "half a thou"
    assert page.do("select", rows=[21]).opened.analysis.view.reason == "real"


def test_a_refused_entry_takes_its_first_digits_with_it(page):
    page.do("show_step", index=0)
    for typed in ("5", "50"):
        assert page.threshold(typed).opened.focus.fences == (float(typed), 100)
    assert "above upper bound" in page.threshold("500").alert
    assert page.opened.focus.fences == (float("-inf"), 100)
    assert page.draw("threshold.n_blur").values["threshold.value"] == ""


def test_an_old_bookmark_says_so_and_analyses_can_be_named(page):
    old = page.session["draft"]
    latest = page.reloaded().do("handling", value="cap").reloaded().do("handling", value="missing")
    assert "an earlier state" in page.reloaded().alert and latest.reloaded().alert == ""
    assert latest.session["draft"] in str(page.another().do("start", draft=old).values["alert.children"])
    page.do("home").do("rename", draft=latest.session["draft"], name="For Monday")
    assert "Set to missing: price" in page.text("start")
    assert latest.reloaded().text("title").startswith("For Monday")
