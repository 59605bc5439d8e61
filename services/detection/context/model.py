"""All that `context` has learned, as plain data, and what it expects of any rows."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ...base.lazy import lazy
from ...base.values import Floats, Ints, Mask, Value, array_bytes
from ..models.stored import require
from .expectation import Expectation
from .inputs import Input, Power
from .predictor import Estimate


class ContextModel(Value):
    expectations: tuple[Expectation, ...]
    """First those of the judged columns; then of the numbers that inform them, as one of those may be to blame."""
    judged: int = Field(ge=1)
    others: tuple[Input, ...] = ()
    """The further inputs."""
    folds: int = Field(ge=1, le=10)
    silent: int | None = None
    """The target, if it is judged. It informs nothing."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.judged <= len(self.expectations), "a column is missing")
        require(self.silent is None or 0 <= self.silent < self.judged, "the target is unknown")
        for own in self.expectations:
            own.predictor.check(self.inputs, self.folds)
            require((own.reach is None) == (own.predictor.features is None), "a reach is missing")
            for reach in filter(None, (own.alone, own.reach)):
                reach.check()
        return self

    @property
    def nbytes(self) -> int:
        return array_bytes(self)

    @lazy
    def inputs(self) -> list[Input]:
        return [*(own.column for own in self.expectations), *self.others]

    @lazy
    def informing(self) -> Mask:
        """The expectations that have a say in which cell of a row is to blame."""
        return np.arange(len(self.expectations)) != self.silent

    @lazy
    def fences_alone(self) -> Floats:
        """Auto's two, for each expectation."""
        return np.array([own.fences_alone for own in self.expectations])

    def with_expectations(self, expectations: Sequence[Expectation]) -> Self:
        return type(self)(
            expectations=expectations, judged=self.judged, others=self.others, folds=self.folds, silent=self.silent
        )

    def estimates(self, values: Floats, fold: int) -> Estimate:
        """Expectations x rows, from inputs x rows."""
        scales = {own.predictor.power for own in self.expectations}
        scaled = {power: scaled_rows(self.inputs, values, power) for power in scales}
        found = [own.predictor.estimate(scaled[own.predictor.power], fold) for own in self.expectations]
        return Estimate(*map(np.array, zip(*found, strict=True)))

    def bare_scores(self, values: Floats, estimates: Estimate) -> Floats:
        return np.array([own.bare_scores(values[at], estimates.of(at)) for at, own in enumerate(self.expectations)])

    def alarms(self, values: Floats, estimates: Estimate, threshold: float) -> Mask:
        """The cells that score above `threshold`."""
        found = np.zeros(estimates.centre.shape, dtype=bool)
        for at, own in enumerate(self.expectations):
            cells = own.beyond(values[at], estimates.of(at), threshold)
            found[at, cells] = own.scores(values[at, cells], estimates.of(at).in_rows(cells)) > threshold
        return found


def scaled_rows(inputs: Sequence[Input], values: Floats, power: Power) -> Floats:
    return np.array([own.scaled(row, power) for own, row in zip(inputs, values, strict=True)])


def folds_of(values: Floats, silent: int | None, count: int) -> Ints:
    """By a hash of each row's cells, so that a row has the same fold in any table, and its copies share it."""
    return (hashes_of(values, silent) % np.uint64(count)).astype(np.intp)


def hashes_of(values: Floats, silent: int | None) -> Ints:
    found = np.zeros(values.shape[1], np.uint64)
    for at, row in enumerate(values):
        if at != silent:
            found = (found ^ np.where(np.isnan(row), np.inf, row + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
            found ^= found >> np.uint64(32)
    return found
