"""What a user may say about how to read a file, and the limits past which a file is refused."""

from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, Field, field_validator

from ..base.errors import InputError
from ..base.values import Value

ColumnType: TypeAlias = Literal["number", "text", "date", "boolean"]
DecimalMark: TypeAlias = Literal[".", ","]
PercentAs: TypeAlias = Literal["printed", "fraction"]

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


def _known_encoding(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"The encoding {encoding!r} is unknown: try utf-8, cp1252 or utf-16.") from None
    return encoding


Encoding: TypeAlias = Annotated[str, Field(max_length=40), AfterValidator(_known_encoding)]


class Conventions(Value):
    """How one file was read. A recipe keeps this, to read the next file alike wherever its cells leave a choice."""

    sheet: str | None = None
    separator: str | None = None
    encoding: Encoding | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    percent: PercentAs | None = None
    ways: dict[str, bool] = Field(default_factory=dict)
    """If the columns differed: whether each had a decimal point, or the day first."""
    printed: tuple[str, ...] = ()
    """The columns in which 28% was 28, as it then is where a workbook shows 0.28 so."""
    numbers: tuple[str, ...] = ()
    """The columns that were checked, and so hold amounts even if they look like codes."""


class ReadOptions(Value):
    """Whatever is left unset is worked out from the file."""

    sheet: str | None = Field(default=None, max_length=255)
    header_row: int | None = Field(default=None, ge=0, le=100_000, description="The file's row, from 1; 0 for none.")
    header_rows: int | None = Field(default=None, ge=1, le=100, description="How many rows the header takes.")
    row_labels: bool | None = Field(default=None, description="Whether the header has no cell for the first column.")
    separator: str | None = None
    encoding: Encoding | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    percent: PercentAs | None = Field(default=None, description="Whether the text 28% is 28 or 0.28.")
    keep_all_rows: bool | None = Field(
        default=None, description="True reads totals and footnotes as data; False also sets aside doubtful totals."
    )
    keep_totals: bool | None = Field(default=None, description="As keep_all_rows, for totals alone.")
    keep_notes: bool | None = Field(default=None, description="As keep_all_rows, for the notes below the table alone.")
    plain_quotes: bool | None = Field(default=None, description="Read quotation marks as ordinary characters.")
    types: dict[str, ColumnType] = Field(default_factory=dict, max_length=100_000)
    earlier: Conventions = Conventions()

    @field_validator("separator")
    @classmethod
    def _one_plain_character(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        character = _NAMED_SEPARATORS.get(separator.lower(), separator)
        if len(character) != 1 or not character.isascii() or character.isalnum() or character in '"\r\n\0':
            raise InputError(f"The separator {separator[:20]!r} cannot be used: give one mark such as , or ; or tab.")
        return character

    def remembering(self, conventions: Conventions) -> "ReadOptions":
        """For the next file. A sheet's name is only preferred there, as it often changes with the month."""
        earlier = self.earlier.model_copy(update=conventions.model_dump(exclude_defaults=True))
        return self.model_copy(update={"sheet": None, "earlier": earlier})


class ReadLimits(Value):
    unpacked_mb: int = Field(default=4096, gt=0)
    columns: int = Field(default=20_000, gt=0)
    cell_characters: int = Field(default=1_000_000, gt=0)
    json_depth: int = Field(default=64, gt=0)
