"""Names the cells of a row that an expected value rests on, so that a reader can check it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...base.texts import TEXT, joined, text
from ...base.values import Floats, Ints
from ...tables.calendar import MONTHS, WEEKDAYS
from ...tables.table import Table
from ..explanations import written
from .blame import INNOCENT
from .inputs import Input
from .judging import Judged
from .model import ContextModel, scaled_rows
from .predictor import NORMAL_SCORES, ranked

_MOST = 3
_LEAST_SHARE = {False: 0.25, True: 0.1}
"""Of the weightiest input, for another to be named. An equality can be checked only with its small parts too."""
_LONGEST = 40


def leading_inputs(model: ContextModel, column: int) -> list[str]:
    """The columns that inform one most, over all rows."""
    predictor = model.expectations[column].predictor
    if predictor.features is None:
        return []
    weights, inputs = predictor.weights, predictor.features.inputs
    order = np.argsort(-weights, kind="stable")[: np.sum(weights >= _LEAST_SHARE[predictor.equality] * weights.max())]
    return list(dict.fromkeys(model.inputs[inputs[at]].column for at in order))[:_MOST]


def grounds(model: ContextModel, judged: Judged, table: Table, column: int, rows: Ints) -> pa.Array | str:
    """As in ", given size 5,642 and quality 10". A cell that is blank, or itself taken for wrong, is not cited."""
    predictor = model.expectations[column].predictor
    if (features := predictor.features) is None:
        return ""
    inputs = [model.inputs[at] for at in features.inputs]
    values = np.array([own.known(own.read(table)[rows]) for own in inputs])
    scaled = ranked(scaled_rows(inputs, values, predictor.power), features.sizes, features.ranks)
    outward = np.abs(
        [np.interp(own, seen, NORMAL_SCORES) for own, seen in zip(scaled, features.quantiles, strict=True)]
    )
    sound = np.array([judged.partner(at, rows) == INNOCENT for at in features.inputs]) & ~np.isnan(values)
    # Where the weightiest input is lacking, the prediction rests on whatever goes with it.
    indirect = np.abs(np.linalg.pinv(features.precision) @ features.slopes)
    weights = np.where(sound[predictor.weights.argmax()], predictor.weights[:, None], indirect[:, None])
    weights = np.where(sound, weights * (1 + outward / 2), 0)
    for at, own in enumerate(inputs):  # of the parts of one date, the weightiest speaks for all
        alike = [other.column == own.column for other in inputs]
        weights[at] *= weights[at] >= weights[alike].max(axis=0)
    order = np.argsort(-weights, axis=0, kind="stable")[:_MOST]
    top = np.take_along_axis(weights, order, axis=0)
    cited = (top > 0) & (top >= _LEAST_SHARE[predictor.equality] * top[0])
    words = [pa.nulls(len(rows), TEXT)] * _MOST
    for place in range(len(order)):
        for at in np.unique(order[place, cited[place]]):
            chosen = cited[place] & (order[place] == at)
            words[place] = pc.replace_with_mask(
                words[place], chosen, _cited(inputs[at], table, rows[chosen], values[at, chosen])
            )
    first, second, third = words
    listed = pc.coalesce(joined(first, ", ", second, " and ", third), joined(first, " and ", second), first)
    return pc.coalesce(joined(", given ", listed), text(""))


def _cited(own: Input, table: Table, rows: Ints, values: Floats) -> pa.Array:
    def word(value: float) -> str:
        match own.part:
            case "category":
                level = own.levels[int(value)]
                return f"“{level}”" if len(level) <= _LONGEST else f"“{level[: _LONGEST - 1]}…”"
            case "month":
                return f"in {MONTHS[int(value)]}"
            case "weekday":
                return f"on a {WEEKDAYS[int(value)]}"
            case "hour":
                return f"in the hour from {value:02.0f}:00"
            case "time":
                return str(np.datetime64(int(value), "ms").astype("M8[D]"))
        return table[own.column].notation(value, 6)

    return joined(f"{own.column} ", written(values, word))
