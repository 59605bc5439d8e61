"""The code rule: values such as -999 that stand for "not measured"."""

import numpy as np
import pyarrow as pa

from ...base.parameters import Parameter, Params
from ...base.runner import Runner
from ...base.texts import TEXT
from ...base.values import Ints, Mask, Rows
from ...base.wording import exact, listing
from ...tables.table import Table
from ..detector import Detector
from ..explanations import Reasons
from ..flags import Detection, Flags
from ..settings import DetectorSettings


class Codes(Detector):
    """It has no fences, because a code can lie in the middle of the real values."""

    no_plain_form = None
    name = "code"
    label = "Missing-value code"
    help = "Exact values, such as -999, that mean “not measured”."
    parameters = (Parameter("codes", "Codes", "One or more values, separated by commas.", (-999.0,), kind="numbers"),)

    @property
    def thresholds(self) -> list[Parameter]:
        return list(self.parameters)

    def describe(self, params: Params) -> str:
        return f"exactly at {listing(map(exact, params['codes']), 10)}, which stands for a missing value"

    def flags(self, step: DetectorSettings, detection: Detection, table: Table, runner: Runner) -> Flags:
        return _CodeFlags(step, detection, table)


class _CodeFlags(Flags):
    @property
    def exact_values(self) -> tuple[float, ...]:
        return self.step.params["codes"]

    def at(self, name: str, rows: Rows) -> Mask:
        return np.isin(self.table[name].values[rows], [*self.exact_values, np.inf, -np.inf])

    def where(self, name: str) -> str:
        return f"equal to {listing(map(self.table[name].notation.exact, self.exact_values), last='or')}"

    def reasons(self, name: str | None, rows: Ints) -> Reasons:
        texts = pa.array([f"{name} holds a missing-value code", f"{name} is infinite"], TEXT)
        return Reasons(np.isinf(self.table[name or ""].values[rows]).astype(np.int32), texts)
