"""Finds an edit by the name that the page sends, and checks its arguments against its annotations."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pydantic import create_model

from ...base.errors import InputError
from ...base.values import Value, checked
from ...recipes.analysis import Analysis
from ..workspace import OpenAnalysis
from . import data, steps, views

Edit = Callable[..., Analysis]

EDITS: dict[str, Edit] = {edit.__name__: edit for module in (steps, data, views) for edit in module.EDITS}


def edited(opened: OpenAnalysis, name: str, arguments: Mapping[str, Any]) -> Analysis:
    if name not in EDITS:
        raise InputError("This page is out of date. Reload it.")
    if opened.frozen is not None and EDITS[name] in (*steps.EDITS, *data.LEARNING_EDITS):
        raise InputError("This recipe is frozen as it was learned. Choose “Refit on this file” to change it.")
    return call_checked(EDITS[name], opened, arguments)


def call_checked(function: Callable[..., Any], first: object, arguments: Mapping[str, Any]) -> Any:
    return function(first, **dict(checked(_arguments_of(function), arguments)))


@cache
def _arguments_of(function: Callable[..., Any]) -> type[Value]:
    _, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
    return create_model(function.__name__, __base__=Value, **fields)
