"""What a recipe learned from training rows. It is plain data: reading one back runs nothing."""

import math
from functools import cached_property
from typing import Self

from pydantic import Field, ValidationError, model_validator

from ..base.cache import digest
from ..base.errors import InputError
from ..base.values import Editable, Value, array_bytes, plain_error
from ..detection.models.fitting import FittedModel
from ..detection.rules.rule import Rule
from ..handling.neighbours import Donors
from .recipe import RECIPE_FORMAT, Recipe, Step


class ColumnFences(Value):
    """An open fence is infinite. The group fences follow `Detection.groups`."""

    lower: float = -math.inf
    upper: float = math.inf
    group_lower: tuple[float, ...] = ()
    group_upper: tuple[float, ...] = ()
    small_groups: tuple[int, ...] = ()
    """Those that had too few values, and were given the overall fences."""


class Detection(Value):
    """What a step flags by: fences for a rule, a model and its cut-off for a model."""

    fences: dict[str, ColumnFences] = Field(default_factory=dict)
    groups: tuple[str, ...] = ()
    """The groups seen in training. A blank or unseen group gets the overall figures."""
    model: FittedModel | None = None
    cutoff: float = 0.0


class ColumnTreatment(Value):
    extent: tuple[float, float] | None = None
    """The smallest and largest finite training value."""
    codes: tuple[float, ...] = ()
    """Missing-value codes, which a cap or a binning blanks."""
    fill: float | None = None
    group_fill: tuple[float | None, ...] = ()
    edges: tuple[float, ...] = ()


class Treatment(Value):
    """What a step puts in place of flagged values."""

    columns: dict[str, ColumnTreatment] = Field(default_factory=dict)
    donors: Donors | None = None


class FittedStep(Value):
    detection: Detection
    treatment: Treatment
    rows: int
    flagged: int
    """Of the training `rows`, to set beside the rate in a later file."""

    def suits(self, step: Step) -> bool:
        """Whether it has all that `step` will ask of it."""
        detection, treatment, columns = self.detection, self.treatment, set(step.columns)
        groups = len(detection.groups)
        if step.is_model != (detection.model is not None) or (
            detection.model and detection.model.columns != step.columns
        ):
            return False
        if isinstance(step.detector, Rule) and set(detection.fences) != columns:
            return False
        if step.handling in ("cap", "impute", "discretise") and set(treatment.columns) != columns:
            return False
        if step.options.get("fill") == "knn" and not (treatment.donors and set(treatment.donors.predictors) == columns):
            return False
        return all(
            len(f.group_lower) == len(f.group_upper) == groups and f.lower <= f.upper for f in detection.fences.values()
        ) and all(len(t.group_fill) in (0, groups) and len(t.edges) != 1 for t in treatment.columns.values())


class FittedRecipe(Editable):
    format: int = RECIPE_FORMAT
    recipe: Recipe
    steps: tuple[FittedStep, ...]
    source: str = ""
    """The name of the file it was fitted on."""
    split_on: str | None = None
    """The fingerprint of the table that was split. Any other table is new data, and is not split."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        steps, self.__dict__["format"] = self.recipe.steps, self.recipe.format
        if len(steps) != len(self.steps) or not all(map(FittedStep.suits, self.steps, steps)):
            raise InputError("What this recipe learned does not match its steps. Save it again from the original data.")
        return self

    @cached_property
    def key(self) -> str:
        return digest(self.model_dump_json())

    @property
    def nbytes(self) -> int:
        return array_bytes(self)

    def to_json(self) -> str:
        return self.model_dump_json(indent=1)

    @classmethod
    def from_json(cls, text: str | bytes, name: str) -> "FittedRecipe":
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            newer = [e for e in error.errors() if "newer OutlierLab" in e["msg"]]
            cause = newer[0]["ctx"]["error"] if newer else plain_error(error)
            raise InputError(f"{name} cannot be used as a recipe. {cause}") from None
