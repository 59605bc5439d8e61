"""The number format of each cell of an xlsx sheet, which calamine does not report."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.values import Ints, Mask
from .arrays import integers, is_true, text_bytes, texts
from .numbers import CURRENCY

_PIECE = 1 << 22
_TAG = re.compile(r"<(?:\w+:)?((?:c|row)(?:\s[^>]*)?)/?>")
_WIDTH = re.compile(r"<(?:\w+:)?col\s[^>]*>")
_ZEROS = re.compile(r'0[-0\\" ]*0')
_SIGN = re.compile(rf'\[\$([^\]-]+)|(?:^|["\\ _(-])({CURRENCY})')
_LOCAL_CURRENCY = {5, 6, 7, 8, 42, 44}


@dataclass(frozen=True)
class SheetFormats:
    path: Path
    sheet: str

    @cached_property
    def codes(self) -> list[str | int]:
        """Each style's number format: its code, or the number of a built-in one. 0 is General."""
        styles = self._xml("xl/styles.xml")
        own = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
        numbers = [style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf")]
        return [own.get(number) or int(number) for number in numbers] or [0]

    @property
    def zeros(self) -> Ints:
        """By style: the digits that a format such as 00000 fills with zeros."""
        return np.array([str(code).count("0") * bool(_ZEROS.fullmatch(str(code))) for code in self.codes])

    @property
    def signs(self) -> list[str]:
        """By style: its currency."""
        found = (_SIGN.search("$" if code in _LOCAL_CURRENCY else str(code)) for code in self.codes)
        return [sign if (sign := one and (one[1] or one[2])) and re.fullmatch(CURRENCY, sign) else "" for one in found]

    @property
    def percents(self) -> Mask:
        """By style: whether it shows 0.28 as 28%."""
        return np.array([code in (9, 10) or "%" in re.sub(r'"[^"]*"|\\.', "", str(code)) for code in self.codes])

    def styles(self, start: tuple[int, int], shape: tuple[int, int]) -> Ints:
        """The style of each cell in a range."""
        styles, row = np.zeros(shape, np.int32), 0
        for piece in self._pieces() if any(self.codes) else ():
            tags = texts(_TAG.findall(piece))
            is_row = is_true(pc.starts_with(tags, "row"))
            numbers = integers(_attribute(tags, r"r", r"\d{1,9}"))
            rows = np.append(row, _counted_on(numbers[is_row], numbers[is_row] > 0, row))[is_row.cumsum()]
            columns = _column_numbers(_attribute(tags, "r", "[A-Z]{1,3}"))
            columns = _counted_on(columns, is_row | (columns > 0), 0)
            down, across, style = (
                rows - 1 - start[0],
                columns - 1 - start[1],
                integers(_attribute(tags, "s", r"\d{1,9}")),
            )
            inside = ~is_row & (down >= 0) & (down < shape[0]) & (across >= 0) & (across < shape[1])
            inside &= style < len(self.codes)
            styles[down[inside], across[inside]] = style[inside]
            row = int(rows[-1]) if len(rows) else row
        return styles

    def widths(self) -> list[tuple[int, int, float]]:
        """The first and last column, from 0, of each stretch that has a width of its own."""
        stretches = (dict(re.findall(r'(\w+)="([\d.]+)"', tag)) for tag in _WIDTH.findall(next(self._pieces(), "")))
        sized = (one for one in stretches if one.keys() >= {"min", "max", "width"})
        return [(int(one["min"]) - 1, int(one["max"]) - 1, float(one["width"])) for one in sized]

    def _xml(self, name: str) -> ElementTree.Element:
        with zipfile.ZipFile(self.path) as archive:
            return ElementTree.fromstring(archive.read(name) if name in archive.namelist() else "<none/>")

    def _pieces(self) -> Iterator[str]:
        """Whole rows of the sheet's XML. Only its markup matters, which is ASCII."""
        sheets = self._xml("xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        ids = [v for one in sheets if one.get("name") == self.sheet for k, v in one.items() if k.endswith("}id")]
        targets = [one.get("Target", "") for one in self._xml("xl/_rels/workbook.xml.rels") if one.get("Id") in ids]
        with zipfile.ZipFile(self.path) as archive:
            for name in {posixpath.join("/xl", target).lstrip("/") for target in targets} & set(archive.namelist()):
                with archive.open(name) as file:
                    rest = ""
                    while more := file.read(_PIECE):
                        whole, end, rest = (rest + more.decode("latin-1")).rpartition("row>")
                        yield whole + end


def _attribute(tags: pa.Array, name: str, pattern: str) -> pa.Array:
    return pc.extract_regex(tags, rf"""\s{name}=["'](?P<value>{pattern})""").field(0)


def _column_numbers(letters: pa.Array) -> Ints:
    """A is 1, and no letters are 0."""
    padded = pc.utf8_lpad(pc.coalesce(letters, texts(["@"])[0]), 3, "@")
    return (text_bytes(padded)[1].reshape(-1, 3).astype(np.int64) - ord("@")) @ np.array([26**2, 26, 1])


def _counted_on(numbers: Ints, stated: Mask, before: int) -> Ints:
    """A row or cell that does not state its place follows the one before."""
    places = np.arange(len(numbers) + 1)
    last = np.maximum.accumulate(np.where(np.append(True, stated), places, 0))
    return (np.append(before, numbers)[last] + places - last)[1:]
