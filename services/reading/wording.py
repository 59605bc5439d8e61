"""The phrases that notes share."""

from collections.abc import Mapping, Sequence

from ..base.values import Ints
from .account import Note
from .options import ReadOptions

DETAILS = 200


def quoted(text: str, longest: int = 60) -> str:
    return f"“{shortened(text, longest)}”"


def shortened(text: str, longest: int) -> str:
    line = " ".join(text[: 4 * longest].split())
    return line if len(line) <= longest else line[: longest - 1] + "…"


def listed(items: Sequence[str], total: int | None = None, shown: int = 4) -> str:
    more = (len(items) if total is None else total) - shown
    parts = [*items[:shown], f"{more:,} more"] if more > 0 else list(items)
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def named(names: Sequence[str]) -> str:
    return listed([quoted(name) for name in names[:4]], len(names))


def rows_phrase(rows: Sequence[int] | Ints) -> str:
    """For example "row 4", "rows 1 to 9" or "rows 2, 5, 7, 8 and 31 more"."""
    if len(rows) > 2 and rows[-1] - rows[0] + 1 == len(rows):
        return f"rows {rows[0]} to {rows[-1]}"
    return f"row{'s' * (len(rows) > 1)} {listed([str(row) for row in rows[:4]], len(rows))}"


def row_details(lines: Mapping[int, Sequence[str]]) -> tuple[str, ...]:
    rows = sorted(lines)[:DETAILS]
    return tuple(f"Row {row}: {shortened(' | '.join(filter(str.strip, lines[row])), 200)}" for row in rows)


def set_aside(lines: Mapping[int, Sequence[str]], reason: str, option: str) -> Note:
    """The note for rows of the table's body that can be taken back in, by turning `option` on."""
    return Note(
        text=f"Set aside {rows_phrase(sorted(lines))}: {reason}.",
        switch=ReadOptions().model_copy(update={option: True}),
        switch_label="Keep every row as data" if option == "keep_all_rows" else "Keep as data",
        details=row_details(lines),
    )
