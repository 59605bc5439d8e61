"""What a rule is: fences from a column's sorted values, for all of its groups at once."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from ...base.parameters import Parameter, Params
from ...base.values import Floats, Value
from ...base.wording import counted, number
from ...stats.sorted_values import SortedValues
from ..method import Method

End: TypeAlias = Literal["lower", "upper"]


class Advice(Value):
    """A line on what a rule made of a column."""

    text: str
    better: str | None = None
    """A method to offer in its place."""


class Fences(NamedTuple):
    """An entry per group. An open fence is infinite."""

    lower: Floats
    upper: Floats

    @classmethod
    def where(cls, spread: np.ndarray, lower: Floats, upper: Floats) -> "Fences":
        """Open where there is no spread to judge by, so that nothing is flagged there."""
        usable = spread & (lower <= upper)
        return cls(np.where(usable, lower, -np.inf), np.where(usable, upper, np.inf))

    @classmethod
    def computed(cls, spread: np.ndarray, lower: Floats, upper: Floats) -> "Fences":
        """As `where`, and with rounding noise undone: a fence of 79.79999999999998 must not flag 79.8."""
        with np.errstate(all="ignore"):
            size = np.maximum(np.abs(lower), np.abs(upper))
            noise = np.minimum(8 * np.spacing(size), 1e-9 * (upper - lower))
            scale = 10.0 ** (11 - np.floor(np.log10(size)))
            low, high = np.rint(lower * scale) / scale, np.rint(upper * scale) / scale
            lower = np.where((low < lower) & (lower - low <= noise), low, lower)
            upper = np.where((high > upper) & (high - upper <= noise), high, upper)
        return cls.where(spread, lower, upper)


def multiplier(default: float, help: str, most: float, presets: dict[str, float] | None = None) -> Parameter:
    """The usual threshold: how many units of spread a value may lie out. `most` ends the slider, not the setting."""
    return Parameter(
        "threshold",
        "Threshold",
        help,
        default,
        minimum=0.01,
        maximum=1e6,
        slider=(0.5, most, 0.1),
        presets=presets or {},
    )


class Rule(Method, ABC):
    moves: ClassVar[dict[End, str]] = {"lower": "threshold", "upper": "threshold"}
    """The parameter that dragging each fence changes."""
    stated: ClassVar[bool] = False
    """Whether the user states the fences, per column, instead of the rule learning them."""

    @property
    def thresholds(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.name in self.moves.values()]

    @abstractmethod
    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        """Runs on every threshold change, so anything slow belongs in `ordered.remember`."""

    @abstractmethod
    def describe(self, params: Params) -> str:
        """The rule for a methods section; it completes "Values were flagged if they lay ..."."""

    def advice(self, name: str, ordered: SortedValues, params: Params, fences: Fences) -> Advice | None:
        """What the user should know about the verdict on an ungrouped column."""
        values = ordered.values
        if not len(values):
            return Advice(text=f"{name} has no finite values to learn from.")
        if values[0] == values[-1]:
            return Advice(text=f"{name} is a constant column (always {number(values[0])}), so nothing stands out.")
        if np.isinf(fences.lower[0]) and np.isinf(fences.upper[0]):
            usual = ordered.quantile(0.5)[0]
            same = int(ordered.between(usual, usual).counts[0])
            cause = f"{same:,} of the {counted(len(values), 'value')} in {name} are {number(usual)}"
            return Advice(text=f"{cause}, so {self.label} finds no spread and flags nothing.", better="auto")
        return None

    def setting_for(self, ordered: SortedValues, params: Params, end: End, position: float) -> float:
        """The value of `moves[end]` that puts that fence nearest to `position`, found by bisection."""
        parameter = next(p for p in self.parameters if p.name == self.moves[end])

        def fence(setting: float) -> float:
            return float(getattr(self.fences(ordered, {**params, parameter.name: setting}), end)[0])

        low, high = parameter.minimum, parameter.maximum
        rising = fence(low) <= fence(high)
        for _ in range(48):
            middle = (low + high) / 2
            low, high = (middle, high) if (fence(middle) < position) == rising else (low, middle)
        room = min(high - parameter.minimum, parameter.maximum - high, high)
        digits = 2 - int(np.floor(np.log10(max(room, 1e-6))))
        return min(max(round(high, digits), parameter.minimum), parameter.maximum)
