"""CSV and tab-separated text. Arrow's own writer quotes every text cell, so its kernels build the lines here."""

import codecs
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT, joined, text
from ..tables.table import Table
from .batches import in_order, loaded, runs
from .formulas import formula_rows, formulas, guarded, words_of
from .spelling import Speller, as_bytes, cells_in, free_text, speller, spelt


def delimited(table: Table, separator: str, *, guard: bool) -> Iterator[bytes]:
    table = loaded(table)
    # In a lone column, any separator would pass for the file's own, and an empty line would be skipped.
    alone = len(table.columns) == 1
    awkward = r'[,;|\t"\r\n]|^\s*$' if alone else rf'[{separator}"\r\n]'

    def field(cells: pa.Array, quote: str = awkward) -> pa.Array:
        return _quoted(guarded(cells) if guard else cells, quote)

    def fields(name: str) -> Speller:
        spell = speller(table[name])
        if table[name].kind == "text":
            return lambda rows: field(spell(rows))
        if name not in table.as_typed:
            return spell
        typed = speller(table.as_typed[name])
        return lambda rows: pc.coalesce(field(words_of(table, name, rows)), _quoted(typed(rows), awkward), spell(rows))

    spellers = list(map(fields, table.columns))
    # Quoted names tell the reader that a row of blanks is a record, and not a gap in the layout.
    blank_rows = not alone and _has_blank_row(table)
    names = field(pa.array(table.columns, TEXT), "" if blank_rows else awkward + r"|[,;|\t]|^\x{FEFF}").to_pylist()
    header = (separator.join(names) + "\n").encode()
    if header.startswith(b"ID"):  # Excel would take the file for SYLK
        header = f'"{names[0]}"'.encode() + header[len(names[0].encode()) :]
    if not (header.isascii() and _all_ascii(table)):  # without the mark, Excel does not read UTF-8
        header = codecs.BOM_UTF8 + header
    yield header
    yield from in_order(lambda rows: _lines([spell(rows) for spell in spellers], separator), runs(table))


def guarded_cells(table: Table) -> int:
    """How many text cells and headers CSV writes with a ' in front, lest a spreadsheet run them as formulas."""
    in_cells = sum(map(len, formula_rows(table, table.columns).values()))
    return in_cells + formulas(pa.array(table.columns, TEXT)).true_count


def _lines(fields: list[pa.Array], separator: str) -> bytes:
    last = joined(fields[-1].fill_null('""' if len(fields) == 1 else ""), "\n")
    return as_bytes(pc.binary_join_element_wise(*fields[:-1], last, text(separator), null_handling="replace"))


def _quoted(cells: pa.Array, pattern: str) -> pa.Array:
    needed = pc.match_substring_regex(cells, pattern)
    if not needed.true_count:
        return cells
    return pc.if_else(needed, joined('"', pc.replace_substring(cells, '"', '""'), '"'), cells)


def _has_blank_row(table: Table) -> bool:
    blank = None
    for column in table.columns.values():
        blank = column.cells().is_null() if blank is None else pc.and_(blank, column.cells().is_null())
        if not pc.any(blank).as_py():
            return False
    return True


def _all_ascii(table: Table) -> bool:
    todo = runs(table, 2**24)
    return all(as_bytes(spelt(cells_in(column, rows))).isascii() for column in free_text(table) for rows in todo)
