"""Brings stored values of an earlier format up to the current one. `upgrading` does the part that needs the file."""

from collections.abc import Iterable, Mapping
from typing import Any


def migrated_reading(reading: Mapping[str, Any], checked: Iterable[str]) -> dict[str, Any]:
    """In format 1, a stated header was one row with a name for each column, and the text 28% was always 28."""
    header = {"header_rows": 1, "row_labels": False} if reading.get("header_row") else {}
    earlier = {"percent": "printed", "numbers": list(dict.fromkeys(checked)), "sheet": reading.get("sheet")}
    return {**reading, **header, "sheet": None, "earlier": earlier}


def migrated_recipe(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Whatever is malformed is passed on, for validation to name."""
    try:
        reading = migrated_reading(fields.get("reading", {}), (n for step in fields["steps"] for n in step["columns"]))
    except (TypeError, KeyError, AttributeError):
        reading = fields.get("reading", {})
    return {**fields, "format": 2, "reading": reading, "from_format_1": True}
