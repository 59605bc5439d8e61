"""Why a step flagged what it did, in words. Each different sentence is made once, however many rows share it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.values import Floats, Ints, Mask
from ..detection.verdicts import Fenced, ModelVerdict
from ..engine.stage import Stage
from ..recipes.recipe import Decision, Step
from ..tables.groups import groups_of
from .spelling import TEXT, joined

_FENCE_DIGITS = 6
_SCORE_DIGITS = 4


class Reasons(NamedTuple):
    """The i-th row's reason is `texts[codes[i]]`."""

    codes: Ints
    texts: pa.Array

    @classmethod
    def same(cls, reason: str, count: int) -> "Reasons":
        return cls(np.zeros(count, dtype=np.int32), pa.array([reason], TEXT))


def flagged_because(stage: Stage, name: str | None, rows: Ints) -> Reasons:
    """For the flagged cells of a column in `rows`; a model needs no column."""
    verdict = stage.verdict
    if isinstance(verdict, ModelVerdict):
        return _scored(verdict.scores.values[rows], verdict.detection.cutoff)
    assert name is not None
    if isinstance(verdict, Fenced):
        return _crossed(verdict, name, rows)
    infinite = np.isinf(stage.table[name].values[rows])
    return Reasons(infinite.astype(np.int32), pa.array([f"{name} holds a missing-value code", _infinite(name)], TEXT))


def decided_because(decisions: Sequence[Decision]) -> Reasons:
    said = {"keep": "Kept by hand", "outlier": "Marked as an outlier by hand"}
    texts = [f"{said[d.verdict]}: {d.reason}" if d.reason else said[d.verdict] for d in decisions]
    return Reasons(np.arange(len(texts)), pa.array(texts, TEXT))


def signed(texts: pa.Array, step: Step) -> pa.Array:
    """Ends each reason with the method and the step's note."""
    return joined(texts, f" ({step.detector.label})" + (f". Note: {step.note}" if step.note else ""))


def _scored(scores: Floats, cutoff: float) -> Reasons:
    lowest = scores.min(initial=np.inf)
    shown_cutoff = _rounded(np.array([cutoff]), _SCORE_DIGITS, lambda shown: shown < lowest)
    shown, codes = np.unique(_rounded(scores, _SCORE_DIGITS, lambda shown: shown > shown_cutoff), return_inverse=True)
    texts = joined("The row scores ", _digits(shown), f", above the cut-off of {_digits(shown_cutoff)[0]}")
    return Reasons(codes, pc.if_else(np.isinf(shown), pa.scalar("The row holds an infinite value", TEXT), texts))


def _crossed(verdict: Fenced, name: str, rows: Ints) -> Reasons:
    values, by = verdict.table[name].values[rows], verdict.step.group_by
    lower, upper = verdict.fences(name, rows)
    above = values > upper
    fences = np.where(above, upper, lower)
    fences = _rounded(fences, _FENCE_DIGITS, lambda shown: np.where(above, values > shown, values < shown))
    figures, figure = np.unique(fences, return_inverse=True)
    labels = [""]
    if by is not None:
        labels = [f" where {by} is {label}" for label in (*groups_of(verdict.table[by]).labels, "blank")]
    shape = (3, len(figures) or 1, len(labels))
    sides, groups = np.where(np.isinf(values), 2, above), 0 if by is None else verdict.codes[rows]
    cases, codes = np.unique(np.ravel_multi_index((sides, figure, groups), shape), return_inverse=True)
    side, figure, group = np.unravel_index(cases, shape)
    openings = pa.array([f"{name} is below the lower fence of ", f"{name} is above the upper fence of ", ""], TEXT)
    texts = joined(openings.take(side), _digits(figures).take(figure), pa.array(labels, TEXT).take(group))
    return Reasons(codes, pc.if_else(side == 2, pa.scalar(_infinite(name), TEXT), texts))


def _infinite(name: str) -> str:
    return f"{name} is infinite"


def _rounded(figures: Floats, digits: int, still_true: Callable[[Floats], Mask]) -> Floats:
    """To `digits` significant figures, but in full where rounding would make the sentence false."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.maximum(digits - 1 - np.floor(np.log10(np.abs(figures))), 0)
        short = np.rint(figures * scale) / scale
    return np.where(still_true(short), short, figures)


def _digits(figures: Floats) -> pa.Array:
    return pa.array(figures + 0.0).cast(TEXT)
