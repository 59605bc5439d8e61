"""The one reader behind the page, the command line and Python."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from ..errors import InputError
from .account import Account
from .options import ReadLimits, ReadOptions


@dataclass(frozen=True)
class Reading:
    data: pa.Table
    unparsed: dict[str, pa.ChunkedArray]
    account: Account


def read_file(
    path: Path,
    options: ReadOptions = ReadOptions(),
    limits: ReadLimits = ReadLimits(),
    name: str | None = None,  # noqa: B008
) -> Reading:
    try:
        return Reading(csv.read_csv(path), {}, Account(format="CSV", used=options))
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{name or path.name} cannot be read: {error}") from error
