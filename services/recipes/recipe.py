"""A recipe: every choice that turns a file into a result, as one validated, versioned value."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from ..base.errors import InputError, NewerFormat
from ..base.parameters import resolve
from ..base.values import Editable
from ..base.wording import listing
from ..detection.detector import Detector
from ..detection.registry import DEFAULT_METHOD, method_named
from ..detection.settings import DetectorSettings, Seed
from ..handling.handling import Handling
from ..handling.registry import DEFAULT_HANDLING, HANDLINGS, handling_named
from ..reading.options import ReadOptions
from .migrations import migrated_recipe

RECIPE_FORMAT = 2
LONGEST_NOTE = 2000
MOST_DECISIONS = 5000

Note: TypeAlias = Annotated[str, Field(max_length=LONGEST_NOTE)]


class Step(DetectorSettings):
    """`params` and `options` always hold every value, so a stored step does not change when a default does."""

    method: str = DEFAULT_METHOD
    handling: str = DEFAULT_HANDLING
    options: dict[str, Any] = Field(default_factory=dict)
    note: Note = ""
    enabled: bool = True

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        method, handling = self.detector, self.treatment
        if not self.columns:
            raise InputError("Choose at least one column to check.")
        self.__dict__["columns"] = tuple(dict.fromkeys(self.columns))
        self.__dict__["group_by"] = tuple(dict.fromkeys(self.group_by))
        self.__dict__["params"] = resolve(method.parameters, self.params, method.label)
        self.__dict__["options"] = resolve(handling.parameters, self.options, handling.label)
        method.check(self.params)
        handling.check(self.options)
        if reason := handling.unsuited_to(method, self.options):
            suited = [name for name, other in HANDLINGS.items() if not other.unsuited_to(method)]
            raise InputError(f"{reason} The handlings that suit it are {listing(suited, 12)}.")
        self.__dict__["bounds"] = {name: self._checked_bounds(name) for name in self.bounds}
        for name in set(self.group_by) & set(self.columns):
            raise InputError(f"{name} cannot be both checked and grouped by. Take it out of the columns.")
        if self.group_by and "group_by" not in method.settings:
            raise InputError(f"{method.label} cannot be fitted per group. Use a rule, such as auto, with groups.")
        if self.tail != "both" and "tail" not in method.settings:
            raise InputError(f"{method.label} has no lower or upper tail.")
        return self

    def _checked_bounds(self, column: str) -> dict[str, Any]:
        method = self.detector
        if not method.stated:
            raise InputError(f"{method.label} takes no bounds per column. Use the range method.")
        try:
            bounds = resolve(method.parameters, self.params_for(column), method.label)
            method.check(bounds)
        except InputError as error:
            raise InputError(f"{str(error).removesuffix('.')} for {column}.") from None
        return bounds

    @property
    def detector(self) -> Detector:
        return method_named(self.method)

    @property
    def treatment(self) -> Handling:
        return handling_named(self.handling)

    @property
    def effect(self) -> str:
        return self.treatment.effect

    @property
    def guides(self) -> list[str]:
        """The columns that it groups or orders the rows by."""
        named = (self.params[p.name] for p in self.detector.parameters if p.kind == "column")
        return [*self.group_by, *filter(None, named)]

    def key(self) -> str:
        """Everything that bears on the result."""
        return self.model_dump_json(exclude={"note", "enabled"})


class Split(Editable):
    kind: Literal["random", "stratified", "time", "column", "file"] = "random"
    test_size: float = 0.3
    seed: Seed = 0
    column: str | None = None
    """To stratify by, to order by, or to read the split from."""
    test_value: str | None = None
    """The value of `column` that marks a test row."""
    trim_test: bool = False
    leave_test: bool = False
    """Whether test rows keep their values, which caps, fills and bins otherwise change."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 < self.test_size < 1:
            raise InputError(f"The test share must lie between 0 and 1, such as 0.3, not {self.test_size:g}.")
        if self.kind in ("stratified", "time", "column") and self.column is None:
            raise InputError(f"A {self.kind} split needs a column to go by.")
        if self.kind == "column" and self.test_value is None:
            raise InputError(f"Say which value of {self.column} marks a test row.")
        return self


class Decision(Editable):
    """A person's word on one row, which overrides every step."""

    row: int = Field(ge=1, lt=2**31)
    verdict: Literal["keep", "outlier"]
    reason: Note = ""


class Recipe(Editable):
    format: int = RECIPE_FORMAT
    reading: ReadOptions = ReadOptions()
    split: Split | None = None
    target: str | None = None
    """The column that a model will predict. Its test values are never changed."""
    steps: tuple[Step, ...]
    decisions: tuple[Decision, ...] = ()
    decided_on: str | None = None
    """The fingerprint of the table that the decisions are about. They apply to no other."""
    from_format_1: bool = False
    """Until `upgrading` has checked it against its file."""

    @model_validator(mode="before")
    @classmethod
    def _check_format(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and fields.get("format") == 1:
            return migrated_recipe(fields)
        if isinstance(fields, dict) and fields.get("format", RECIPE_FORMAT) != RECIPE_FORMAT:
            raise NewerFormat(f"This recipe has format {fields['format']!r}, which needs a newer OutlierLab.")
        return fields

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.decisions) > MOST_DECISIONS:
            raise InputError(f"That is more than the limit of {MOST_DECISIONS:,} row decisions. Use a step instead.")
        if len({decision.row for decision in self.decisions}) < len(self.decisions):
            raise InputError("This recipe has two decisions about the same row.")
        for step in self.steps if self.split and self.target else ():
            goes_by = (*step.group_by, *(step.columns if step.detector.by_row else ()))
            if step.enabled and step.effect == "changes" and self.target in goes_by:
                raise InputError(
                    f"A step that goes by the target, {self.target}, would leak it into the other test columns. "
                    "Take it out of that step's columns or groups."
                )
        return self

    def with_step(self, index: int, step: Step) -> Self:
        return self.but(steps=(*self.steps[:index], step, *self.steps[index + 1 :]))
