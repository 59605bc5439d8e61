"""What a user may say about how to read a file, and the limits past which a file is refused."""

from typing import Literal, TypeAlias

from pydantic import Field, field_validator

from ..errors import InputError
from ..values import Value

ColumnType: TypeAlias = Literal["number", "text", "date", "boolean"]
DecimalMark: TypeAlias = Literal[".", ","]

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


class ReadOptions(Value):
    """Whatever is left unset is worked out from the file."""

    sheet: str | None = Field(default=None, max_length=255)
    header_row: int | None = Field(default=None, ge=0, le=100_000, description="The file's row, from 1; 0 for none.")
    separator: str | None = None
    encoding: str | None = Field(default=None, max_length=40)
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    keep_all_rows: bool | None = Field(
        default=None, description="True reads totals and footnotes as data; False also sets aside doubtful totals."
    )
    plain_quotes: bool | None = Field(default=None, description="Read quotation marks as ordinary characters.")
    types: dict[str, ColumnType] = Field(default_factory=dict, max_length=100_000)

    @field_validator("separator")
    @classmethod
    def _one_plain_character(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        character = _NAMED_SEPARATORS.get(separator.lower(), separator)
        if len(character) != 1 or not character.isascii() or character.isalnum() or character in '"\r\n\0':
            raise InputError(f"The separator {separator[:20]!r} cannot be used: give one mark such as , or ; or tab.")
        return character

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        if encoding is not None:
            try:
                "a".encode(encoding)
            except (LookupError, ValueError):
                raise InputError(f"The encoding {encoding!r} is unknown: try utf-8, cp1252 or utf-16.") from None
        return encoding


class ReadLimits(Value):
    unpacked_mb: int = Field(default=4096, gt=0)
    columns: int = Field(default=20_000, gt=0)
    cell_characters: int = Field(default=1_000_000, gt=0)
    json_depth: int = Field(default=64, gt=0)
