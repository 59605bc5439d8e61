"""What a recipe learned from training rows. It is plain data: reading one back runs nothing."""

from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from ..base.errors import InputError, NewerFormat
from ..base.validation import plain_error
from ..base.values import Editable, Value, array_bytes
from ..handling.handling import ColumnTreatment
from ..handling.neighbours import Donors
from .recipe import RECIPE_FORMAT, Recipe, Step

_MISMATCH = "What this recipe learned does not match its steps. Save it again from the original data."
_NO_RECIPE = "It is another kind of file, or it is cut short. Choose a .json recipe that OutlierLab saved."


class Treatment(Value):
    columns: dict[str, Any] = Field(default_factory=dict)
    """Of the handling's own `learned` type."""
    donors: Donors | None = None


class FittedStep(Value):
    detection: Any
    """Of the detector's own `detection` type."""
    treatment: Treatment
    rows: int
    flagged: int
    """Of the training `rows`, to set beside the rate in a later file."""

    @property
    def inputs(self) -> dict[str, tuple[str, ...]]:
        """As `Detection.inputs`, with those of the handling."""
        donors = self.treatment.donors
        return {**self.detection.inputs, **dict.fromkeys(donors.columns if donors else (), ("number",))}

    def typed_for(self, step: Step) -> "FittedStep":
        """In the types of the step's detector and handling, if it has all that they will ask of it."""
        handling, donors = step.treatment, self.treatment.donors
        detection = step.detector.detection.model_validate(self.detection)
        columns = {name: handling.learned.model_validate(own) for name, own in self.treatment.columns.items()}
        if not (
            detection.suits(step)
            and (handling.learned is ColumnTreatment or set(columns) == set(step.columns))
            and all(own.suits(len(detection.groups)) for own in columns.values())
            and set(donors.predictors if donors else ()) == set(step.columns * handling.keeps_donors(step.options))
        ):
            raise InputError(_MISMATCH)
        return self.model_copy(update={"detection": detection, "treatment": Treatment(columns=columns, donors=donors)})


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
        if len(steps) != len(self.steps):
            raise InputError(_MISMATCH)
        self.__dict__["steps"] = tuple(map(FittedStep.typed_for, self.steps, steps))
        return self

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
            raise InputError(f"{name} cannot be used as a recipe. {_cause(error)}") from None


def _cause(error: ValidationError) -> str:
    for found in error.errors():
        if isinstance(cause := found.get("ctx", {}).get("error"), NewerFormat):
            return str(cause)
        if found["loc"] in ((), ("recipe",)) and not isinstance(cause, InputError):
            return _NO_RECIPE
    return str(plain_error(error))
