"""Tables and recipes at paths that a user names."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError
from .fitted import FittedRecipe
from .reading.account import Account
from .reading.options import ReadOptions
from .table import Table


@contextmanager
def writing(path: Path, *, durable: bool = False, mode: int = 0o666) -> Iterator[BinaryIO]:
    """The file appears whole or not at all. `durable` also makes it survive a power cut."""
    partial = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    """Words a failure of the file system for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {action} {path}: {error.strerror or error}.") from None


def open_table(path: Path, options: ReadOptions) -> tuple[Table, Account]:
    from .reading.reader import read_file

    with explained("read", path):
        reading = read_file(path, options)
    return Table.from_arrow(reading.data, reading.unparsed), reading.account


def load_fitted(path: Path) -> FittedRecipe:
    with explained("read", path):
        return FittedRecipe.from_json(path.read_bytes(), path.name)


def save_fitted(fitted: FittedRecipe, path: Path) -> None:
    with explained("write", path), writing(path) as file:
        file.write(fitted.to_json().encode())
