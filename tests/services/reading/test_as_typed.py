"""Where the result is not the file's own format, nothing that a cell says is lost."""

import csv
import io
import subprocess
import sys
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import outlierlab
from outlierlab.cli import main
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.tables.files import open_table

LOSSY = {
    "trailing zeros": ["1.1", "1.10", "1.2"],
    "codes": ["250.00", "038.9", "250.0"],
    "choices": ["1,3", "1,10", "2"],
    "exponent": ["1E3", "2E4", "1E3"],
    "long id": ["9007199254740993", "9007199254740997.0", "9007199254740995"],
    "long fraction": ["0.1234567890123456789", "0.5", "0.25"],
    "currencies": ["$12.50", "€11.00", "£9.75"],
    "percent or not": ["5%", "5", "7%"],
    "not detected": ["ND", "29.44", "24.13"],
    "two kinds of blank": ["-", "3", ".."],
    "century": ["25/03/47", "14/11/62", "01/02/03"],
    "offset": ["2024-03-01T00:30:00+09:00", "2024-03-01T00:30:00+01:00", "2024-03-02T01:15:00Z"],
    "padded amounts": ["000012.50", "000950.25", "001200.00"],
}
HARMLESS = {
    "fixed decimals": ["12.50", "13.25", "9.00"],
    "shortest": ["12.5", "13.25", "9.0", "100"],
    "full precision": list(map(repr, np.random.default_rng(0).normal(size=50).tolist())),
    "savetxt": [f"{value:.18e}" for value in (0.1, 1e12 / 3, 2.5)],
    "one currency": ["$1,200.50", "($3.00)", "$7.25"],
    "one kind of blank": ["?", "3", "4"],
    "synonyms": ["NA", "", "3", "null"],
    "utc": ["2024-03-01T00:30:00Z", "2024-03-02T01:15:00+00:00"],
}


def saved(folder, cells):
    with (folder / "in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["k", "v", "x"], *([f"k{i}", cell, i + 0.5] for i, cell in enumerate(cells))])
    return folder / "in.csv"


def shown(frame):
    return frame["v (as typed)"].fillna(frame["v"]).tolist() if "v (as typed)" in frame else frame["v"].tolist()


@pytest.mark.parametrize("name", LOSSY)
@pytest.mark.parametrize("way", ["read", "parquet", "xlsx", "tsv"])
def test_the_text_survives_in_its_column_or_beside_it(tmp_path, name, way):
    source, out = saved(tmp_path, LOSSY[name] * 3), tmp_path / f"out.{way}"
    assert way == "read" or main(["clean", str(source), "-o", str(out)]) == 0
    frame = {
        "read": lambda: outlierlab.read(source).astype(object),
        "parquet": lambda: pd.read_parquet(out).astype(object),
        "xlsx": lambda: pd.read_excel(out, dtype=object, engine="openpyxl"),
        "tsv": lambda: pd.read_table(out, dtype=str),
    }[way]()
    assert [f"{cell:g}" if isinstance(cell, float | int) else cell for cell in shown(frame)] == LOSSY[name] * 3


@pytest.mark.parametrize("name", HARMLESS)
def test_a_column_that_loses_nothing_gets_no_companion(read, tmp_path, name):
    assert read(saved(tmp_path, HARMLESS[name]).read_bytes()).as_typed == {}


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        ("1.1", "1.10"),
        ("1.25", "01.25"),
        ("7.5", "9007199254740993"),
        ("$5.25", "€5.25"),
        ("2024-03-01T00:30:00Z", "2024-03-01T09:30:00+09:00"),
        ("25/03/1947", "25/03/47"),
    ],
)
def test_one_such_cell_among_thousands_is_enough(read_in_small_blocks, tmp_path, usual, rare):
    cells = [usual] * 2711 + [rare] + [usual] * 300
    assert read_in_small_blocks(saved(tmp_path, cells).read_bytes()).as_typed["v"].to_pylist() == cells


@pytest.mark.parametrize(
    ("spell", "lossy"),
    [
        (lambda row, value: f"{value:.2f}", False),
        (lambda row, value: repr(value), False),
        (lambda row, value: f"{value:.{2 + row % 3}f}", True),
        (lambda row, value: f"{value:09.2f}", True),
        (lambda row, value: "038.9" if row == 7777 else f"{value:.1f}", True),
        (lambda row, value: "1.10" if row == 7777 else f"{value:.1f}", True),
        (lambda row, value: "9007199254740993" if row == 7777 else repr(value), True),
        (lambda row, value: "0.1234567890123456789" if row == 7777 else f"{value:.2f}", True),
    ],
)
def test_long_columns_of_measurements_are_judged_too(read, tmp_path, spell, lossy):
    cells = [spell(*cell) for cell in enumerate(np.random.default_rng(0).lognormal(4, 1, 9000).tolist())]
    assert ("v" in read(saved(tmp_path, cells).read_bytes()).as_typed) == lossy


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("amount", ["000125", "004300", "012000"], "int64"),
        ("v", [f"{int(v):08}" for v in np.random.default_rng(1).lognormal(7, 1, 60)], "int64"),
        ("zip", ["00601", "00602", "00988"], "string"),
        ("v", [f"{number:06}" for number in range(60)], "string"),
    ],
)
def test_zero_padded_amounts_are_numbers_and_codes_are_text(read, name, cells, kind):
    assert read(f"k,{name}\n" + "".join(f"k{i},{cell}\n" for i, cell in enumerate(cells))).data[name].type == kind


def workbook(path, cells):
    book = openpyxl.Workbook()
    book.active.append(["k", "v", "x"])
    for row, (value, format) in enumerate(cells, 2):
        book.active.append([f"k{row}", value, row + 0.5])
        book.active.cell(row, 2).number_format = format
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([(5091, "00000"), (94110, "00000"), (501, "00000")], ["05091", "94110", "00501"]),
        ([(1.1, "General"), ("1.10", "@"), (1.2, "General")], ["1.1", "1.10", "1.2"]),
        ([(5, '"$"0.00'), (6.5, "[$€-407]0.00"), (7, '"$"0.00')], ["$ 5", "€ 6.5", "$ 7"]),
        ([(0.1, "0%"), ("14%", "@"), (0.155, "0.0%")], [0.1, 0.14, 0.155]),
        ([(10, "General"), ("14%", "@"), (15, "General")], ["10", "14%", "15"]),
        ([(timedelta(hours=h), "[h]:mm:ss") for h in (1, 2.5, 3)], [timedelta(hours=h) for h in (1, 2.5, 3)]),
    ],
)
def test_what_a_workbook_shows_is_read(tmp_path, cells, expected):
    assert shown(outlierlab.read(workbook(tmp_path / "in.xlsx", cells))) == expected


@pytest.mark.parametrize("others", ["", "\t7"])
def test_percentages_give_the_same_figures_pasted_or_from_the_workbook(tmp_path, others):
    stored = outlierlab.read(workbook(tmp_path / "in.xlsx", [(value, "0.0%") for value in (0.155, 0.07, 1.2)]))
    (pasted := tmp_path / "Pasted cells").write_text("".join(f"{c}{others}\n" for c in ("v", "15.5%", "7.0%", "120%")))
    assert outlierlab.read(pasted)["v"].tolist() == stored["v"].tolist() == [0.155, 0.07, 1.2]


def test_durations_are_checked_in_hours_and_written_like_their_column(tmp_path):
    source = saved(tmp_path, ["29:05:00", "3:10:00", "12:00:30", "900:00:00", "0:45:00"])
    options = ["--columns", "v", "--method", "range", "--upper", "48.5", "--handling", "cap"]
    assert main(["clean", str(source), "-o", str(tmp_path / "out.csv"), *options]) == 0
    assert (tmp_path / "out.csv").read_bytes() == source.read_bytes().replace(b"900:00:00", b"48:30:00")
    capped = outlierlab.clean(outlierlab.read(source), columns="v", method="range", upper=48.5, handling="cap")
    assert capped["v"].max() == timedelta(hours=48.5)


@pytest.mark.parametrize("format", ["parquet", "feather"])
def test_periods_and_a_named_index_are_kept(tmp_path, format):
    months = pd.PeriodIndex(["2020-01", None, "2020-03", "2020-04"], freq="M")
    frame = pd.DataFrame({"month": months, "x": [1.5, 2, 3, 4]}, pd.RangeIndex(2001, 2005, name="year"))
    getattr(frame, f"to_{format}")(source := tmp_path / f"in.{format}")
    pd.testing.assert_frame_equal(outlierlab.read(source), frame.reset_index())
    for name in ("out.parquet", "out.csv"):  # in a process where pandas has not yet taught Arrow the type
        subprocess.run([sys.executable, "-m", "outlierlab", "clean", source, "-o", tmp_path / name], check=True)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet").iloc[:, :3], frame.reset_index())
    assert (tmp_path / "out.csv").read_text().splitlines()[1:3] == ["2001,2020-01,1.5,False", "2002,,2.0,False"]


def test_a_named_index_of_numbers_is_not_checked_by_default(tmp_path):
    pd.DataFrame({"x": [1.5, 2, 3]}, pd.Index([0.5, 2.25, 900], name="depth")).to_parquet(tmp_path / "in.parquet")
    assert list(open_table(tmp_path / "in.parquet", ReadOptions()).measures) == ["x"]


@pytest.mark.parametrize("header", ["Datum;Größe;Höhe", "Fecha;Año;Tamaño", "Date;Côte;Durée", "Dato;Måling;Prix £"])
def test_a_western_header_above_digits_is_read_as_western(read, header):
    reading = read((header + "\n" + "2024-01-02;7;5\n" * 40).encode("cp1252"))
    assert reading.data.column_names == header.split(";")
    assert reading.account.notes[0].switch.encoding == "cp1250"


def test_reading_leaves_the_limit_of_the_csv_module_alone(read):
    assert read("k,v\n" + "x" * 200_000 + ",1\nb,2\n").data.num_rows == 2
    with pytest.raises(csv.Error, match="field limit"):
        next(csv.reader(io.StringIO("x" * 200_000)))
