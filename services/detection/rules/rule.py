"""What a rule is: fences from a column's sorted values, for all of its groups at once."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...base.parallel import each
from ...base.parameters import Parameter, Params
from ...base.runner import Runner
from ...base.values import Floats
from ...base.wording import counted
from ...stats.precision import tidied
from ...stats.sorted_values import SortedValues
from ...tables.groups import SMALLEST_GROUP
from ...tables.notation import notation_for
from ...tables.table import Table
from ..detector import Detector
from ..explanations import Advice
from ..flags import ColumnFences, Detection, End, Flags
from ..settings import DetectorSettings
from .rule_flags import RuleDetection, RuleFlags


class Fences(NamedTuple):
    """An entry per group. An open fence is infinite."""

    lower: Floats
    upper: Floats

    @classmethod
    def everywhere(cls, ordered: SortedValues, lower: float = -np.inf, upper: float = np.inf) -> "Fences":
        return cls(np.full(len(ordered.starts), lower, float), np.full(len(ordered.starts), upper, float))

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

    def without_noise(self, ordered: SortedValues) -> "Fences":
        """A cap then writes 12.15 and not 12.149999999999999. No value changes sides."""
        tidy = Fences(tidied(self.lower), tidied(self.upper))
        if all(map(np.array_equal, self, tidy)):
            return self
        before, after = ordered.between(*self), ordered.between(*tidy)
        return Fences(
            np.where(before.starts == after.starts, tidy.lower, self.lower),
            np.where(before.stops == after.stops, tidy.upper, self.upper),
        )


def presets(more: float, usual: float, fewer: float) -> dict[str, float]:
    """Named for how many values they flag, in the same words for every rule."""
    return {"Find more": more, "Usual": usual, "Fewer": fewer}


def unflagged(values: str, furthest: str) -> str:
    """The line on departures from a resting value that a rule spares."""
    return f"Not flagged: {values}, reaching {furthest}. To flag such values, use a range."


def multiplier(default: float, help: str, most: float, more: float, fewer: float) -> Parameter:
    """The usual threshold: how many units of spread a value may lie out. `most` ends the slider, not the setting."""
    return Parameter(
        "threshold",
        "Threshold",
        help,
        default,
        minimum=0.01,
        maximum=1e6,
        slider=(0.5, most, 0.1),
        presets=presets(more, default, fewer),
    )


class Rule(Detector):
    detection = RuleDetection
    has_fences = compared = True
    no_plain_form = None
    moves: ClassVar[dict[End, str]] = {"lower": "threshold", "upper": "threshold"}
    """The parameter that dragging each fence changes."""

    @property
    def thresholds(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.name in self.moves.values()]

    def ignored(self, step: DetectorSettings) -> set[str]:
        """The parameters that only move a fence which the step's tail leaves open."""
        return set() if step.tail == "both" else set(self.moves.values()) - {self.moves[step.tail]}

    def controls(self, step: DetectorSettings, column: str, flags: Callable[[], Flags] | None) -> dict[Parameter, Any]:
        return {
            p: value for p, value in super().controls(step, column, flags).items() if p.name not in self.ignored(step)
        }

    @abstractmethod
    def fences(self, ordered: SortedValues, params: Params) -> Fences:
        """Runs on every threshold change, so anything slow belongs in `ordered.remember`."""

    def learn(self, step: DetectorSettings, training: Table) -> Detection:
        def column_fences(name: str) -> ColumnFences:
            (lower,), (upper,) = self._step_fences(step, name, training[name].ordered)
            if not step.group_by:
                return ColumnFences(lower=lower, upper=upper)
            grouped = training.groups(step.group_by).sorted(training[name])
            large = grouped.counts >= SMALLEST_GROUP
            own = self._step_fences(step, name, grouped.remember("large groups", lambda: grouped.only(large)))
            return ColumnFences(
                lower=lower,
                upper=upper,
                group_lower=tuple(np.where(large, own.lower, lower)[:-1].tolist()),
                group_upper=tuple(np.where(large, own.upper, upper)[:-1].tolist()),
                small_groups=tuple(np.flatnonzero(~large[:-1]).tolist()),
            )

        groups = super().learn(step, training).groups
        fences = each(column_fences, step.columns, worthwhile=training.size > 50_000)
        return RuleDetection(groups=groups, fences=dict(zip(step.columns, fences, strict=True)))

    def _step_fences(self, step: DetectorSettings, name: str, ordered: SortedValues) -> Fences:
        lower, upper = self.fences(ordered, step.params_for(name)).without_noise(ordered)
        return Fences(np.where(step.tail == "upper", -np.inf, lower), np.where(step.tail == "lower", np.inf, upper))

    def flags(self, step: DetectorSettings, detection: Detection, table: Table, runner: Runner) -> Flags:
        return RuleFlags(step, detection, table, self)

    def advice(self, name: str, ordered: SortedValues, params: Params, fences: Fences) -> Advice | None:
        """What the user should know about the flags in an ungrouped column."""
        values = ordered.values
        if not len(values):
            return Advice(text=f"{name} has no finite values to learn from.")
        write = notation_for(name, values)
        if values[0] == values[-1]:
            return Advice(text=f"{name} is a constant column (always {write.exact(values[0])}), so nothing stands out.")
        if np.isinf(fences.lower[0]) and np.isinf(fences.upper[0]):
            usual = ordered.quantile(0.5)[0]
            same = int(ordered.between(usual, usual).counts[0])
            cause = f"{same:,} of the {counted(len(values), 'value')} in {name} are {write.exact(usual)}"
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
