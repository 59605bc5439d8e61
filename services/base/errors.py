"""The errors that every interface shows to the user as they stand."""


class InputError(ValueError):
    """A file, setting or recipe that cannot be used. The message is one line: the cause and the way out."""


class NewerFormat(InputError):
    """A stored value was written by a later release."""


class SheetNeeded(InputError):
    """A recipe's sheet is not in a workbook, and any of `sheets` could be meant."""

    def __init__(self, message: str, sheets: list[str]) -> None:
        super().__init__(message)
        self.sheets = sheets
