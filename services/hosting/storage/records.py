"""The small JSON files of the store. Each carries its format and a checksum, and is written whole or not at all."""

import re
import zlib
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from ...base.errors import InputError
from ...base.files import writing
from ...base.values import Value
from ...recipes.analysis import Analysis, Token

PRIVATE = 0o600
_SEAL = b'{"crc32":"%08x","record":%b}'
_BODY = slice(_SEAL.index(b"%b") + 4, -1)


class NotAvailable(InputError):
    """Says the same whether something never existed, is gone, or belongs to someone else."""

    def __init__(self) -> None:
        super().__init__("This analysis is not available. It may have been deleted, or its link revoked or mistyped.")


class Damaged(InputError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"The stored {what} is damaged and cannot be opened. Restore it from a backup, or start again."
        )


class Record(Value):
    format: Literal[1] = 1


class StoredFile(Record):
    """Beside the bytes of an upload, a test file or a saved recipe."""

    name: str
    owner: str
    size: int
    sha256: str
    created: float


class Draft(Record):
    """One browser tab's work. Only that tab ever writes it."""

    analysis: Analysis
    revision: Token
    continues: Token | None = None
    """The revision that the tab started from, which this one replaces in the list of analyses."""
    saved: float


class Link(Record):
    analysis: Analysis
    maker: str
    created: float


Stored = TypeVar("Stored", bound=Value)


def token(text: str) -> str:
    """Only a token ever becomes part of a path."""
    if not re.fullmatch(r"[a-z2-7]{24}", text):
        raise NotAvailable
    return text


def sealed(record: Value) -> bytes:
    """With a checksum, because one changed digit would still be a valid threshold."""
    return _seal(record.model_dump_json().encode())


def _seal(body: bytes) -> bytes:
    return _SEAL % (zlib.crc32(body), body)


def read_record(path: Path, kind: type[Stored], what: str) -> Stored:
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        raise NotAvailable from None
    if stored != _seal(body := stored[_BODY]):
        raise Damaged(what)
    try:
        return kind.model_validate_json(body)
    except ValidationError:
        raise InputError(f"This {what} was stored by a newer OutlierLab. Update OutlierLab to open it.") from None


def write_private(path: Path, content: bytes, *, durable: bool) -> None:
    try:
        with writing(path, durable=durable, mode=PRIVATE) as file:
            file.write(content)
    except FileNotFoundError:
        raise NotAvailable from None


def subfolder(parent: Path, *names: str) -> Path:
    """Never makes `parent` itself, so a late write cannot bring a deleted upload back."""
    for name in names:
        parent /= name
        try:
            parent.mkdir(mode=0o700, exist_ok=True)
        except FileNotFoundError:
            raise NotAvailable from None
    return parent
