"""The impact of a recipe as text and rows, for the page and the report alike."""

from ..services.base.wording import counted, listing
from ..services.summaries.impact import CORRELATION_ROWS, Impact
from .statistics import IMPACT_HEADINGS, impact_cells, shift


def impact_table(impact: Impact) -> tuple[list[str], list[list[str]]]:
    ranked = ["Rank by mean"] if impact.groups else []
    rows = [["All rows", *impact_cells(impact.before, impact.after), *[""] * len(ranked)]]
    rows += [[group.label, *impact_cells(group.before, group.after), shift(*group.ranks)] for group in impact.groups]
    return [impact.by or "", *IMPACT_HEADINGS, *ranked], rows


def rank_note(impact: Impact) -> str:
    moved = [f"{g.label} from {g.ranks[0]} to {g.ranks[1]}" for g in impact.groups if g.ranks[0] != g.ranks[1]]
    return f"Groups change rank by mean: {listing(moved)}." if moved else ""


def traits_note(impact: Impact) -> str:
    if not impact.flagged:
        return "No rows are flagged."
    if impact.traits:
        return f"The {counted(impact.flagged, 'flagged row')} may be a real segment, not errors:"
    return f"The other columns do not set the {counted(impact.flagged, 'flagged row')} apart, as is usual for errors."


def correlation_rows(impact: Impact) -> list[list[str]]:
    return [[" and ".join(s.names), f"{s.before:.2f}", f"{s.after:.2f}"] for s in impact.correlations]


def correlation_note(impact: Impact) -> str:
    sampled = f" Estimated from up to {CORRELATION_ROWS:,} rows." if impact.sampled else ""
    meaning = "From -1 to 1; near 0 means no straight-line relation."
    return (meaning if impact.correlations else "No correlation moves by 0.01 or more.") + sampled
