"""What XlsxWriter would lose if it were used in the obvious way, from a table and in the copy of a workbook."""

import errno
import io
import tempfile
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from outlierlab.cli import main
from outlierlab.services.base.errors import InputError
from outlierlab.services.exports import xlsx
from outlierlab.services.exports.data import stream, write
from outlierlab.services.tables.table import Table

RARE_TEXT = [
    *("a\x00\x01\x0b\x1f\ufffe", "a\rb", "a\r\nb\n", "\r"),
    *("_x0041_", "_x005F_x0041_", "_x0041__x0042_", " _x0041_x0042_x0043_ <&> ", "_x000D_\r", "size_x1080\r\n"),
    *("<r>a</r>", "<r><t>a</t></r>", "<r>&\x01_x0041_</r>"),
    *("  a", "a  ", " ", "\t", "\n", "\xa0"),
    *("=1+1", "{=A1}", "http://example.com", "mailto:a@example.com", "internal:A1", "007", "#N/A"),
]
LONG_FLOATS = [0.1 + 0.2, 1 / 3, 1.0000000000000002, 123456789.12345679, 2.0**62, 1.7976931348623157e308, 5e-324]


def from_table(columns):
    return b"".join(stream(Table.from_arrow(pa.table(columns)), "xlsx"))


def copy_of(content, folder, *options):
    (folder / "in.xlsx").write_bytes(content)
    step = ["--method", "range", "--upper", "1000", "--columns", "v", *options]
    assert main(["clean", str(folder / "in.xlsx"), "-o", str(folder / "out.xlsx"), *step]) == 0
    return (folder / "out.xlsx").read_bytes()


def rows_of(content):
    return (
        CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def sheet_of(content):
    return openpyxl.load_workbook(io.BytesIO(content)).active


@pytest.fixture(params=["from a table", "in a copy"])
def written(request, tmp_path):
    """A workbook with the given cells in its first column."""

    def written(cells):
        content = from_table({"cells": cells, "v": range(len(cells))})
        return content if request.param == "from a table" else copy_of(content, tmp_path)

    return written


def test_text_is_shared_and_never_inline(written):
    archive = zipfile.ZipFile(io.BytesIO(written(["north", "south", "north"])))
    assert archive.read("xl/sharedStrings.xml").count(b"north") == 1
    assert b"inlineStr" not in archive.read("xl/worksheets/sheet1.xml")


def test_rare_text_comes_back_as_typed(written):
    content = written(RARE_TEXT)
    assert [row[0] for row in rows_of(content)[1:]] == RARE_TEXT
    assert {(cell.data_type, cell.hyperlink) for cell in sheet_of(content)["A"]} == {("s", None)}


def test_empty_text_is_not_a_blank():
    assert [cell.value for cell in sheet_of(from_table({"t": ["", None, "a"]}))["A"]] == ["t", "", None, "a"]


@pytest.mark.parametrize("cell", ["_x0041_x0042_ \r", "_x0041\x01x0042_", "_x0041\r" + "a" * 32_760])
def test_text_that_would_not_read_back_is_refused_before_the_first_piece(cell):
    with pytest.raises(InputError, match="Use CSV or Parquet"):
        next(stream(Table.from_arrow(pa.table({"t": [cell]})), "xlsx"))


def test_floats_keep_all_their_digits(written):
    assert [row[0] for row in rows_of(written(LONG_FLOATS))[1:]] == LONG_FLOATS


def test_errors_stay_errors_and_the_newer_ones_keep_their_text(tmp_path):
    older = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#GETTING_DATA"]
    newer = ["#SPILL!", "#CALC!"]
    book = openpyxl.Workbook()
    book.active.append(["k", "v", "e"])
    for row, error in enumerate(older + newer, 2):
        book.active.append([f"k{row}", row, error])
        book.active.cell(row, 3).data_type = "e"
    book.save(file := io.BytesIO())
    found = [(cell.value, cell.data_type) for cell in sheet_of(copy_of(file.getvalue(), tmp_path))["C"][1:]]
    assert found == [(error, "e") for error in older] + [(error, "s") for error in newer]


def test_blank_last_rows_survive(tmp_path):
    assert list(sheet_of(from_table({"v": [1, None, None]})).values) == [("v",), (1,), (None,), (None,)]
    blanked = copy_of(from_table({"v": [1, 2, 9000, 9000]}), tmp_path, "--handling", "missing")
    assert list(sheet_of(blanked).values) == [("v",), (1,), (2,), (None,), (None,)]


def test_too_many_cells_are_refused_at_once_and_eleven_full_columns_are_not():
    def table(width):
        return Table.from_arrow(pa.table(dict.fromkeys("abcdefghijkl"[:width], np.zeros(xlsx.MOST_ROWS))))

    stream(table(11), "xlsx")
    with pytest.raises(InputError, match=r"12,000,000 cells .* has 12,582,900\. Use CSV or Parquet"):
        stream(table(12), "xlsx")


def test_a_copy_with_too_many_cells_is_refused(tmp_path, monkeypatch, capsys):
    (tmp_path / "in.xlsx").write_bytes(from_table({"v": [1.5, 2.5, 9.5]}))
    monkeypatch.setattr(xlsx, "MOST_CELLS", 5)
    assert main(["clean", str(tmp_path / "in.xlsx"), "-o", str(tmp_path / "out.xlsx")]) == 2
    assert "this has 6. Use CSV or Parquet" in capsys.readouterr().err


def test_a_full_disk_is_named_and_no_temporary_file_stays(tmp_path, monkeypatch):
    def disk_fills(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(zipfile.ZipFile, "write", disk_fills)
    with pytest.raises(InputError, match="No space left"):
        write(stream(Table.from_arrow(pa.table({"x": [1]})), "xlsx"), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
