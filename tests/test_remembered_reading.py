"""A recipe reads the next file as its own was read, wherever that file leaves a choice."""

import io
import runpy
import sys
from unittest import mock

import openpyxl
import pandas as pd
import pytest

import outlierlab
from outlierlab.cli import main
from outlierlab.components.ids import Id
from tests.page import Page

JANUARY = "lot;day;density\n" + "".join(f"L{i};1/{i + 9}/2026;1.{i % 9 + 10}\n" for i in range(20))
FEBRUARY = "lot;day;density\nL0;2/3/2026;1.105\nL1;2/4/2026;1.092\nL2;2/5/2026;9.131\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jan.csv").write_text(JANUARY)
    (tmp_path / "feb.csv").write_text(FEBRUARY)


def assert_read_like_january(frame):
    assert frame["density"].tolist() == [1.105, 1.092, 9.131]
    assert pd.Timestamp(frame["day"][0]) == pd.Timestamp("2026-02-03")
    assert frame["is_outlier"].tolist() == [False, False, True]


def test_on_the_command_line_and_in_its_script():
    assert main(["clean", "jan.csv", "-o", "out.csv", "--save-recipe", "r.json", "--script", "s.py"]) == 0
    assert main(["apply", "r.json", "feb.csv", "-o", "applied.parquet"]) == 0
    with mock.patch.object(sys, "argv", ["s.py", "feb.csv", "scripted.parquet"]):
        runpy.run_path("s.py", run_name="__main__")
    for name in ("applied", "scripted"):
        assert_read_like_january(pd.read_parquet(f"{name}.parquet"))


def test_in_the_page_for_a_next_file_and_for_a_test_file(tmp_path):
    page = Page(tmp_path).upload(JANUARY)
    assert_read_like_january(page.do("next_file", upload=page.store(FEBRUARY)).result)
    assert not any(note.doubt for note in page.opened.table.account.notes)
    page.upload(JANUARY).do("test_file", upload=page.store(FEBRUARY, beside=page.upload_id))
    assert_read_like_january(page.result[20:].reset_index())


def test_in_python_however_the_next_file_is_opened():
    outlierlab.fit(outlierlab.read("jan.csv")).save("r.json")
    recipe, guessed = outlierlab.load_recipe("r.json"), outlierlab.read("feb.csv")
    assert guessed["density"][0] == 1105
    for frame in (recipe.read("feb.csv"), guessed):
        assert_read_like_january(recipe.apply(frame))
    assert recipe.apply(guessed[1:])["density"].tolist() == [1.092, 9.131]
    with pytest.raises(outlierlab.InputError, match="recipe's own `read`"):
        recipe.apply(guessed.assign(density=guessed["density"] + 1))


@pytest.mark.parametrize(
    ("first", "later", "value"),
    [
        (JANUARY, "lot;day;density\nL0;2/3/2026;1,5\nL1;2/4/2026;1.105\n", 1105),
        (JANUARY.replace(".", ","), "lot,day,density\nL0,2/3/2026,1.092\nL1,2/4/2026,1.105\n", 1.105),
        (JANUARY, "lot;day;density\nL0;2/3/2026;007\nL1;2/4/2026;012\n", 12),
    ],
    ids=["its own cells decide", "another kind of file", "a checked column is no code"],
)
def test_a_file_that_leaves_no_choice_is_read_as_it_is(tmp_path, first, later, value):
    (tmp_path / "jan.csv").write_text(first)
    (tmp_path / "feb.csv").write_text(later)
    assert outlierlab.fit(outlierlab.read("jan.csv")).read("feb.csv")["density"][1] == value


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active.append(["Monthly report"])
    for name, first in sheets.items():
        sheet = book.create_sheet(name)
        for row in [["v"], [first], [2.5], [3.5]]:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("sheets", "first"), [({"Old": 7, "Jan": 8}, 8), ({"Feb": 9}, 9), ({"Feb": 9, "Mar": 1}, None)]
)
def test_the_recipes_sheet_is_used_or_else_the_only_one(tmp_path, capsys, sheets, first):
    (tmp_path / "jan.xlsx").write_bytes(workbook(Dec=0.5, Jan=1.5))
    (tmp_path / "next.xlsx").write_bytes(workbook(**sheets))
    assert main(["clean", "jan.xlsx", "--sheet", "Jan", "-o", "out.csv", "--save-recipe", "r.json"]) == 0
    if first is None:
        assert main(["apply", "r.json", "next.xlsx", "-o", "out.csv"]) == 2
        assert "Choose from “Feb” and “Mar”" in capsys.readouterr().err
    assert main(["apply", "r.json", "next.xlsx", "-o", "out.csv", *([] if first else ["--sheet", "Mar"])]) == 0
    assert pd.read_csv("out.csv")["v"][0] == (first or 1)


def test_the_page_offers_the_sheets_to_pick_from(tmp_path):
    page = Page(tmp_path)
    page.do("open_upload", upload=page.workspace.store(workbook(Jan=1.5), "jan.xlsx"))
    upload = page.workspace.store(workbook(Feb=9, Mar=1), "next.xlsx")
    assert "no sheet “Jan”" in page.attempt("next_file", upload=upload)
    assert "Use “Mar”" in page.text(Id.ALERT)
    assert page.do("next_file", upload=upload, sheet="Mar").result["v"][0] == 1


def test_columns_with_ways_of_their_own_each_keep_theirs(tmp_path):
    (tmp_path / "1.csv").write_text(
        "lat;sum;a;b\n51.5072;1.234,50;25/1/2024;1/25/2024\n48.8566;12,5;26/1/2024;1/26/2024\n"
    )
    (tmp_path / "2.csv").write_text("lat;sum;a;b\n51.507;1.105;2/1/2024;2/1/2024\n48.856;9.200;3/1/2024;3/1/2024\n")
    recipe = outlierlab.fit(outlierlab.read("1.csv"), method="range", upper=5000)
    for frame in (recipe.apply(recipe.read("2.csv")), recipe.apply(outlierlab.read("2.csv"))):
        assert frame.iloc[1].tolist() == [48.856, 9200, pd.Timestamp("2024-01-03"), pd.Timestamp("2024-03-01"), True]


def test_a_workbook_shows_its_percentages_to_a_recipe_from_a_csv(tmp_path):
    (tmp_path / "1.csv").write_text("share,rate\n" + "".join(f"{n}%,0.{n}\n" for n in range(10, 30)))
    book = openpyxl.Workbook()
    for row in (["share", "rate"], [0.14, 0.14], [0.28, 0.28], [0.9, 0.2]):
        book.active.append(row)
    for cell in (cell for row in book.active["A2:B4"] for cell in row):
        cell.number_format = "0%"
    book.save("2.xlsx")
    cap = ["--method", "range", "--lower", "0.1", "--upper", "35", "--handling", "cap"]
    assert main(["clean", "1.csv", "-o", "out.csv", *cap, "--save-recipe", "r.json"]) == 0
    assert main(["apply", "r.json", "2.xlsx", "-o", "out.xlsx"]) == 0
    assert pd.read_excel("out.xlsx", engine="openpyxl").to_dict("list") == {
        "share": [0.14, 0.28, 0.35],
        "rate": [0.14, 0.28, 0.2],
    }
    assert outlierlab.load_recipe("r.json").apply(outlierlab.read("2.xlsx"))["share"].tolist() == [14, 28, 35]


def run_script(*paths):
    with mock.patch.object(sys, "argv", ["s.py", *paths]):
        runpy.run_path("s.py", run_name="__main__")


def test_a_pandas_script_takes_na_for_a_blank_and_names_any_other_word(tmp_path):
    for name, cell in (("1", "2.5"), ("2", "NA"), ("3", "<0.1")):
        (tmp_path / f"{name}.csv").write_text(f"k,v\nNA,1.5\nb,{cell}\nc,90.5\n")
    cap = ["--method", "range", "--upper", "9.5", "--handling", "cap"]
    assert main(["clean", "1.csv", "-o", "out.csv", *cap, "--script", "s.py"]) == 0
    assert "outlierlab" not in (tmp_path / "s.py").read_text()
    run_script("2.csv", "out.csv")
    assert (tmp_path / "out.csv").read_text() == "k,v\nNA,1.5\nb,NA\nc,9.5\n"
    with pytest.raises(SystemExit, match=r"v: .*<0\.1.*Apply the recipe"):
        run_script("3.csv", "out.csv")


def test_a_script_flags_durations_without_its_recipe(tmp_path, capsys):
    (tmp_path / "1.csv").write_text("k,took\na,1:30:00\nb,2:00:00\nc,99:00:00\n")
    command = ["clean", "1.csv", "-o", "out.csv", "--method", "range", "--upper", "2", "--script", "s.py"]
    assert main(command) == 0
    run_script("1.csv", "scripted.csv")
    assert pd.read_csv("scripted.csv")["is_outlier"].tolist() == [False, False, True]
    assert "needs its recipe" not in capsys.readouterr().err
    assert main([*command, "--handling", "cap"]) == 0
    assert "needs its recipe" in capsys.readouterr().err
