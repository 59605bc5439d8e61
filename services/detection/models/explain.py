"""Why a row scores as it does, found by giving its cells ordinary values and scoring it again."""

from collections.abc import Mapping

import numpy as np

from ...values import Floats, Mask
from .fitting import FittedModel


def contributions(fitted: FittedModel, columns: Mapping[str, Floats]) -> Floats:
    """Rows x columns: each column's share of what drives the row's score."""
    scores = np.nan_to_num(fitted.score(columns), posinf=1e300, neginf=0)
    drops = np.column_stack(
        [
            scores - fitted.score({**columns, name: np.full(len(scores), typical.median)})
            for name, typical in zip(fitted.columns, fitted.typical, strict=True)
        ]
    ).clip(0, 1e300)
    return drops / np.maximum(drops.sum(axis=1, keepdims=True), 1e-300)


def responsible_cells(fitted: FittedModel, columns: Mapping[str, Floats], cutoff: float) -> Mask:
    """Rows x columns: the few cells of each flagged row to blank or impute."""
    values = np.column_stack(fitted.select(columns))
    shares = np.where(np.isnan(values), -1, contributions(fitted, columns))
    return np.isinf(values) | (np.arange(values.shape[1]) == shares.argmax(axis=1)[:, None])
