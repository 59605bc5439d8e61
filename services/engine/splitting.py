"""Divides a table into training and test rows."""

import math
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..base.errors import InputError
from ..base.values import Floats, Mask
from ..base.wording import listing
from ..recipes.recipe import Split
from ..tables.column import Cells, Column
from ..tables.groups import groups_of
from ..tables.table import Table


def split_table(table: Table, split: Split) -> tuple[Table, Table]:
    """Both parts keep the rows in their original order."""
    cache = table.cache.within("split", split.model_dump_json(exclude={"trim_test", "leave_test"}))

    rows = table
    if split.kind in ("random", "stratified"):
        draw_order = Column(
            "turn", "number", cache.within("turns"), lambda: Cells.of_floats(_drawn(table, split), pa.float64())
        )
        rows = replace(table, draw_order=draw_order)

    def is_test() -> Mask:
        return cache.keep("is test", lambda: _test_rows(rows, split))

    train = rows.take(cache.within("train"), lambda: np.flatnonzero(~is_test()))
    test = rows.take(cache.within("test"), lambda: np.flatnonzero(is_test()))
    if not train.size or not test.size:
        raise InputError(f"This split leaves no {'test' if train.size else 'training'} rows. Choose another.")
    return train, test


def _test_rows(table: Table, split: Split) -> Mask:
    match split.kind:
        case "file":
            if table.second_file_from is None:
                raise InputError("This split needs a second file with the test rows.")
            return table.rows >= table.second_file_from
        case "column":
            return _labelled(table, split.column or "", split.test_value or "")
        case "time":
            return _latest(table, split.column or "", split.test_size)
    assert table.draw_order is not None
    return np.isnan(table.draw_order.values)


def _labelled(table: Table, name: str, value: str) -> Mask:
    groups = groups_of(table[name])
    if value not in groups.labels:
        raise InputError(f"No row has {value!r} in {name}. It holds {listing(groups.names, 6)}.")
    return groups.codes == groups.labels.index(value)


def _latest(table: Table, name: str, share: float) -> Mask:
    """Rows of the same time stay together, and rows without a time are training rows."""
    times = table.of_kind(name, "date", "number").ordered.values
    return table[name].values >= (times[-math.ceil(share * len(times))] if len(times) else np.nan)


def _drawn(table: Table, split: Split) -> Floats:
    """Each training row's place in scikit-learn's `X_train`, and NaN for a test row."""
    from sklearn.model_selection import train_test_split

    strata = groups_of(table[split.column or ""]).codes if split.kind == "stratified" else None
    try:
        train, _ = train_test_split(table.rows, test_size=split.test_size, random_state=split.seed, stratify=strata)
    except ValueError:
        rare = f"each value of {split.column} needs rows on both sides" if strata is not None else "there are too few"
        raise InputError(f"{table.size:,} rows cannot be split this way: {rare}.") from None
    draw_order = np.full(table.size, np.nan)
    draw_order[train] = np.arange(len(train))
    return draw_order
