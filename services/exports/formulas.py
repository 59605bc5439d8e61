"""Text that a spreadsheet would run as a formula when it opens a CSV."""

import re
from collections.abc import Container

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT, joined
from ..base.values import Ints
from ..reading.arrays import is_true
from ..reading.numbers import BLANK_MARKERS
from ..tables.table import Table
from .batches import runs
from .spelling import cells_in, spelt

FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
HARMLESS = r"^ *(?:-|-inf|[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?%?) *$"


def formulas(cells: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(cells, FORMULA)
    return pc.and_not(risky, pc.match_substring_regex(cells, HARMLESS)) if risky.true_count else risky


def is_formula(cell: str) -> bool:
    return bool(re.match(FORMULA, cell, re.ASCII)) and not re.fullmatch(HARMLESS, cell, re.ASCII)


def guarded(cells: pa.Array) -> pa.Array:
    risky = formulas(cells)
    return pc.if_else(risky, joined("'", cells), cells) if risky.true_count else cells


def words_of(table: Table, name: str, rows: slice) -> pa.Array:
    """A column's free text. A cell that was read as a number, a date or a blank marker is none."""
    if table[name].kind == "text":
        return spelt(cells_in(table[name], rows))
    typed = spelt(cells_in(table.as_typed[name], rows))
    understood = pc.or_(cells_in(table[name], rows).is_valid(), pc.is_in(typed, BLANK_MARKERS.cast(TEXT)))
    return pc.if_else(understood, pa.scalar(None, TEXT), typed)


def formula_rows(table: Table, among: Container[str]) -> dict[str, Ints]:
    """The positions of such cells, in each column that has any."""
    names, found = {name for name in (*table.names("text"), *table.as_typed) if name in among}, {}
    todo = runs(table, 2**24) if names else []
    for name in names:
        parts = [np.flatnonzero(is_true(formulas(words_of(table, name, rows)))) + rows.start for rows in todo]
        if any(map(len, parts)):
            found[name] = np.concatenate(parts)
    return found
