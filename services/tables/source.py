"""The file that a table was read from. It stays the truth: the table is a view of it, and a download an edit of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..reading.account import Account
from ..reading.options import ReadLimits, ReadOptions
from ..reading.placement import Placement

if TYPE_CHECKING:
    from ..reading.grid import Block


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    original: Callable[[], Path] = field(repr=False)
    """Refuses if the file is no longer the one that was read."""
    options: ReadOptions
    limits: ReadLimits
    account: Account
    placement: Placement

    def blocks(self) -> Iterator["Block"]:
        """Every row of the file once more, as text."""
        from ..reading.reader import read_blocks

        return read_blocks(self.original(), self.options, self.limits, self.name)
