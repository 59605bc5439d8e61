"""Writing to paths that a user names."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError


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
