"""Works out what separates the cells of a text file, by trying each way on its first lines."""

import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from .account import Note
from .arrays import texts
from .dialect import NO_SEPARATOR, Dialect
from .grid import HEAD_ROWS, CellKind, kinds_of
from .options import ReadOptions

_SEPARATORS = ",;\t|"
_ROWS_STUDIED = 20
_CELLS_STUDIED = 50
_THOUSANDS = re.compile(r"[^\d,]*[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?[^\d,]*")
_WRITE_TABLE = re.compile(r'"[^"\n]*" "')  # how R begins a table with spaces
_DEBRIS = re.compile(r"""[;\t|]|,\S|^\s*"|"\s*$""")


def find_dialect(text: str, options: ReadOptions) -> tuple[Dialect, list[Note]]:
    hint = re.match(r'"?sep=([^\w\r\n"])"?[,;]*\r?\n', text, re.ASCII)
    stated = options.separator or (hint[1] if hint and hint[1].isascii() else None)
    if stated:
        return _refined(text, stated, options), []
    scores = {mark: _score(text, _refined(text, mark, options)) for mark in _SEPARATORS if mark in text}
    best = max(scores, key=scores.__getitem__, default=",")
    if best == "," and (note := _one_column_of_numbers(text)):
        return Dialect(NO_SEPARATOR if note.switch and note.switch.separator == "," else ","), [note]
    doubtful = scores.get(best, 0) < 1 or (best == "\t" and re.search(r"\d {2,}\d", text))
    doubtful = doubtful or _WRITE_TABLE.match(text)
    if doubtful and (columns := _aligned_columns(text)):
        return replace(_refined(text, " ", options), columns=columns), []
    splits = scores.get(best, 0) > 0 or not text.strip(_SEPARATORS + " \r\n")
    return _refined(text, best if splits else NO_SEPARATOR, options), []


def _first_rows(text: str, dialect: Dialect) -> list[list[str]]:
    rows = [row for row in islice(dialect.rows(io.StringIO(text, newline="")), HEAD_ROWS) if any(row)]
    return [row for row in rows if not row[0].startswith("#")] or rows


def _refined(text: str, separator: str, options: ReadOptions) -> Dialect:
    mark = re.escape(separator)
    start = text[:20_000]
    padded = separator == " " or 0 < 0.9 * start.count(separator) <= start.count(f"{separator} ")
    dialect = Dialect(separator, padded=padded or (f'{separator} "' in start and f'{separator}"' not in start))
    if options.plain_quotes:
        return replace(dialect, quote=None)
    wrapped = re.findall(rf"(?:^|{mark}) ?'[^'\n]*'(?={mark}|\r?$)", start, re.MULTILINE)
    if len(wrapped) > start.count('"') and 2 * len(wrapped) >= 0.8 * start.count("'") and start.lstrip()[:1] != '"':
        return replace(dialect, quote="'")
    if re.search(rf'\\"(?!{mark}|\r?$|")', text, re.MULTILINE) and not re.search(
        rf'[^\\{mark}\n]""[^{mark}\r\n]', text
    ):
        return replace(dialect, escape="\\")
    return dialect


def _score(text: str, dialect: Dialect) -> float:
    """High when the rows agree in length and the cells come out whole; 0 when it does not split the table."""
    rows = _first_rows(text, dialect)
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    if not lengths:
        return 0
    usual = max(lengths, key=lambda length: (lengths[length] * min(length, 4), length))
    alike = [row for row in rows if len(row) == usual]
    cells = [cell.strip() for row in alike[-_ROWS_STUDIED:] for cell in row[:_CELLS_STUDIED]]
    kinds = kinds_of(texts(cells))
    values = kinds >= CellKind.NUMBER
    split = lengths.total() / len(rows)
    if len(rows[0]) == 1 and split < 0.9 and not (len(alike) > 1 and (values.any() or _is_unbroken(rows, dialect))):
        return 0  # one column, with the mark in some of its text
    whole = sum(value or not _DEBRIS.search(cell) for cell, value in zip(cells, values, strict=True)) / len(cells)
    headed = not (kinds_of(texts(cell.strip() for cell in alike[0][:_CELLS_STUDIED])) == CellKind.NUMBER).any()
    return (split + len(alike) / len(rows)) * (0.2 + whole**2 + 0.3 * values.any() + 0.1 * headed) / 1.2


def _is_unbroken(rows: list[list[str]], dialect: Dialect) -> bool:
    """Whether only titles and notes escape the split, and the mark is not the comma and space of prose."""
    split = "".join("x" if len(row) > 1 else " " for row in rows)
    return " " not in split.strip() and not dialect.padded


def _one_column_of_numbers(text: str) -> Note | None:
    """Lines such as 12,5 are one column under a single name, and otherwise two. Lines such as 1,200 are always one."""
    lines = [line for line in map(str.strip, text.splitlines()[:HEAD_ROWS]) if line]
    split = [line for line in lines if "," in line]
    # The comma of a heading such as "Revenue, USD" is prose, if the lines below lack its space or any comma at all.
    prose = len(split) > 1 and "," in lines[0] and (", " in lines[0] or len(split) < len(lines))
    if prose and not re.search(r"\d,\d", lines[0]) and all(map(_THOUSANDS.fullmatch, split[1:])):
        split, lines[0] = split[1:], ""
    if not split or any('"' in line for line in split) or (kinds_of(texts(split[:1])) != CellKind.NUMBER).any():
        return None
    if (kinds_of(texts(split)) != CellKind.NUMBER).any():
        return None
    nameless = "," in lines[0] and len(split) == len(lines)
    if nameless and not all(map(_THOUSANDS.fullmatch, split)):
        text = f"Lines such as {split[0]} were read as two columns, but each could be one number."
        return Note(text=text, doubt=True, switch=ReadOptions(separator=";"), switch_label="Read as one column")
    text = f"Lines such as {split[0]} were read as one number each."
    return Note(
        text=text, doubt=nameless or not lines[0], switch=ReadOptions(separator=","), switch_label="Split at the commas"
    )


def _aligned_columns(text: str) -> int:
    """How many columns of numbers are set apart by spaces, as instruments write them; 0 for any other layout."""
    rows = _first_rows(text, Dialect(" ", padded=True))
    if not rows:
        return 0
    usual, count = Counter(map(len, rows)).most_common(1)[0]
    alike = [row for row in rows if len(row) == usual]
    if usual < 2 or count < max(2, 0.7 * len(rows)):
        return 0
    last = alike[-_ROWS_STUDIED:]
    as_one = kinds_of(texts(" ".join(row) for row in last)) >= CellKind.NUMBER
    numbers = (kinds_of(texts(cell for row in last for cell in row)) == CellKind.NUMBER).mean()
    headed = alike[0] is rows[0] or numbers > 0.6 or (len(rows[0]) == usual - 1 and _WRITE_TABLE.match(text))
    return usual if numbers > 0.15 and headed and as_one.mean() < 0.5 else 0
