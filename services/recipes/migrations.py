"""Brings stored values of an earlier format up to the current one. `upgrading` does the part that needs the file."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

_PLAIN = {"inputs": "plain"}
_FORMAT_1_PARAMS = {"mcd": {"limit": "chi-square"}, "eif": _PLAIN, "ocsvm": _PLAIN, "sgd-ocsvm": _PLAIN}
"""By method, the choices that format 1 did not state, having no other."""


def migrated_reading(reading: Mapping[str, Any], checked: Iterable[str]) -> dict[str, Any]:
    """In format 1, a stated header was one row with a name for each column, and the text 28% was always 28."""
    header = {"header_rows": 1, "row_labels": False} if reading.get("header_row") else {}
    earlier = {"percent": "printed", "numbers": list(dict.fromkeys(checked)), "sheet": reading.get("sheet")}
    return {**reading, **header, "sheet": None, "earlier": earlier}


def migrated_recipe(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Whatever is malformed is passed on, for validation to name."""
    migrated = {**fields, "format": 2, "from_format_1": True}
    with suppress(TypeError, KeyError, AttributeError):
        checked = (name for step in fields["steps"] for name in step["columns"])
        migrated["reading"] = migrated_reading(fields.get("reading", {}), checked)
        migrated["steps"] = [_migrated_step(step) for step in fields["steps"]]
    return migrated


def _migrated_step(step: Mapping[str, Any]) -> Mapping[str, Any]:
    earlier = _FORMAT_1_PARAMS.get(step.get("method", ""))
    return {**step, "params": {**earlier, **step.get("params", {})}} if earlier else step
