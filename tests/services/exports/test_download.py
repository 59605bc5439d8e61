import csv
import gzip
import io
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

from outlierlab.cli import main

CAP = ["--method", "range", "--lower", "-20.5", "--upper", "1500.5", "--handling", "cap", "--columns", "v"]
BLANK = ["--method", "range", "--upper", "1500", "--handling", "missing", "--columns", "v"]
FLAG = ["--method", "range", "--upper", "1500", "--columns", "v"]


@pytest.fixture
def clean(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def clean(content, *options, name="in.csv", out="out.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        assert main(["clean", name, "-o", out, *options]) == 0
        return (tmp_path / out).read_bytes()

    return clean


@pytest.mark.parametrize(
    ("others", "old", "new"),
    [
        (["12.50", "7.00"], "9000.25", "1500.50"),
        (["12", "7"], "9000", "1500,5"),
        (["1.234,50", "7,00"], "-9.000,00", "-20,50"),
        (["1 234,5 €", "7,25 €"], "9 000,1 €", "1 500,5 €"),
        (["$1,234.50", "($7.00)"], "($900.00)", "($20.50)"),
        (["1,23,456.5", "7.25"], "9,00,000.5", "1,500.5"),
        (["12.5-", "7.25"], "900.5-", "20.5-"),
        (["+12.5", "-7.25"], "+9000.5", "+1500.5"),
        (["000012.50", "000007.00"], "009000.25", "001500.50"),
        (["1.200E+01", "7.000E+00"], "9.000E+03", "1.5005E+03"),
        (["     12.5", "     7.25"], "  90000.5", "   1500.5"),
        (['"12.5"', '"7.25"'], '"9000.5"', '"1500.5"'),
        (["12.5", "7.25"], "inf", "1500.5"),
    ],
)
def test_a_changed_cell_is_spelled_like_its_column(clean, others, old, new):
    cells = [cell for cell in others if cell != "1,23,456.5"] + others[-1:] * 3
    text = "k;v;z\n" + "".join(f"k{row};{cell};z\n" for row, cell in enumerate([*cells, old]))
    assert clean(text, *CAP).decode() == text.replace(f";{old};", f";{new};")


def test_a_percentage_that_was_read_as_a_fraction_is_written_as_a_percentage(clean):
    options = ["--method", "range", "--upper", "0.575", "--handling", "cap", "--percent", "fraction"]
    assert clean("k,v\na,12.5%\nb,7.0%\nc,90.0%\n", *options) == b"k,v\na,12.5%\nb,7.0%\nc,57.5%\n"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("k,v,\na,1,\nb,9000,\n", FLAG, "k,v,is_outlier,\na,1,False,\nb,9000,True,\n"),
        ("k,v,n\na,1\n,,\nb,9000,x", FLAG, "k,v,n,is_outlier\na,1,,False\n,,,\nb,9000,x,True"),
        ("k, v\na, 1\nb, 9000\n", FLAG, "k, v, is_outlier\na, 1, False\nb, 9000, True\n"),
        ("# t  v\n  1  2.5\n  2 9000\n", FLAG, "# t  v is_outlier\n  1  2.5 False\n  2 9000 True\n"),
        ("t  v   w\n1  2.5 3\n2 9000 4\n", BLANK, "t  v   w\n1  2.5 3\n2 NA 4\n"),
        ('"w","v"\n"a",3,1\n"b",4,9000\n', FLAG, '"w","v","is_outlier"\n"a",3,1,False\n"b",4,9000,True\n'),
        ("v\n1,200\n\n9,000\n", FLAG, 'v,is_outlier\n"1,200",False\n,False\n"9,000",True\n'),
        ("v\n1,5\n9000,25\n", FLAG, "v;is_outlier\n1,5;False\n9000,25;True\n"),
        ("v\n1\n2\n9000\n", BLANK, 'v\n1\n2\n""\n'),
        ("v,w\n1,2\n9000,\n3,4\n", BLANK, "v,w\n1,2\nNA,\n3,4\n"),
        ("k,v\na,\\N\nb,1\nc,9000\n", BLANK, "k,v\na,\\N\nb,1\nc,\\N\n"),
        ("'k','v'\n'=a',1\n'b,c',9000\n", CAP, "'k','v'\n'''=a',1\n'b,c',1500.5\n"),
        ('=k,v\n\'=a,1\n"=b",-$2\n="07",3\n', CAP, '\'=k,v\n\'=a,1\n"\'=b",-$2\n="07",3\n'),
        ("k,v\n=a,1\nb,2\n", [*CAP, "--exact"], "k,v\n=a,1\nb,2\n"),
        ("k,S,\n,v,w\na,1,2\nb,3,4\n", [], "k,S,,is_outlier\n,v,w,\na,1,2,False\nb,3,4,False\n"),
        ("Title\n\nk;v\na;1,50\nb;NA\n", ["--standard", *CAP], "k,v\na,1.5\nb,\n"),
    ],
)
def test_each_layout_comes_back(clean, text, options, expected):
    assert clean(text, *options).decode() == expected


def test_only_cells_that_gain_an_apostrophe_are_counted(clean, capsys):
    clean("=k,v\n'=a,1\n=b,2\n")
    assert "before 2 text cells" in capsys.readouterr().err


def test_tabs_stay_in_a_csv_and_become_commas_when_pasted_cells_are_saved_as_one(clean):
    text = "k\tv\tday\na,b\t1.10\t25/03/47\nc\t9000.00\tNA\n"
    for name, out in (("in.csv", "out.csv"), ("in.tsv", "out.tsv"), ("in.csv.gz", "out.csv")):
        content = gzip.compress(text.encode()) if name.endswith(".gz") else text
        assert clean(content, *CAP, name=name, out=out).decode() == text.replace("9000.00", "1500.50")
    assert clean(text, *CAP, name="Pasted cells") == b'k,v,day\n"a,b",1.10,25/03/47\nc,1500.50,NA\n'


def test_rows_set_aside_are_listed_with_the_removed_rows_and_in_the_ledger(clean, tmp_path):
    text = "Sales,,,2026\n\nk,v\na,1.5\nb,2.5\nc,9000\nd,4\nTotal,9008\n\nSource: us\n"
    result = clean(text, *FLAG, "--handling", "trim", "--removed", "removed.csv", "--ledger", "ledger.csv")
    assert result == b"k,v\na,1.5\nb,2.5\nd,4\n"
    removed = list(csv.reader(io.StringIO((tmp_path / "removed.csv").read_text())))[1:]
    assert [row[3:] for row in removed] == [["c", "9000.0"], ["Sales", "2026"], ["Total", "9008"], ["Source: us", ""]]
    assert removed[2][:3] == ["", "", "Row 8 of the file was set aside: a total or summary of other rows"]
    ledger = pd.read_csv(tmp_path / "ledger.csv")
    assert ledger["action"].tolist() == ["removed", *["set aside"] * 3]
    assert ledger["reason"].tolist()[1:] == [row[2] for row in removed[1:]]


def test_a_sheet_keeps_its_name_its_place_and_its_widths(clean):
    book = openpyxl.Workbook()
    book.active.title, book.active.column_dimensions["C"].width = "March", 33
    for row, line in enumerate([("k", "v"), ("a", 1), ("b", 9000)], 3):
        book.active[f"B{row}"], book.active[f"C{row}"] = line
    book.save(file := io.BytesIO())
    sheet = openpyxl.load_workbook(io.BytesIO(clean(file.getvalue(), *FLAG, out="out.xlsx")))["March"]
    assert [cell.value for cell in sheet[5]] == [None, "b", 9000, True]
    assert sheet.column_dimensions["C"].width == pytest.approx(33, abs=1)


@pytest.mark.parametrize("twice", [False, True], ids=["from CSV", "from xlsx"])
def test_openxlsx_reads_our_workbooks(clean, twice):
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", "library(openxlsx)"]):
        pytest.skip("R with openxlsx is not installed (Debian: r-cran-openxlsx)")
    content = clean("k,n,v\nA & B,,1.5\n,é <b>,9000\nc,x,\n", *CAP, out="out.xlsx")
    if twice:
        clean(content, *CAP, name="in.xlsx", out="out.xlsx")
    code = 'write.csv(openxlsx::read.xlsx("out.xlsx"), row.names=FALSE, quote=FALSE)'
    found = subprocess.check_output(["Rscript", "-e", code], env={"LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"})
    assert found.decode().splitlines() == ["k,n,v", "A & B,NA,1.5", "NA,é <b>,1500.5", "c,x,NA"]
