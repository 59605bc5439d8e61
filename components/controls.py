"""Labelled controls."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from ..services.base.parameters import Parameter
from .ids import ComponentId

Children: TypeAlias = list[Any]
Props: TypeAlias = dict[str, Any]


def attributes(**others: Any) -> Props:
    """Keywords such as `aria_label` become the attributes that Dash can only take from a dictionary."""
    given = {name.replace("_", "-"): value for name, value in others.items() if value is not None}
    return {name: str(value).lower() if isinstance(value, bool) else value for name, value in given.items()}


def button(
    label: Any, button_id: ComponentId, kind: str = "btn-plain btn-sm", *, disabled: bool = False, **others: Any
) -> Component:
    """With the kind `repeats`, a double click counts twice."""
    return html.Button(label, id=button_id, className=f"btn {kind}", disabled=disabled, **attributes(**others))


def hint(text: Any, **others: Any) -> Component:
    return html.Div(text, className="hint", **others)


def label_for(control_id: ComponentId, text: str, kind: str = "form-label") -> Component:
    """Dash writes an id with a key into the page as JSON."""
    plain = json.dumps(control_id, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return html.Label(text, htmlFor=control_id if isinstance(control_id, str) else plain, className=kind)


def field(label: str, control: Any, help: Any = "") -> Component:
    return html.Div([label_for(control.id, label), control, *([hint(help)] if help else [])], className="field")


def select(
    control_id: ComponentId,
    label: str,
    choices: Mapping[str, str] | Sequence[Mapping[str, Any]],
    value: str | None,
    help: Any = "",
) -> Component:
    options = [{"value": v, "label": text} for v, text in choices.items()] if isinstance(choices, Mapping) else choices
    # dbc shows its placeholder, and not the option, for the empty value.
    nothing = next((option["label"] for option in options if option["value"] == ""), "")
    return field(label, dbc.Select(options, value or "", id=control_id, size="sm", placeholder=nothing), help)


def columns_as_choices(names: Iterable[str], none: str | None = None) -> dict[str, str]:
    return ({} if none is None else {"": none}) | {name: name for name in names}


def text_box(control_id: ComponentId, value: str, placeholder: str = "", *, live: bool = False, **others: Any) -> Any:
    """It reports on Enter or on leaving it, so that half an entry never takes effect.

    A `live` one reports every key, and `assets/screen.js` keeps an older answer from overwriting it.
    """
    mode: Props = {"className": "live"} if live else {"debounce": True}
    return dbc.Input(
        id=control_id, value=value, size="sm", placeholder=placeholder, autocomplete="off", **mode, **others
    )


def as_typed(value: float | Sequence[float] | None) -> str:
    numbers = value if isinstance(value, Sequence) else [] if value is None else [value]
    return ", ".join(f"{number:.15g}" for number in numbers)


def number_box(control_id: ComponentId, value: float | None, placeholder: str = "") -> Any:
    """Of the text type, since a browser reports a mistyped number as an empty box, which often means "none"."""
    return text_box(control_id, as_typed(value), placeholder, inputmode="decimal")


def parameter_field(
    control_id: ComponentId, parameter: Parameter, value: Any, columns: Iterable[str] = ()
) -> Component:
    """The control that a declaration asks for."""
    if parameter.kind in ("choice", "column"):
        choices = {**parameter.choices, **columns_as_choices(columns if parameter.kind == "column" else ())}
        return select(control_id, parameter.label, choices, value, parameter.help)
    box = text_box(control_id, as_typed(value)) if parameter.kind == "numbers" else number_box(control_id, value)
    return field(parameter.label, box, parameter.help)


def switch(control_id: ComponentId, label: str, on: bool, help: str = "") -> Component:
    return html.Div(dbc.Switch(id=control_id, label=label, value=on), className="switch", title=help or None)


def segmented(label: str, choices: Iterable[tuple[ComponentId, str, bool]]) -> Component:
    buttons = [button(text, button_id, "segment", aria_pressed=chosen) for button_id, text, chosen in choices]
    return html.Div(buttons, className="segmented", role="group", **attributes(aria_label=label))
