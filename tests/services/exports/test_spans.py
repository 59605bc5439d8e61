import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlierlab.services.exports.spans import split_rows
from outlierlab.services.reading.dialect import Dialect

DIALECTS = {
    "usual": Dialect(","),
    "padded": Dialect(",", padded=True),
    "single quotes": Dialect(",", quote="'"),
    "no quotes": Dialect(",", quote=None),
    "escapes": Dialect(",", escape="\\"),
}
TEXTS = st.lists(st.sampled_from([*',,,""\'\\ \n\n\raé', "\r\n", '""']), max_size=30).map("".join)


def raw_cells(text, dialect, size):
    content, found = text.encode(), []
    for rows in split_rows((content[start : start + size] for start in range(0, len(content), size)), dialect):
        assert rows.first == len(found) + 1
        for row, width in enumerate(rows.widths):
            found.append(rows.text(*rows.cells(np.full(width, row), np.arange(width))).to_pylist())
    return found


@pytest.mark.parametrize("name", DIALECTS)
@settings(max_examples=300)
@given(TEXTS, st.sampled_from([1, 7, 100]))
def test_any_text_splits_into_the_cells_that_the_csv_module_finds(name, text, size):
    dialect = DIALECTS[name]
    text = text.replace('"\\', '"a\\') if dialect.escape else text  # after a closing mark, csv escapes nothing

    def parsed(text):
        return [row or [""] for row in dialect.rows(io.StringIO(text, newline=""))]

    found, expected = raw_cells(text + "z", dialect, size), parsed(text + "z")
    assert [[(parsed(cell) or [[""]])[0][0] for cell in row] for row in found] == expected


def test_runs_of_spaces_part_cells_once_and_comments_open_no_quotation():
    text = '# say "hi\n#  t   v\n  1\t 2.5 \n\n"a b"  7\n'
    found = raw_cells(text, Dialect(" ", padded=True, columns=2), 100)
    assert found[1:] == [["#  t", "  v"], ["  1", " 2.5 "], [""], ['"a b"', " 7"]]
