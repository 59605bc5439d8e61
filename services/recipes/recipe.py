"""A recipe: every choice that turns a file into a result, as one validated, versioned value."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from ..base.errors import InputError
from ..base.parameters import Params, resolve
from ..base.values import Editable
from ..detection.method import Method
from ..detection.models.model import Model
from ..detection.registry import DEFAULT_METHOD, method_named, parameters_of
from ..detection.rules.rule import Rule
from ..handling.catalogue import Handling, check_handling, handling_named
from ..reading.options import ReadOptions
from .migrations import migrated_recipe

RECIPE_FORMAT = 2
LONGEST_NOTE = 2000
MOST_DECISIONS = 5000

Tail: TypeAlias = Literal["both", "lower", "upper"]
Seed: TypeAlias = Annotated[int, Field(ge=0, lt=2**32)]
Note: TypeAlias = Annotated[str, Field(max_length=LONGEST_NOTE)]


class Step(Editable):
    """`params` and `options` always hold every value, so a stored step does not change when a default does."""

    columns: tuple[str, ...]
    method: str = DEFAULT_METHOD
    params: dict[str, Any] = Field(default_factory=dict)
    bounds: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Parameters for single columns, for a rule whose fences the user states."""
    tail: Tail = "both"
    group_by: str | None = None
    scale: bool = True
    seed: Seed = 0
    handling: str = "flag"
    options: dict[str, Any] = Field(default_factory=dict)
    note: Note = ""
    enabled: bool = True

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        method, handling = self.detector, self.treatment
        if not self.columns:
            raise InputError("Choose at least one column to check.")
        self.__dict__["columns"] = tuple(dict.fromkeys(self.columns))
        self.__dict__["params"] = resolve(parameters_of(method), self.params, method.label)
        self.__dict__["options"] = resolve(handling.parameters, self.options, handling.label)
        method.check(self.params)
        check_handling(handling, self.options, method)
        self.__dict__["bounds"] = {name: self._checked_bounds(name) for name in self.bounds}
        if self.group_by in self.columns:
            raise InputError(f"{self.group_by} cannot be both checked and grouped by. Take it out of the columns.")
        if isinstance(method, Model):
            self._check_model(method)
        return self

    def _checked_bounds(self, column: str) -> dict[str, Any]:
        method = self.detector
        if not (isinstance(method, Rule) and method.stated):
            raise InputError(f"{method.label} takes no bounds per column. Use the range method.")
        try:
            bounds = resolve(method.parameters, self.params_for(column), method.label)
            method.check(bounds)
        except InputError as error:
            raise InputError(f"{str(error).removesuffix('.')} for {column}.") from None
        return bounds

    def _check_model(self, model: Model) -> None:
        if self.params["threshold"] is not None and self.params["share"] is not None:
            raise InputError("Give a score cut-off (threshold) or a share of rows, not both.")
        if self.group_by is not None:
            raise InputError(f"{model.label} cannot be fitted per group. Use a rule, such as auto, with groups.")
        if self.tail != "both":
            raise InputError(f"{model.label} scores whole rows, so it has no lower or upper tail.")

    @property
    def detector(self) -> Method:
        return method_named(self.method)

    @property
    def treatment(self) -> Handling:
        return handling_named(self.handling)

    @property
    def is_model(self) -> bool:
        return isinstance(self.detector, Model)

    def params_for(self, column: str) -> Params:
        return {**self.params, **self.bounds.get(column, {})}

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
            raise InputError(f"This recipe has format {fields['format']!r}, which needs a newer OutlierLab.")
        return fields

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.decisions) > MOST_DECISIONS:
            raise InputError(f"That is more than the limit of {MOST_DECISIONS:,} row decisions. Use a step instead.")
        if len({decision.row for decision in self.decisions}) < len(self.decisions):
            raise InputError("This recipe has two decisions about the same row.")
        for step in self.steps if self.split and self.target else ():
            blames = step.is_model and step.treatment.changes_values and self.target in step.columns
            if step.enabled and (blames or (step.group_by == self.target and step.treatment.changes_values)):
                raise InputError(
                    f"A step that goes by the target, {self.target}, would leak it into the other test columns. "
                    "Take it out of that step's columns or groups."
                )
        return self

    def with_step(self, index: int, step: Step) -> Self:
        return self.but(steps=(*self.steps[:index], step, *self.steps[index + 1 :]))
