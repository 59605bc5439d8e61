"""The handlings that learn nothing."""

import math
from typing import Any

import numpy as np

from ..base.parameters import Params
from ..base.values import Floats
from .handling import Handling, Targets, When


class Flag(Handling):
    name, label, verb = "flag", "Flag", "Flagged"
    advantage, cost = "Changes nothing", "outliers still sway the mean"
    effect = "marks"

    def describe(self, options: Params, values: str, rows: str) -> str:
        return f"marked {rows}, and changed no value"


class Trim(Handling):
    name, label, verb = "trim", "Trim", "Removed"
    advantage, cost = "Invents no values", "loses whole rows"
    effect = "removes"

    def describe(self, options: Params, values: str, rows: str) -> str:
        return f"removed {rows}"


class Missing(Handling):
    name, label, verb = "missing", "Set to missing", "Blanked"
    advantage, cost = "Keeps the rest of the row", "leaves blanks to deal with"

    def new_values(self, targets: Targets, learned: Any) -> Floats:
        return np.full(len(targets.old), np.nan)

    def breaks(self, learned: Any, options: Params) -> tuple[float, ...]:
        return ()

    def describe(self, options: Params, values: str, rows: str) -> str:
        return f"set {values} in {rows} to missing"

    def pandas(self, learned: Any, options: Params, unfenced: bool) -> str:
        return "{values}.mask({flagged})"

    def sql(self, learned: Any, options: Params, lower: float, upper: float) -> list[When]:
        return [When("flagged", (), math.nan)]
