"""The result as a file: a copy of the user's own with the listed changes, or the same cells in another format."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.cache import CacheScope
from ..base.texts import TEXT
from ..base.values import Mask
from ..engine.result import Result, with_companions, with_periods
from ..reading.arrays import present, spaced
from ..reading.numbers import is_marker
from ..tables.column import Cells, Column
from ..tables.source import Source
from ..tables.table import Table
from .data import stream
from .delimited import delimited, guarded_cells
from .respelling import Spelling

if TYPE_CHECKING:
    from .text_copy import TextCopy

SHEET_COPY = "The workbook holds this sheet's values and number formats, without formulas, styling or other sheets."
_STUDIED = 500
_OWN_FORMATS = {"CSV": "csv", "TSV": "tsv", "xlsx": "xlsx", "xls": "xlsx", "ods": "xlsx", "Parquet": "parquet"}


def own_format(table: Table) -> str:
    """The format in which a download is most like the file that the table was read from."""
    return _OWN_FORMATS.get(table.account.format, "csv") if table.sources else "csv"


@dataclass(frozen=True)
class Download:
    result: Result
    format: str
    standard: bool = False
    """Every cell is written from its value, in one form whatever the file had."""
    exact: bool = False
    """CSV text that a spreadsheet would run as a formula is written as it is."""

    def pieces(self) -> Iterator[bytes]:
        """What the format cannot hold is refused here, before the first piece."""
        if self._is_text_copy:
            return self._text_copy().pieces()
        if self.is_sheet_copy:
            from .sheet_copy import sheet_copy

            return sheet_copy(self.result)
        if self.format == "csv" and self._has_all_text:
            first = self._sources[0]
            separator = (first.account.used.separator or "") if first.account.format == "CSV" else ""
            usual = ";" if first.placement.decimal == "," else ","
            return delimited(self._table(), separator if separator in (*",;\t|",) else usual, guard=not self.exact)
        return stream(self._table(), self.format, exact=self.exact)

    def guarded_cells(self) -> int:
        """How many cells get an apostrophe."""
        if self.exact or self.format not in ("csv", "tsv"):
            return 0
        return self._text_copy().guarded_cells() if self._is_text_copy else guarded_cells(self._unparsed_only())

    @property
    def is_sheet_copy(self) -> bool:
        return len(self._sources) == 1 and self.format == own_format(self.result.source) == "xlsx"

    @property
    def _sources(self) -> tuple[Source, ...]:
        return () if self.standard else self.result.source.sources

    @property
    def _is_text_copy(self) -> bool:
        if len(self._sources) != 1 or (dialect := self._sources[0].placement.dialect) is None:
            return False
        return self.format == own_format(self.result.source) or (self.format == "tsv" and dialect.separator == "\t")

    @property
    def _has_all_text(self) -> bool:
        """Whether the files are text that spells numbers and dates alike, so that all cells can stay as typed."""
        orders = {source.account.conventions.day_first for source in self._sources} - {None}
        marks = {source.account.conventions.decimal for source in self._sources} - {None}
        are_text = bool(self._sources) and all(source.placement.dialect for source in self._sources)
        return are_text and self.format in ("csv", "tsv") and len(orders) < 2 and len(marks) < 2

    def _text_copy(self) -> "TextCopy":
        from .text_copy import TextCopy

        return TextCopy(self.result, guard=not self.exact)

    def _table(self) -> Table:
        """With the text that is to stand in place of values, and companions for the text that cannot."""
        result, table = self.result, self.result.table
        if self.standard:
            return self._unparsed_only()
        if self.format == "parquet":
            return with_periods(table, result.source)
        if self.format == "xlsx":  # numbers stay numbers there, or no sum would work
            numbers = [name for name in table.as_typed if table[name].kind == "number" and self._spells_values(name)]
            beside = with_companions(table, numbers)
            unparsed = self._unparsed_only().as_typed
            return replace(
                beside, as_typed={**beside.as_typed, **{name: unparsed[name] for name in numbers if name in unparsed}}
            )
        texts = self._all_text() if self._has_all_text else {n: c.cells() for n, c in table.as_typed.items()}
        return self._with_texts({name: self._respelled(name, cells) for name, cells in texts.items()})

    def _spells_values(self, name: str) -> bool:
        return bool((present(self.result.table.as_typed[name].cells()) & self._had_value(name)).any())

    def _had_value(self, name: str) -> Mask:
        return present(self.result.source[name].cells())[self.result.table.rows]

    def _unparsed_only(self) -> Table:
        texts = {}
        for name, column in self.result.table.as_typed.items():
            cells = column.cells()
            understood = self._had_value(name) | is_marker(pc.utf8_trim_whitespace(cells.cast(pa.string())))
            texts[name] = pc.if_else(understood, pa.scalar(None, cells.type), cells)
        return self._with_texts({name: cells for name, cells in texts.items() if cells.null_count < len(cells)})

    def _with_texts(self, texts: dict[str, pa.ChunkedArray]) -> Table:
        table = self.result.table
        columns = {name: Column(name, "text", CacheScope(), partial(Cells.of, cells)) for name, cells in texts.items()}
        return replace(table, as_typed=columns)

    def _all_text(self) -> dict[str, pa.ChunkedArray]:
        source = self.result.source
        chunks: dict[str, list[pa.Array]] = {name: [] for name, c in source.columns.items() if c.kind != "text"}
        for file in source.sources:
            rows, places = file.placement.rows.numbers(), file.placement.columns
            for block in file.blocks():
                data = block.take(np.flatnonzero(np.isin(block.rows, rows, kind="table")))
                for name, own in chunks.items():
                    own.append(data.column(places[name].index if name in places else len(data.columns)))
        return {name: pa.chunked_array(own, pa.string()).take(self.result.table.rows) for name, own in chunks.items()}

    def _respelled(self, name: str, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        """A changed cell loses the text that it had."""
        if name not in self.result.changes:
            return cells
        (positions, new), flat = self.result.changes[name], cells.cast(TEXT).combine_chunks()
        places = [source.placement.columns[name] for source in self._sources if name in source.placement.columns]
        old, changed = flat.take(positions), np.isin(np.arange(len(flat)), positions, kind="table")
        spelled = pa.nulls(len(old), TEXT)
        if places and old.null_count < len(old):
            some = flat.take(spaced(np.flatnonzero(present(flat)), _STUDIED)).to_pylist()
            own = Spelling.of(
                [*some, *old.drop_null()[:_STUDIED].to_pylist()], places[0], self.result.source[name].is_duration
            ).respell(old, new)
            spelled = pc.if_else(pc.and_(old.is_valid(), pc.not_equal(own, "")), own, spelled)
        return pa.chunked_array([pc.replace_with_mask(flat, changed, spelled)])
