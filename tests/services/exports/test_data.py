import csv
import io
import json
import math
import zipfile
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import outlierlab
from outlierlab.services.base.errors import InputError
from outlierlab.services.exports import data
from outlierlab.services.exports.data import FORMATS, format_of, stream, write
from outlierlab.services.exports.delimited import guarded_cells
from outlierlab.services.tables.table import Table
from tests.services.exports.cases import EVERY_TYPE, read_by_pandas

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "- see note"]
HARMLESS = ["-", "-5", "+3.5", "-1,234.50", "-1e-5", "-.5", "-12%", "a=b", "'=1"]

SPELT = {
    "float": ["0.30000000000000004", "-inf"],
    "float32": ["0.1", "2.0"],
    "whole": ["-7", "8"],
    "long": ["4611686018427387905", "5"],
    "decimal": ["12.5", "0"],
    "long decimal": ["1234567890.1234567891", "100"],
    "yes": ["True", "False"],
    "day": ["2024-02-29", "1900-03-01"],
    "old day": ["1850-01-02", "2000-01-01"],
    "moment": ["2024-05-06 07:08:09", "2024-05-06 00:00:00"],
    "fine moment": ["2024-05-06 07:08:09.123456", "2024-05-06 00:00:00.000000"],
    "zoned": ["2024-07-01 14:00:00+0200", ""],
    "clock": ["01:02:03.000", ""],
    "span": ["25:00:00", ""],
    "kind": ["b", "a"],
    "list": [json.dumps([1.5, math.inf]), "[]"],
    "record": ['{"é": "2020-01-02"}', '{"é": null}'],
    "bytes": ["/wA=", ""],
    "uuid": ["00000000-0000-0000-0000-000000000001", ""],
    "nothing": ["", ""],
}


def file_of(columns, format, unparsed=None, **options):
    return b"".join(stream(Table.from_arrow(pa.table(columns), unparsed), format, **options))


def by_column(rows):
    return {name: list(cells) for name, *cells in zip(*rows, strict=True)}


def csv_cells(content, separator=","):
    return by_column(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator))


def sheet_cells(content):
    return by_column(openpyxl.load_workbook(io.BytesIO(content)).active.values)


def calamine_cells(content):
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False)
    return by_column(sheet.to_python())


def test_the_extension_picks_the_format_and_an_unknown_one_lists_the_choices():
    assert format_of("a.b/Out.XLSX") == "xlsx"
    with pytest.raises(InputError, match=r"'out\.txt'.*\.csv, \.tsv, \.xlsx, \.parquet"):
        format_of("out.txt")
    with pytest.raises(InputError, match="no format 'xls'"):
        file_of({"a": [1]}, "xls")


def test_csv_is_quoted_only_where_needed():
    content = file_of({"name": ["plain", "a,b", 'say "hi"', "two\nlines", None], "x": [1.0, 2.5, None, -4, 5]}, "csv")
    assert content == b'name,x\nplain,1.0\n"a,b",2.5\n"say ""hi""",\n"two\nlines",-4.0\n,5.0\n'


def test_csv_is_marked_as_utf8_only_when_excel_needs_it_and_never_looks_like_sylk():
    assert file_of({"a": ["e", "é"]}, "csv").startswith(b"\xef\xbb\xbfa\n")
    assert file_of({"é": [1]}, "csv").startswith(b"\xef\xbb\xbf")
    assert file_of({"ID": [1], "b": [2]}, "csv") == b'"ID",b\n1,2\n'


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_every_type_is_spelt_without_loss(format, separator):
    assert csv_cells(file_of(EVERY_TYPE, format), separator) == {name: [*two, ""] for name, two in SPELT.items()}


def test_xlsx_uses_its_own_types_where_they_lose_nothing_and_text_elsewhere():
    native = {
        "float": [0.1 + 0.2, "-inf"],
        "float32": [0.1, 2],
        "whole": [-7, 8],
        "decimal": [12.5, 0],
        "yes": [True, False],
        "span": [timedelta(hours=25), None],
        "day": [datetime(2024, 2, 29), datetime(1900, 3, 1)],
        "moment": [datetime(2024, 5, 6, 7, 8, 9), datetime(2024, 5, 6)],
    }
    expected = {name: [*native.get(name, [cell or None for cell in two]), None] for name, two in SPELT.items()}
    assert sheet_cells(file_of(EVERY_TYPE, "xlsx")) == expected


def test_parquet_keeps_every_type():
    assert pq.read_table(io.BytesIO(file_of(EVERY_TYPE, "parquet"))).equals(EVERY_TYPE)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_read_back_exactly(values):
    assert [float(cell).hex() for cell in csv_cells(file_of({"x": values}, "csv"))["x"]] == [v.hex() for v in values]
    assert sheet_cells(file_of({"x": values}, "xlsx"))["x"] == values


AWKWARD = st.lists(st.sampled_from([*'a,;\t"\n\r =<&>é\x01\x1f😀', "_x0041_", "_x0042"]), min_size=1).map("".join)


@given(st.lists(AWKWARD, min_size=1), AWKWARD, st.booleans())
def test_any_text_reads_back_the_same(cells, name, alone):
    columns = {name: cells} if alone else {name: cells, "other": cells}
    for format, separator in (("csv", ","), ("tsv", "\t")):
        content = file_of(columns, format, exact=True)
        assert pd.read_csv(io.BytesIO(content), sep=separator).to_dict("list") == columns
    try:
        assert calamine_cells(file_of(columns, "xlsx")) == columns
    except InputError as refusal:
        assert "has both a control character and text like" in str(refusal)


def test_csv_guards_formulas_in_cells_and_headers_and_counts_them():
    columns = {"=name": FORMULAS + HARMLESS, "x": [-1.5] * len(FORMULAS + HARMLESS)}
    assert csv_cells(file_of(columns, "csv")) == {
        "'=name": [f"'{cell}" for cell in FORMULAS] + HARMLESS,
        "x": ["-1.5"] * len(FORMULAS + HARMLESS),
    }
    assert guarded_cells(Table.from_arrow(pa.table(columns))) == len(FORMULAS) + 1
    assert csv_cells(file_of(columns, "csv", exact=True))["=name"] == FORMULAS + HARMLESS


def test_xlsx_writes_formulas_as_text():
    content = file_of({"=name": FORMULAS}, "xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook(io.BytesIO(content)).active["A"]} == {"s"}
    assert calamine_cells(content) == {"=name": FORMULAS}  # openpyxl does not decode a carriage return


def test_cells_that_were_not_numbers_go_back_in_place_or_beside():
    columns, typed = {"x": [1, None, None, None], "y": [1, 2, 3, 4]}, [None, "<=5", "=1,2", None]
    unparsed = {"x": pa.chunked_array([typed])}
    assert csv_cells(file_of(columns, "csv", unparsed))["x"] == ["1", "<=5", "'=1,2", ""]
    assert guarded_cells(Table.from_arrow(pa.table(columns), unparsed)) == 1
    assert sheet_cells(file_of(columns, "xlsx", unparsed))["x"] == [1, "<=5", "=1,2", None]
    stored = pq.read_table(io.BytesIO(file_of(columns, "parquet", unparsed)))
    assert stored.to_pydict() == {**columns, "x (as typed)": typed}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.5, None, 3.25, None, 5.0]},
        {"name": ["a;b", "c;d", None, "e;f"]},
        {'naïve, "name"': ["Zoë", "a,b", "東京"], "x": [0.1 + 0.2, 1e-7, -1e22], "n": [2**62 + 1, 2, 3]},
    ],
)
def test_our_own_reader_gets_the_table_back(tmp_path, columns, format):
    write([file_of(columns, format)], tmp_path / f"out.{format}")
    read = outlierlab.read(tmp_path / f"out.{format}")
    pd.testing.assert_frame_equal(read.astype(str), pa.table(columns).to_pandas().astype(str))


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_without_rows_keeps_its_header(format):
    assert list(read_by_pandas(file_of(EVERY_TYPE.slice(0, 0), format), format)) == EVERY_TYPE.column_names


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_long_table_streams_in_order_in_small_pieces(format):
    size = 150_000
    halves = [pa.table({"n": np.arange(size) + start, "t": ["a", None] * (size // 2)}) for start in (0, size)]
    pieces = list(stream(Table.from_arrow(pa.concat_tables(halves)), format))
    assert max(map(len, pieces)) < sum(map(len, pieces)) / 2
    read = (csv_cells if format == "csv" else calamine_cells)(b"".join(pieces))
    assert list(map(int, read["n"])) == list(range(2 * size))
    assert read["t"] == ["a", ""] * size


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (lambda: {"x": np.zeros(1_048_576)}, "1,048,575 rows, and this has 1,048,576"),
        (lambda: {f"c{i}": pa.nulls(0) for i in range(16_385)}, "16,384 columns, and this has 16,385"),
        (lambda: {"note": ["a", "😀" * 16_384]}, "A cell of note has 32,768 characters"),
        (lambda: {"n" * 32_768: [1]}, "A column name has 32,768 characters"),
    ],
)
def test_what_excel_cannot_hold_is_refused_before_the_first_byte(columns, message):
    with pytest.raises(InputError, match=message):
        stream(Table.from_arrow(pa.table(columns())), "xlsx")


def test_the_longest_cell_that_excel_holds_is_written():
    content = file_of({"note": ["é" * 32_767]}, "xlsx")
    assert zipfile.ZipFile(io.BytesIO(content)).testzip() is None
    assert sheet_cells(content) == {"note": ["é" * 32_767]}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_fills(*_, **__):
        yield b"x\n"
        raise OSError(28, "No space left on device")

    out = tmp_path / "out.csv"
    out.write_text("earlier work")
    monkeypatch.setattr(data, "delimited", disk_fills)
    with pytest.raises(InputError, match="No space left"):
        write(stream(Table.from_arrow(pa.table({"x": [1]})), "csv"), out)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "earlier work")]
