"""The top of the sidebar: the steps, and the list of columns."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ..services.summaries.focus import Focus
from ..services.summaries.overview import ColumnEntry
from ..services.summaries.sentences import step_title
from .controls import Children, attributes, button, do, field, hint, switch, text_box
from .figures.look import Look
from .figures.thumbnails import histogram_image

_SEARCH_FROM = 13


def step_bar(focus: Focus, frozen: bool) -> Children:
    steps, chosen = focus.outcome.recipe.steps, focus.stage.index
    whole = focus.view.whole and len(steps) > 1
    chips = [
        button(
            str(index + 1),
            do("show_step", index=index),
            "segment" + " off" * (not step.enabled),
            aria_pressed=index == chosen and not whole,
            aria_label=f"Step {index + 1}: {step_title(step)}{'' if step.enabled else ' (switched off)'}",
            title=step_title(step),
        )
        for index, step in enumerate(steps)
    ]
    if len(steps) > 1:
        all_steps = do("show_step", index=len(steps))
        chips.append(button("All", all_steps, "segment", aria_pressed=whole, aria_label="All steps together"))
    add = button(
        "+ Add step", do("add_step"), "btn-quiet", disabled=frozen, title="Works on what the steps before it leave"
    )
    bar = html.Div([html.H2("Steps"), html.Div(chips, className="segmented"), add], className="bar heading")
    if len(steps) == 1 or frozen:
        return [bar]
    tools = [
        switch(f"Step {chosen + 1} on", focus.step.enabled, do("enable_step")),
        button(
            "←",
            do("move_step", by=-1),
            "btn-quiet",
            disabled=chosen == 0,
            aria_label="Move step earlier",
            title="Move earlier",
        ),
        button(
            "→",
            do("move_step", by=1),
            "btn-quiet",
            disabled=chosen == len(steps) - 1,
            aria_label="Move step later",
            title="Move later",
        ),
        button("Remove", do("remove_step"), "btn-quiet", aria_label="Remove step"),
    ]
    return [bar, html.Div(tools, className="bar heading")]


def column_tools(count: int, search: str, frozen: bool) -> Children:
    choices = [
        button("All", do("check_columns", which="all"), "btn-quiet", disabled=frozen, aria_label="Check all columns"),
        button(
            "Only this",
            do("check_columns", which="shown"),
            "btn-quiet",
            disabled=frozen,
            aria_label="Check only the column in view",
        ),
    ]
    parts = [html.Div([html.H2("Columns"), *choices], className="bar heading")]
    if count >= _SEARCH_FROM:
        box = text_box("column-search", search, f"Find among {count:,} columns")
        parts.append(
            html.Div(
                field("column-search", "Find a column", box, "", do("view", name="search")), className="unlabelled"
            )
        )
    return parts


def column_list(entries: Sequence[ColumnEntry], more: int, shown: str, frozen: bool, look: Look) -> Children:
    rest = [hint(f"Search to find the other {more:,}.")] if more else []
    return [*(_entry(entry, entry.name == shown, frozen, look) for entry in entries), *rest] or [
        hint("No column matches.")
    ]


def left_out_line(text: str) -> Children:
    return [hint(text, title=text)] if text else []


def _entry(entry: ColumnEntry, shown: bool, frozen: bool, look: Look) -> Component:
    name = entry.name
    check = do("check_column", name=name, value=not entry.checked)
    tick = button(
        "", check, "tick", disabled=frozen, role="checkbox", aria_checked=entry.checked, aria_label=f"Check {name}"
    )
    suspect = " ⚠ It seems to hold a missing-value code or a unit slip." if entry.suspect else ""
    show = html.Button(
        name,
        className="btn column" + " suspect" * entry.suspect,
        style={"backgroundImage": f'url("{histogram_image(entry.histogram, look)}")'},
        title=name + suspect,
        disable_n_clicks=True,
        **attributes(do("show_column", value=name), aria_pressed=shown),
    )
    return html.Div([tick, show], **attributes(data_flagged=None if entry.flagged is None else f"{entry.flagged:,}"))
