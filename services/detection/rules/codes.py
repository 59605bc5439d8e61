"""The code rule: values such as -999 that stand for "not measured"."""

from ...base.parameters import Parameter, Params
from ...base.wording import exact, listing
from ..method import Method


class Codes(Method):
    """It has no fences, because a code can lie in the middle of the real values."""

    name = "code"
    label = "Missing-value code"
    help = "Exact values, such as -999, that mean “not measured”."
    parameters = (Parameter("codes", "Codes", "One or more values, separated by commas.", (-999.0,), kind="numbers"),)

    @property
    def thresholds(self) -> list[Parameter]:
        return list(self.parameters)

    def describe(self, params: Params) -> str:
        return f"exactly at {listing(map(exact, params['codes']), 10)}, which stands for a missing value"
