"""Arrays of text."""

import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()


def text(value: str | None) -> pa.Scalar:
    return pa.scalar(value, TEXT)


def joined(*parts: pa.Array | str) -> pa.Array:
    """Row by row. A row with a null part is null."""
    return pc.binary_join_element_wise(*(text(p) if isinstance(p, str) else p for p in parts), text(""))
