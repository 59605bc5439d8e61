"""Tables and recipes at paths that a user names."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from .errors import InputError
from .fitted import FittedRecipe
from .reading.account import Account
from .reading.options import ReadLimits, ReadOptions
from .source import Source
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

    def stamp() -> tuple[int, int]:
        with explained("read", path):
            return path.stat().st_size, path.stat().st_mtime_ns

    def original() -> Path:
        if stamp() != read_at:
            raise InputError(f"{path} has changed since it was read. Try again when nothing else is writing to it.")
        return path

    limits, read_at = ReadLimits(), stamp()
    reading = read_file(path, options, limits)
    source = Source(path.name, original, options, limits, reading.account, reading.placement)
    return replace(Table.from_arrow(reading.data, reading.as_typed), sources=(source,)), reading.account


def check_not_among(output: Path, others: Iterable[Path]) -> None:
    """Files are compared, not names: a link, or a system that ignores case, gives one file several."""
    for other in others:
        with explained("write", output):
            if output.exists() and other.exists():
                same = output.samefile(other)
            else:  # neither is there to compare, so names that may turn out to be one file count as one
                same = not (output.exists() or other.exists()) and _folded(output) == _folded(other)
        if same:
            raise InputError(f"{output} is already an input or an output, and would be overwritten. Give another name.")


def _folded(path: Path) -> str:
    return str(path.resolve()).casefold()


def load_fitted(path: Path) -> FittedRecipe:
    with explained("read", path):
        return FittedRecipe.from_json(path.read_bytes(), path.name)


def save_fitted(fitted: FittedRecipe, path: Path) -> None:
    with explained("write", path), writing(path) as file:
        file.write(fitted.to_json().encode())
