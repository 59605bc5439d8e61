"""The kind of rule whose fences move along a timeline."""

from abc import ABC, abstractmethod
from typing import ClassVar

from ...base.parameters import Parameter, Params
from ...base.values import Floats, Ints
from ..method import Method


class RollingRule(Method, ABC):
    """Fences that move along a timeline: `centre` plus or minus threshold times `spread`.

    Its parameters include `threshold`, and `order_by` for the column that orders the rows.
    """

    parameters: ClassVar[tuple[Parameter, ...]] = (
        Parameter(
            "order_by", "Order by", "A date or number column. Empty keeps the file's order.", None, kind="column"
        ),
    )

    @abstractmethod
    def band(self, values: Floats, starts: Ints, params: Params) -> tuple[Floats, Floats]:
        """Centre and spread at each of the finite `values`, in time order; a new series begins at each of `starts`.

        The result is kept across threshold changes. Where the spread is 0, nothing is flagged.
        """

    @abstractmethod
    def describe(self, params: Params) -> str:
        """The rule for a methods section; it completes "Values were flagged if they lay ..."."""
