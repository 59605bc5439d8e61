"""Puts pydantic's complaints in plain words."""

import re
import reprlib
from typing import Any

from pydantic import ValidationError

from .errors import InputError
from .wording import exact

_WITHOUT_VALUE = {
    "missing": "is missing",
    "extra_forbidden": "is not a setting that OutlierLab knows",
    "json_invalid": "is damaged or cut short",
    "too_long": "can hold at most {max_length} items, not {actual_length}",
    "too_short": "needs at least {min_length} items, not {actual_length}",
}
_WANTED = {
    "greater_than": "above {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "below {lt}",
    "less_than_equal": "at most {le}",
    "string_too_long": "at most {max_length} characters long",
    "string_too_short": "at least {min_length} characters long",
    **dict.fromkeys(("literal_error", "enum"), "{expected}"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    **dict.fromkeys(("list_type", "tuple_type", "set_type"), "a list"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "a set of named settings"),
    "string_type": "text",
}
_SHORT = reprlib.Repr()
_SHORT.maxlevel, _SHORT.maxstring = 1, 60


def plain_error(error: ValidationError) -> InputError:
    """The first complaint of a failed validation, as a sentence with the setting and the value received."""
    first = error.errors()[0]
    kind, context, received = first["type"], first.get("ctx", {}), _received(first["input"])
    if isinstance(cause := context.get("error"), InputError):
        return cause
    facts = {name: exact(fact) if isinstance(fact, int | float) else fact for name, fact in context.items()}
    if kind in _WITHOUT_VALUE:
        complaint = _WITHOUT_VALUE[kind].format(**facts)
    elif kind in _WANTED:
        complaint = f"must be {_WANTED[kind].format(**facts)}, not {received}"
    elif kind == "value_error":
        complaint = f"cannot be used: {str(cause).removesuffix('.')}"
    else:
        complaint = f"cannot be {received}"
    setting = _setting(first["loc"], error.title)
    return InputError(f"{setting[:1].upper()}{setting[1:]} {complaint}.")


def _received(value: Any) -> str:
    return "empty" if value is None or (isinstance(value, str) and not value) else _SHORT.repr(value)


def _setting(place: tuple[int | str, ...], model: str) -> str:
    """Such as "tail in step 2". The place also names the branches of a union, which mean nothing to a user."""
    name, item = _words(model), ""
    for part in place:
        if isinstance(part, int):
            name = item = f"{name[:-1]} {part + 1}" if name.endswith("s") else f"item {part + 1} of {name}"
        elif not re.fullmatch(r"int|float|str|bool|constrained-\w+|[\w-]*\[.*\]", part):
            name = _words(part)
    return f"{name} in {item}" if item not in name else name


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s]+", " ", name[:60]).strip().lower()
