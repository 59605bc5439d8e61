"""A setting declared once; controls, validation, the command line and the docs all read the declaration."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .errors import InputError

Setting: TypeAlias = bool | int | float | str | tuple[float, ...] | None
Params: TypeAlias = Mapping[str, Any]

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    label: str
    help: str
    default: Setting
    """None makes the parameter optional."""
    kind: Literal["number", "integer", "choice", "column", "numbers"] = "number"
    minimum: float = -math.inf
    maximum: float = math.inf
    choices: Mapping[str, str] = field(default_factory=dict)
    """The label of each allowed value. Of a column, only the empty choice has one."""
    column_kinds: tuple[str, ...] = ("date", "number")
    slider: tuple[float, float, float] | None = None
    """Start, end and step."""
    presets: Mapping[str, float] = field(default_factory=dict)
    only_if: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The values that other parameters must have for this one to matter."""

    def matters(self, params: Params) -> bool:
        return all(params[name] in values for name, values in self.only_if.items())

    def parse(self, given: Any) -> Setting:
        """The value that `given` stands for, whether it arrives typed or as text."""
        if given is None or given == "":
            if self.default is None:
                return None
            raise InputError(f"{self.label} is empty or half typed. Enter a value such as {self.default}.")
        if self.kind == "column":
            return str(given)
        if self.kind == "choice":
            if str(given) not in self.choices:
                raise InputError(f"{self.label} must be one of {', '.join(self.choices)}, not {given!r}.")
            return str(given)
        if self.kind == "numbers":
            items = given if isinstance(given, list | tuple) else self._items(str(given))
            return tuple(self._number(item) for item in items)
        return self._number(given)

    def _items(self, text: str) -> list[str]:
        for word in (word.strip(",") for word in text.split()):
            if _THOUSANDS.fullmatch(word):
                one, several = word.replace(",", ""), word.replace(",", ", ")
                raise InputError(
                    f"In {self.label}, {word} could be one number or several. Write “{one}” or “{several}”."
                )
        return text.replace(",", " ").split()

    def _number(self, given: Any) -> float:
        number = parse_number(given, self.label)
        if number < self.minimum:
            raise InputError(f"{self.label} must be at least {self.minimum:g}, not {number:g}.")
        if number > self.maximum:
            raise InputError(f"{self.label} must be at most {self.maximum:,.10g}, not {number:,.10g}.")
        if self.kind == "integer" and not number.is_integer():
            raise InputError(f"{self.label} must be a whole number, not {number:g}.")
        return int(number) if self.kind == "integer" else number


def parse_number(given: Any, label: str) -> float:
    try:
        number = float(given)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{label} must be a number, not {given!r}.")
    return number


def resolve(declared: Sequence[Parameter], given: Params, owner: str) -> dict[str, Setting]:
    """Every declared parameter's value: the given one, checked, or else its default."""
    names = [parameter.name for parameter in declared]
    for name in given:
        if name not in names:
            raise InputError(f"{owner} has no parameter {name!r}. It takes: {', '.join(names) or 'none'}.")
    return {p.name: p.parse(given[p.name]) if p.name in given else p.default for p in declared}
