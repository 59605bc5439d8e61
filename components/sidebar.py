"""The top of the sidebar: the steps, and the list of columns."""

from collections.abc import Sequence

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from ..services.summaries.overview import ColumnEntry
from ..services.summaries.sentences import step_title
from ..services.workspace.workspace import OpenAnalysis
from .controls import Children, button, field, hint, switch, text_box
from .figures.look import Look
from .figures.thumbnails import histogram_image
from .ids import Id

_SEARCH_FROM = 13


def step_bar(opened: OpenAnalysis) -> Children:
    steps, chosen, frozen = opened.outcome.recipe.steps, opened.focus.stage.index, opened.frozen is not None
    chips = []
    for index, (step, stated) in enumerate(zip(steps, (opened.frozen or opened.analysis).recipe.steps, strict=True)):
        state = "" if step.enabled else " (cannot run)" if stated.enabled else " (switched off)"
        chip = button(
            str(index + 1),
            Id.SHOW_STEP.of(index),
            "segment" + " off" * (not step.enabled) + " stranded" * (step.enabled != stated.enabled),
            aria_pressed=index == chosen and not opened.focus.all_steps,
            aria_label=f"Step {index + 1}: {step_title(step)}{state}",
            title=step_title(step) + state,
        )
        chips.append(chip)
    if len(steps) > 1:
        whole = {"aria_pressed": opened.focus.all_steps, "aria_label": "All steps together"}
        chips.append(button("All", Id.SHOW_STEP.of(len(steps)), "segment", disabled=False, **whole))
    add = button(
        "+ Add step", Id.ADD_STEP, "btn-quiet", disabled=frozen, title="Works on what the steps before it leave"
    )
    bar = html.Div([html.H2("Steps"), html.Div(chips, className="segmented"), add], className="bar heading")
    if opened.focus.all_steps:
        return [bar, hint("The file against the final result. Choose a step to change it.")]
    if frozen or (len(steps) == 1 and opened.step.enabled):
        return [bar]
    moves = [
        button(arrow, Id.MOVE_STEP.of(by), "btn-quiet repeats", disabled=chosen == end, aria_label=label, title=label)
        for arrow, by, end, label in (("←", -1, 0, "Move step earlier"), ("→", 1, len(steps) - 1, "Move step later"))
    ]
    on = switch(Id.SETTING.of("enabled"), f"Step {chosen + 1} on", opened.step.enabled)
    remove = button("Remove", Id.REMOVE_STEP, "btn-quiet", aria_label="Remove step")
    return [bar, html.Div([on, *moves, remove], className="bar heading")]


def column_tools(count: int, search: str, locked: bool) -> Children:
    choices = [
        button(text, Id.CHECK_COLUMNS.of(which), "btn-quiet", disabled=locked, aria_label=label)
        for text, which, label in (
            ("All", "all", "Check all columns"),
            ("Only this", "shown", "Check only the column in view"),
        )
    ]
    parts = [html.Div([html.H2("Columns"), *choices], className="bar heading")]
    if count >= _SEARCH_FROM or search:
        box = text_box(Id.SEARCH, search, f"Find among {count:,} columns", live=True, maxlength=200)
        parts.append(html.Div(field("Find a column", box), className="unlabelled"))
    return parts


def column_list(entries: Sequence[ColumnEntry], more: int, shown: str, locked: bool, look: Look) -> Children:
    rows = [_entry(entry, entry.name == shown, locked, look) for entry in entries]
    return [*rows, hint(f"Search to find the other {more:,}.")] if more else rows or [hint("No column matches.")]


def column_counts(entries: Sequence[ColumnEntry]) -> str:
    """A line beside each entry. Kept apart, so that a threshold change need not redraw the list's controls."""
    return "\n".join("" if entry.flagged is None else f"{entry.flagged:,}" for entry in entries)


def left_out_line(text: str) -> Children:
    return [hint(text, title=text)] if text else []


def _entry(entry: ColumnEntry, shown: bool, locked: bool, look: Look) -> Component:
    name, suspect = entry.name, " ⚠ It seems to hold a missing-value code or a unit slip." * entry.suspect
    tick = dbc.Checkbox(
        id=Id.CHECK_COLUMN.of(name),
        value=entry.checked,
        disabled=locked,
        label=f"Check {name}",
        label_class_name="visually-hidden",
    )
    show = button(
        name,
        Id.SHOW_COLUMN.of(name),
        "column" + " suspect" * entry.suspect,
        style={"backgroundImage": f'url("{histogram_image(entry.histogram, look)}")'},
        title=name + suspect,
        aria_pressed=shown,
    )
    return html.Div([tick, show])
