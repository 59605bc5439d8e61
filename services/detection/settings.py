"""The part of a step that says what to flag."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field, field_serializer, field_validator

from ..base.parameters import Params
from ..base.values import Editable
from ..base.wording import listing

Seed: TypeAlias = Annotated[int, Field(ge=0, lt=2**32)]


class DetectorSettings(Editable):
    columns: tuple[str, ...]
    method: str
    params: dict[str, Any] = Field(default_factory=dict)
    bounds: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Parameters for single columns, for a rule whose fences the user states."""
    tail: Literal["both", "lower", "upper"] = "both"
    group_by: tuple[str, ...] = ()
    """Stored as null, a name, or a list of several."""
    scale: bool = True
    seed: Seed = 0

    @field_validator("group_by", mode="before")
    @classmethod
    def _read_names(cls, stored: Any) -> Any:
        return () if stored is None else (stored,) if isinstance(stored, str) else stored

    @field_serializer("group_by")
    def _write_names(self, names: tuple[str, ...]) -> Any:
        return names if len(names) > 1 else next(iter(names), None)

    @property
    def grouping(self) -> str:
        """As in "within each region and year"."""
        return listing(self.group_by, 8)

    def params_for(self, column: str) -> Params:
        return {**self.params, **self.bounds.get(column, {})}
