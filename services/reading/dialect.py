"""The way that a text file sets its cells apart."""

import csv
import importlib.util
from dataclasses import dataclass
from functools import cache
from typing import Any

NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Dialect:
    """`padded` means that spaces follow each separator. `columns` is counted only where spaces separate."""

    separator: str
    quote: str | None = '"'
    padded: bool = False
    escape: str | None = None
    columns: int = 0

    @property
    def usual(self) -> bool:
        return self == Dialect(self.separator)

    def rows(self, lines: Any) -> Any:
        return self.reader(map(self._aligned_line, lines) if self.separator == " " else lines)

    def reader(self, lines: Any) -> Any:
        return _own_csv().reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            escapechar=self.escape,
        )

    def _aligned_line(self, line: str) -> str:
        """A comment stays in one piece, unless it has a word for each column and so may be the header."""
        line = line.replace("\t", " ").strip()
        if line.startswith("#"):
            words = line.lstrip("# ")
            line = words if len(words.split()) == self.columns else '"{}"'.format(line.replace('"', '""'))
        return line + "\n"


@cache
def _own_csv() -> Any:
    """A second instance of csv's core, whose limit on cells can be lifted without touching the process's own.

    `ReadLimits` sets the real limit, with a message that names the row.
    """
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module
