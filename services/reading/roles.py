"""Tells measurements from the numbers that only label a row: ids, row counters and 0/1 flags."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .arrays import to_numpy

_SAMPLE = 256
_COUNTER_ROWS = 10
_ID_WORDS = {"id", "uuid", "guid", "pid", "zip", "zipcode", "postcode", "isbn", "ean", "sku", "ssn", "fips", "idx"}
_ID_ENDINGS = {"code", "key", "ref", "phone", "telephone"}
_NUMBER_WORDS = {"no", "nr", "num", "number", "#"}
_NUMBERED_THINGS = {
    *("account", "card", "case", "customer", "employee", "invoice", "order", "part", "patient", "phone", "record"),
    *("reference", "row", "sample", "serial", "ticket", "transaction", "line", "item", "document", "policy"),
}
_ROW_WORDS = {"index", "row", "rownames", "unnamed", "order", "obs", "seq", *_NUMBER_WORDS}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#")


def is_measure(name: str, cells: pa.ChunkedArray | pa.Array) -> bool:
    """Whether a numeric column is worth checking by default. Most columns are settled on their first values."""
    start = cells[:_SAMPLE].drop_null()
    sample = to_numpy(start if len(start) else cells.drop_null()[:_SAMPLE], np.float64)
    if not len(sample):
        return False
    if not np.array_equal(sample, np.floor(sample)) or np.isinf(sample).any():
        return True
    words = [word.lower() for word in _WORD.findall(name)]
    if _names_an_id(words) or name.startswith("__index_level_"):
        return False
    if np.isin(sample, (0, 1)).all() and _is_flag(cells):
        return False
    return not _is_counter(cells, sample, named=bool(words) and set(words) <= _ROW_WORDS)


def _names_an_id(words: list[str]) -> bool:
    if not words:
        return False
    numbered = len(words) > 1 and words[-1] in _NUMBER_WORDS and words[-2] in _NUMBERED_THINGS
    joined = words[-1].removesuffix("id") in _NUMBERED_THINGS | {"user", "product", "store"} and words[-1].endswith(
        "id"
    )
    counts = not {"of", "per", "count", "lines"}.isdisjoint(words)
    return not counts and (numbered or joined or words[0] == "id" or words[-1] in _ID_WORDS | _ID_ENDINGS)


def _is_flag(cells: pa.ChunkedArray | pa.Array) -> bool:
    extremes = pc.min_max(cells)
    if extremes["min"].as_py() < 0 or extremes["max"].as_py() > 1:
        return False
    return pa.types.is_integer(cells.type) or bool(np.isin(to_numpy(cells, np.float64), (0, 1)).all())


def _is_counter(cells: pa.ChunkedArray | pa.Array, sample: np.ndarray, *, named: bool) -> bool:
    """Steps of one from top to bottom. Under a name such as "row", any rising run will do: rows get removed."""
    steps = np.diff(sample)
    if cells.null_count or not len(steps) or not (steps > 0 if named else steps == 1).all():
        return False
    if named:
        return bool(np.median(steps) == 1)
    if len(cells) < _COUNTER_ROWS or sample[0] not in (0, 1) or cells[-1].as_py() != sample[0] + len(cells) - 1:
        return False
    # The sum of the series shows a stray value in the middle, at a fraction of the cost of checking each step.
    return bool(2 * pc.sum(cells).as_py() == len(cells) * (2 * int(sample[0]) + len(cells) - 1))
