"""The contract of a handling: what it learns, its new values, its words, and its pandas and SQL forms."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self

from ..base.parameters import Parameter, Params
from ..base.values import Floats, Ints, Learned, Rows
from ..detection.detector import Detector
from ..detection.flags import Flags
from ..stats.distribution import Distribution
from .neighbours import Donors


class ColumnTreatment(Learned):
    """What a handling has learned for one column."""

    codes: tuple[float, ...] = ()
    """Missing-value codes, which it blanks."""

    def in_group(self, slot: int) -> Self:
        """As it is for one of `Detection.groups` alone."""
        return self

    def suits(self, groups: int) -> bool:
        """Whether a saved one is whole."""
        return True


class Targets(NamedTuple):
    """The cells of one column that get new values."""

    name: str
    rows: Rows
    old: Floats
    flags: Flags
    options: Params
    donors: Donors | None
    all_flagged: Callable[[str], Ints]
    """A column's flagged cells, with the row decisions applied."""


class When(NamedTuple):
    """A branch of an SQL CASE. The first that holds gives the new value, and NaN is NULL."""

    test: Literal["flagged", "below", "above", "among", "filled"]
    against: tuple[float, ...]
    new: float


class Handling:
    name: str
    label: str
    verb: str
    advantage: str
    cost: str
    parameters: tuple[Parameter, ...] = ()
    learned: type[ColumnTreatment] = ColumnTreatment
    effect: Literal["marks", "removes", "changes"] = "changes"
    """It marks rows in `is_outlier`, removes rows, or changes values."""
    every_value = False
    """Whether it changes all the values of a column, and not only the flagged ones."""
    keeps_inliers = False
    """Whether `new_values` can be given a whole column, as it leaves unflagged cells as they are."""
    needs_fences = False
    per_group: tuple[str, ...] = ()
    """The numbers in `learned` that `pandas` names, and that can differ from group to group."""

    def unsuited_to(self, detector: Detector, options: Params | None = None) -> str | None:
        """Why it makes no sense with `detector`, if so."""
        if self.needs_fences and not detector.has_fences:
            return f"{self.label} needs a fence per column, and {detector.label} has none."
        if self.effect == "changes" and detector.column_kinds != ("number",):
            return f"{self.label} changes only numbers, and {detector.label} checks other columns."
        return None

    def check(self, options: Params) -> None:
        """Raises InputError for options that are each valid but do not fit together."""

    def single_column(self, options: Params) -> str | None:
        """What ties these options to one column, if anything."""
        return None

    def default_options(self, detector: Detector) -> dict[str, Any]:
        """Those that depend on the detector."""
        return {}

    def completed(self, options: Params, detector: Detector, column: Distribution) -> dict[str, Any]:
        """In the page: `options`, with a start for any that are missing."""
        return {**options}

    def learn(self, flags: Flags, name: str, options: Params) -> Any:
        """From the flags of the training rows."""
        return self.learned()

    def keeps_donors(self, options: Params) -> bool:
        """Whether it needs training rows, as `Targets.donors`."""
        return False

    def new_values(self, targets: Targets, learned: Any) -> Floats:
        raise NotImplementedError

    def breaks(self, learned: Any, options: Params) -> tuple[float, ...] | None:
        """If all values between two of these and the fences get the same new value, a preview visits no rows."""
        return None

    def describe(self, options: Params, values: str, rows: str) -> str:
        """For a methods section; it completes "This ...", given how many values and rows are flagged."""
        return f"{self.verb.lower()} {values} in {rows}"

    def on_every_value(self, values: str, learned: Any = None) -> str:
        """What `every_value` does to `values`, as a sentence without its full stop."""
        return f"{self.verb} {values}"

    def advice(self, name: str, learned: Any, options: Params) -> str | None:
        return None

    def pandas(self, learned: Any, options: Params, unfenced: bool) -> str | None:
        """Source for the new column, with `{values}`, `{flagged}`, `{lower}`, `{upper}` and each of `per_group` in it.

        `unfenced` says that some fence is open. With None, a script runs the step through this package.
        """
        return None

    def sql(self, learned: Any, options: Params, lower: float, upper: float) -> list[When] | str:
        """For one group, or else why SQL cannot express it."""
        return f"it needs {self.label}, which has no SQL form"
