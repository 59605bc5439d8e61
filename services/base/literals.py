"""Plain data as Python source."""

import math
from typing import Any


def literal(value: Any) -> str:
    """Whatever a string holds, it stays a string."""
    match value:
        case str():
            source = repr(value)
            return source if '"' in source or "'" in source[1:-1] else f'"{source[1:-1]}"'
        case float() if not math.isfinite(value):
            return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
        case float():
            return repr(float(value))
        case dict():
            return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))})"
    return repr(value)
