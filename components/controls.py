"""Labelled controls. Each carries the action it stands for, which `assets/controls.js` sends when it is used."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from ..services.base.parameters import Parameter

Action: TypeAlias = Mapping[str, Any]
Children: TypeAlias = list[Any]


def do(edit: str, **arguments: Any) -> Action:
    return {"do": edit, **arguments}


def attributes(action: Action | None = None, **others: Any) -> dict[str, Any]:
    """Keywords such as `aria_label` become the attributes that Dash can only take from a dictionary."""
    named = {name.replace("_", "-"): _attribute(value) for name, value in others.items() if value is not None}
    return named if action is None else named | {"data-action": json.dumps(action)}


def _attribute(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def button(
    label: Any, action: Action, kind: str = "btn-plain btn-sm", *, disabled: bool = False, **others: Any
) -> Component:
    return html.Button(
        label, className=f"btn {kind}", disabled=disabled, disable_n_clicks=True, **attributes(action, **others)
    )


def hint(text: Any, **others: Any) -> Component:
    return html.Div(text, className="hint", **others)


def field(control_id: str, label: str, control: Any, help: Any, action: Action, key: str | None = None) -> Component:
    """The control's value goes into the action as `value`, or with a `key`, into `values` under that key."""
    parts = [html.Label(label, htmlFor=control_id, className="form-label"), control]
    return html.Div([*parts, hint(help)] if help else parts, className="field", **attributes(action, data_key=key))


def select(
    control_id: str,
    label: str,
    choices: Mapping[str, str] | Sequence[Mapping[str, Any]],
    value: str | None,
    action: Action,
    help: Any = "",
    key: str | None = None,
) -> Component:
    options = [{"value": v, "label": text} for v, text in choices.items()] if isinstance(choices, Mapping) else choices
    # dbc shows its placeholder, and not the option, for the empty value.
    nothing = next((option["label"] for option in options if option["value"] == ""), "")
    control = dbc.Select(options, value or "", id=control_id, size="sm", placeholder=nothing)
    return field(control_id, label, control, help, action, key)


def columns_as_choices(names: Iterable[str], none: str | None = None) -> dict[str, str]:
    return ({} if none is None else {"": none}) | {name: name for name in names}


def number_box(control_id: str, value: Any, placeholder: str = "") -> Component:
    return dbc.Input(
        id=control_id,
        type="number",
        step="any",
        value="" if value is None else value,
        size="sm",
        placeholder=placeholder,
    )


def text_box(control_id: str, value: str, placeholder: str = "", **others: Any) -> Component:
    return dbc.Input(id=control_id, value=value, size="sm", placeholder=placeholder, autocomplete="off", **others)


def slider(control_id: str, label: str, value: float, span: tuple[float, float, float]) -> Component:
    """A slider beside a number box. The box takes any value; the slider only covers the usual ones."""
    start, end, step = span
    track = dbc.Input(id=f"{control_id}-slider", type="range", min=start, max=end, step=step, value=value)
    named = html.Label(f"{label} slider", htmlFor=f"{control_id}-slider", className="visually-hidden")
    return html.Div([named, track, number_box(control_id, value)], className="slider")


def parameter_field(
    control_id: str, parameter: Parameter, value: Any, action: Action, columns: Iterable[str] = ()
) -> Component:
    """The control that a declaration asks for."""
    label, key = parameter.label, parameter.name
    if parameter.kind in ("choice", "column"):
        choices = {**parameter.choices, **columns_as_choices(columns if parameter.kind == "column" else ())}
        return select(control_id, label, choices, value, action, parameter.help, key)
    if parameter.kind == "numbers":
        control = text_box(control_id, ", ".join(f"{item:.15g}" for item in value or ()))
    elif parameter.slider:
        control = slider(control_id, label, value, parameter.slider)
    else:
        control = number_box(control_id, value)
    return field(control_id, label, control, parameter.help, action, key)


def switch(label: str, on: bool, action: Action, help: str = "") -> Component:
    return button(label, {**action, "value": not on}, "switch", role="switch", aria_checked=on, title=help or None)


def segmented(label: str, choices: Iterable[tuple[str, bool, Action]]) -> Component:
    buttons = [button(text, action, "segment", aria_pressed=chosen) for text, chosen, action in choices]
    return html.Div(buttons, className="segmented", role="group", **attributes(aria_label=label))
