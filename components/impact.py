"""The impact of a recipe as text and rows, for the page and the report alike."""

from ..services.base.wording import counted, listing
from ..services.summaries.impact import CORRELATION_ROWS, Impact
from .statistics import IMPACT_HEADINGS, impact_cells, shift


def impact_table(impact: Impact) -> tuple[list[str], list[list[str]]]:
    ranked = ["Rank by mean"] if impact.groups else []
    rows = [["All rows", *impact_cells(impact.before, impact.after, impact.notation), *[""] * len(ranked)]]
    rows += [[g.label, *impact_cells(g.before, g.after, impact.notation), shift(*g.ranks)] for g in impact.groups]
    return [impact.by or "", *IMPACT_HEADINGS, *ranked], rows


def groups_note(impact: Impact) -> str:
    shown, count = len(impact.groups), impact.group_count
    return f"These are the {shown} largest of {count:,} groups, ranked among themselves." if shown < count else ""


def rank_note(impact: Impact) -> str:
    moved = [f"{g.label} ({shift(*g.ranks)})" for g in impact.groups if g.ranks[0] != g.ranks[1]]
    return f"Groups change rank by mean: {listing(moved)}." if moved else ""


def traits_note(impact: Impact) -> str:
    """It gives no verdict from traits, or from their absence: neither tells an error from a real value."""
    shared, rows = impact.shared, counted(impact.shared.flagged, "flagged row")
    if not shared.flagged:
        return "No rows are flagged."
    if shared.placeholders:
        held = listing(f"{one.text} in {one.column} ({counted(one.rows, 'row')})" for one in shared.placeholders[:3])
        traits = " Other columns set the flagged rows apart too:" * bool(shared.traits)
        return f"Among the {rows}, {held} may be a code for “not measured”.{traits}"
    if shared.traits:
        return f"Other columns set the {rows} apart too, as they would for a distinct group or for a shared fault:"
    return f"No other column clearly sets the {rows} apart."


def correlation_rows(impact: Impact) -> list[list[str]]:
    return [[" and ".join(s.names), f"{s.before:.2f}", f"{s.after:.2f}"] for s in impact.correlations]


def correlation_note(impact: Impact) -> str:
    sampled = f" Estimated from up to {CORRELATION_ROWS:,} rows." if impact.sampled else ""
    meaning = "From -1 to 1; near 0 means no straight-line relation."
    return (meaning if impact.correlations else "No correlation moves by 0.01 or more.") + sampled
