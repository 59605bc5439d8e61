"""One cell of delimited text, taken out of its quotation marks and put back."""

from typing import NamedTuple, Self

from ..reading.dialect import Dialect
from .formulas import is_formula


class Cell(NamedTuple):
    """In a quoted cell, `before` and `after` hold the marks, and `body` stays escaped as it was."""

    before: str
    body: str
    after: str
    dialect: Dialect

    @classmethod
    def of(cls, raw: str, dialect: Dialect) -> Self:
        start = len(raw) - len(raw.lstrip(" \t")) if dialect.padded else 0
        if dialect.quote and raw.startswith(dialect.quote, start) and (end := raw.rfind(dialect.quote)) > start:
            return cls(raw[: start + 1], raw[start + 1 : end], raw[end:], dialect)
        return cls("", raw, "", dialect)

    @property
    def is_formula(self) -> bool:
        return is_formula(self._parts()[1])

    def guarded(self) -> Self:
        indent, text = self._parts()
        return self._replace(body=indent + "'" * (1 + self.after.startswith("'")) + text)

    def written(self, separator: str) -> str:
        """In quotation marks if it had them, or needs them now."""
        (indent, text), quote = self._parts(), self.dialect.quote or '"'
        if not self.after and (separator in text.strip() or text.startswith(quote)):
            return indent + quote + text.replace(quote, 2 * quote) + quote
        return self.before + self.body + self.after

    def _parts(self) -> tuple[str, str]:
        """The spaces that only pad the body, and the rest."""
        text = self.body.lstrip(" \t") if self.dialect.padded and not self.after else self.body
        return self.body.removesuffix(text), text
