"""Components and figures as JSON."""

from typing import Any

import orjson


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, default=_plainer, option=orjson.OPT_SERIALIZE_NUMPY)


def _plainer(value: Any) -> Any:
    """For Dash components, and the arrays that orjson does not take as they are."""
    return value.to_plotly_json() if hasattr(value, "to_plotly_json") else value.tolist()
