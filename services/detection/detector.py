"""The contract of a kind of detector: its fit, its flags, what it can do, and its controls."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Literal

from ..base.parameters import Parameter, Params
from ..base.runner import Runner
from ..tables.table import Table
from .flags import Detection, Flags
from .method import Method
from .settings import DetectorSettings


class Detector(Method, ABC):
    detection: type[Detection] = Detection
    """What `fit` learns, and what a saved recipe is read back into."""
    column_kinds: tuple[str, ...] = ("number",)
    settings: tuple[str, ...] = ("tail", "group_by")
    """Those of a step that it heeds; the others are `scale` and `seed`."""
    by_row = False
    """Whether it flags whole rows, and not cells."""
    has_fences = False
    """Whether each cell has a range that it can be moved into."""
    has_expected = False
    """Whether each cell has a value that it should have, as `Flags.expected`."""
    names_slips = False
    """Whether it can tell what a cell was before a slip, as `Flags.corrected`."""
    columns_interact = False
    """Whether a column's flags depend on which others are checked with it."""
    usual_fill = "median"
    """What the page imputes with at first."""
    along_time = False
    """Whether a row is judged by its neighbours on `Flags.timeline`."""
    slow = False
    """Whether its fit goes through the runner, and can be cancelled."""
    stated = False
    """Whether the user states its parameters for each column."""
    expects_codes = False
    """Whether it sets likely missing-value codes aside before it learns."""
    compared = False
    """Whether Compare sets it beside the others, which takes two fences for a column, found quickly."""
    view: Literal["distribution", "scores", "time", "expected"] = "distribution"
    no_plain_form: str | None = "it is more than a few comparisons on each row"
    """None if `Flags.learned_fences` and `Flags.exact_values` say it all, for pandas and SQL to repeat."""

    def learn(self, step: DetectorSettings, training: Table) -> Detection:
        return Detection(groups=training.groups(step.group_by).labels if step.group_by else ())

    @abstractmethod
    def flags(self, step: DetectorSettings, detection: Any, table: Table, runner: Runner) -> Flags:
        """What it flags in any table, having learned `detection`."""

    def fit(self, step: DetectorSettings, training: Table, runner: Runner, target: str | None) -> Flags:
        """The flags of the training rows, which hold what was learned. Slow work goes through `runner`.

        `target` is the column that a model will predict, which must not inform a change to any other.
        """
        return self.flags(step, self.learn(step, training), training, runner)

    def describe(self, params: Params) -> str:
        """For a methods section; it completes "Values were flagged if they lay ..."."""
        return f"among those that {self.label} finds"

    def default_columns(self, table: Table) -> list[str]:
        return table.measures if "number" in self.column_kinds else table.names(*self.column_kinds)

    def default_params(self, table: Table, given: Params) -> dict[str, Any]:
        """Those that depend on the table."""
        return {}

    def default_groups(self, table: Table, params: Params, spoken_for: Iterable[str]) -> tuple[str, ...]:
        """The columns to group by when the user has chosen none, other than those `spoken_for`."""
        return ()

    @property
    def thresholds(self) -> list[Parameter]:
        """The parameters that decide how much is flagged. The page shows them up front and folds the rest away."""
        return [parameter for parameter in self.parameters if parameter.name == "threshold"]

    def controls(self, step: DetectorSettings, column: str, flags: Callable[[], Flags] | None) -> dict[Parameter, Any]:
        """The thresholds to show now, with their values. A step that is switched off has no `flags`."""
        return {parameter: step.params_for(column)[parameter.name] for parameter in self.thresholds}

    def presets(self, params: Params) -> dict[str, bool]:
        """The label of each, and whether it is in use."""
        return {label: params[p.name] == value for p in self.thresholds for label, value in p.presets.items()}

    def preset(self, label: str, flags: Callable[[], Flags]) -> dict[str, Any]:
        return {p.name: p.presets[label] for p in self.thresholds if label in p.presets}

    def edited(self, step: DetectorSettings, values: Params, column: str, table: Table) -> dict[str, Any]:
        """The changes to a step when the user gives some parameters, with `column` in view."""
        return {"params": {**step.params, **values}}
