"""How a file was read, in a form that the page and the command line can show."""

from ..base.values import Value
from .options import Conventions, ReadOptions


class Note(Value):
    """One sentence. `switch` holds only the options to change for the other reading; `details` is bounded."""

    text: str
    doubt: bool = False
    switch: ReadOptions | None = None
    switch_label: str = ""
    details: tuple[str, ...] = ()


class Account(Value):
    format: str
    sheets: tuple[str, ...] = ()
    used: ReadOptions = ReadOptions()
    notes: tuple[Note, ...] = ()
    conventions: Conventions = Conventions()
    open_columns: tuple[str, ...] = ()
    """Those that other conventions would read differently."""
    percent_formats: bool = False
    """Whether the file is a workbook that shows some numbers as percentages."""
