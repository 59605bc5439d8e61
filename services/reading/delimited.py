"""CSV and its kin: Arrow splits the cells, and rows of any other length are put back in their place."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..base.errors import InputError
from ..base.values import Ints
from .account import Note
from .arrays import is_true, text_bytes, texts, to_numpy
from .dialect import NO_SEPARATOR, Dialect
from .grid import HEAD_ROWS, Block, Grid, check_width, excerpt_rows, long_cell_error
from .options import ReadLimits, ReadOptions
from .sniffing import find_dialect
from .wording import rows_phrase

_SNIFFED_CHARACTERS = 100_000
_BLOCK_BYTES = 3 << 20
_BLOCK_BYTES_PER_COLUMN = 64 << 10
_LAST_LINE_BREAKS = 256
_LARGEST_BLOCK = 64 << 20
# The apostrophe that keeps a spreadsheet from running text as a formula, and the ="007" that keeps zeros.
_GUARD = "^'('*[-=+@\t\r])"
_TEXT_FORMULA = r'^="(\d+)"$'


@dataclass
class Delimited:
    """A UTF-8 file in the usual quoting. `width` is the number of cells in most of its rows."""

    path: Path
    separator: str
    width: int
    limits: ReadLimits
    short_rows: dict[int, int] = field(default_factory=dict)
    swallowing: set[int] = field(default_factory=set)

    def blocks(self) -> Iterator[Block]:
        odd: dict[int, tuple[int, str]] = {}

        def put_by(row: pa.csv.InvalidRow) -> str:
            odd[row.number] = row.actual_columns, row.text
            return "skip"

        done, last = 0, None
        try:
            with pa.OSFile(str(self.path)) as file:
                for batch in pa.csv.open_csv(file, *self._arrow_options(self.width, put_by)):
                    rows = np.arange(done + 1, done + 1 + batch.num_rows + len(odd))
                    rows = rows[~np.isin(rows, list(odd))][: batch.num_rows] if odd else rows
                    if len(rows):
                        done = int(rows[-1])
                        among = {row: odd.pop(row) for row in list(odd) if row < done}
                        yield (last := self._checked(self._merged([Block(rows, batch.columns)], among)))
        except pa.ArrowInvalid as error:
            # Arrow takes any text and any row, except a row that is longer than a block.
            if self.path.stat().st_size <= self._block_bytes(self.width):
                raise
            raise long_cell_error(f"or after row {done + 1:,}", self.limits) from error
        if odd:
            yield (last := self._checked(self._merged([], odd)))
        if last is not None:
            self._check_closed(last)

    def notes(self) -> list[Note]:
        if not self.swallowing:
            return []
        text = f"A quoted cell in {rows_phrase(sorted(self.swallowing))} takes in lines that look like rows."
        return [
            Note(text=text, doubt=True, switch=ReadOptions(plain_quotes=True), switch_label="Ignore quotation marks")
        ]

    def _block_bytes(self, width: int) -> int:
        usual = min(max(_BLOCK_BYTES, width * _BLOCK_BYTES_PER_COLUMN), _LARGEST_BLOCK)
        return min(max(usual, 2 * self.limits.cell_characters), 2**30)

    def _arrow_options(self, width: int, on_odd_row: object = None) -> tuple[object, object, object]:
        names = [str(index) for index in range(width)]
        return (
            # Arrow numbers the odd rows only when it reads on one thread.
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=self._block_bytes(width)),
            pa.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                strings_can_be_null=True,
                null_values=[""],
                check_utf8=False,
            ),
        )

    def _merged(self, parts: list[Block], odd: dict[int, tuple[int, str]]) -> Block:
        if not odd:
            return parts[0]
        by_width: dict[int, list[int]] = {}
        for row, (width, _) in odd.items():
            by_width.setdefault(width, []).append(row)
        check_width(max(by_width), self.limits)
        for width, rows in by_width.items():
            # The blank first line keeps Arrow from taking a byte-order mark off the first cell.
            text = "\n" + "\n".join(odd[row][1] for row in rows)
            table = pa.csv.read_csv(pa.BufferReader(text.encode()), *self._arrow_options(width))[1:]
            parts.append(Block(np.array(rows), [cells.combine_chunks() for cells in table.columns]))
            if width < self.width:
                self.short_rows |= dict.fromkeys(rows, width)
        numbers = np.concatenate([part.rows for part in parts])
        indexes = range(max(len(part.columns) for part in parts))
        joined = Block(numbers, [pa.concat_arrays([part.column(index) for part in parts]) for index in indexes])
        return joined.take(np.argsort(numbers, kind="stable"))

    def _checked(self, block: Block) -> Block:
        columns = []
        for cells in block.columns:
            content = text_bytes(cells)[1]
            # Plain numbers have no byte as low as a line break or a quotation mark, and skip these checks.
            if len(content) and content.min() <= ord("'"):
                self._look_for_swallowed_rows(block.rows, cells)
                cells = unguarded(cells)
            columns.append(cells)
        return Block(block.rows, columns)

    def _look_for_swallowed_rows(self, rows: Ints, cells: pa.Array) -> None:
        if self.width > 1 and (text_bytes(cells)[1] == ord("\n")).any():
            breaks, marks = (to_numpy(pc.count_substring(cells, mark), np.int64) for mark in ("\n", self.separator))
            self.swallowing.update(rows[(breaks > 0) & (marks >= np.maximum(breaks * (self.width - 1), 2))].tolist())

    def _check_closed(self, block: Block) -> None:
        """Arrow lets a quotation mark that is never closed take the rest of the file into one cell."""
        cell = next(filter(None, (cells[-1].as_py() for cells in reversed(block.columns))), "")
        ending = ('"' + cell.replace('"', '""')).encode().rstrip(b"\r\n")
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - len(ending) - _LAST_LINE_BREAKS))
            tail = b"\n" + file.read().rstrip(b"\r\n")
        if cell.strip() and tail.endswith(tuple(mark.encode() + ending for mark in (self.separator, "\n", "\r"))):
            raise InputError(
                f"a quotation mark in row {block.rows[-1]:,} is never closed, so the file may have been cut short. "
                "Close or remove the mark."
            )


def unguarded(cells: pa.Array) -> pa.Array:
    if is_true(pc.starts_with(cells, "'")).any():
        cells = pc.replace_substring_regex(cells, _GUARD, r"\1")
    if is_true(pc.starts_with(cells, '="')).any():
        cells = pc.replace_substring_regex(cells, _TEXT_FORMULA, r"\1")
    return cells


def open_delimited(
    path: Path, scratch: Path, options: ReadOptions, limits: ReadLimits
) -> tuple[Grid, Dialect, Callable[[], list[Note]]]:
    """`path` holds UTF-8. The notes are complete once the grid has been read."""
    with path.open(encoding="utf-8", newline="") as file:
        start = file.read(_SNIFFED_CHARACTERS) + file.readline(limits.cell_characters)
        start += "".join(file.readline(limits.cell_characters) for _ in range(max(0, 5 - start.count("\n"))))
    dialect, notes = find_dialect(start, options)
    if not dialect.usual:
        path = _rewritten(path, scratch / "usual.csv", dialect)
    head = _head(path, dialect.separator, options, limits)
    body = [len(line) for row, line in head.items() if row > (options.header_row or 0) and any(line)]
    lengths = Counter(body)
    width = max(lengths, key=lambda length: lengths[length] * min(length, 4), default=1)
    records = _blanks_are_records(path, start, width)
    source = Delimited(path, dialect.separator, width, limits)
    separator = "," if dialect.separator == NO_SEPARATOR else dialect.separator
    return Grid(head, source.blocks, separator, source.short_rows, records), dialect, lambda: notes + source.notes()


def _blanks_are_records(path: Path, start: str, width: int) -> bool:
    """Arrow and R quote names but not numbers, and pandas writes a lone blank as ""."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LAST_LINE_BREAKS))
        end = file.read()
    header, _, rest = start.partition("\n")
    by_program = re.fullmatch(r'"[^"]*"(?:,"[^"]*")*', header) and re.search(r"(?:^|,)-?\d[^,\n\"]*(?:,|\n)", rest)
    if width == 1:
        return bool(by_program) or end.replace(b"\r", b"").endswith(b'\n""\n')
    return bool(by_program) and "\n\n" not in start and not end.endswith(b"\n\n")


def _rewritten(path: Path, target: Path, dialect: Dialect) -> Path:
    with path.open(encoding="utf-8", newline="") as source, target.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, delimiter=dialect.separator).writerows(dialect.rows(source))
    return target


def _head(path: Path, separator: str, options: ReadOptions, limits: ReadLimits) -> dict[int, list[str]]:
    head: dict[int, list[str]] = {}
    widest, studied = 1, 0
    with path.open(encoding="utf-8", newline="") as file:
        for row, line in enumerate(Dialect(separator).reader(_bounded_lines(file, limits)), 1):
            check_width(len(line), limits)
            if max(map(len, line), default=0) > limits.cell_characters:
                raise long_cell_error(f"row {row:,}", limits)
            if any(line):
                head[row], widest = line, max(widest, len(line))
                studied += row > (options.header_row or 0)
            if studied >= excerpt_rows(widest) or (studied > 1 and row > next(reversed(head)) + HEAD_ROWS):
                break
    guarded = {row: line for row, line in head.items() if "'" in (text := "".join(line)) or '="' in text}
    return head | {row: [cell or "" for cell in unguarded(texts(line)).to_pylist()] for row, line in guarded.items()}


def _bounded_lines(file: TextIO, limits: ReadLimits) -> Iterator[str]:
    """Stops a file without line breaks, or with an open quotation mark, from being read whole."""
    allowance = max(_LARGEST_BLOCK, 2 * limits.cell_characters)
    while allowance > 0 and (line := file.readline(allowance)):
        allowance -= len(line)
        yield line
