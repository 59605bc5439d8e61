"""The scale on which a series' errors are alike at every level: its values, their roots or their logarithms."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base.values import Floats

EXPONENTS = (0.0, 0.5, 1.0)


class Power(NamedTuple):
    """Box and Cox's transformation of each value plus `shift`."""

    exponent: Floats
    shift: Floats

    def of(self, values: Floats) -> Floats:
        base = np.maximum(values, 0) + self.shift
        return self._pick(lambda: np.log(base), lambda: 2 * np.sqrt(base), lambda: values)

    def undone(self, scaled: Floats) -> Floats:
        return self._pick(
            lambda: np.exp(scaled) - self.shift, lambda: np.maximum(scaled / 2, 0) ** 2 - self.shift, lambda: scaled
        )

    def stretch(self, values: Floats) -> Floats:
        """How far the values move for each unit of the scale."""
        base = np.maximum(values, 0) + self.shift
        return self._pick(lambda: base, lambda: np.sqrt(base), lambda: np.ones(len(values)))

    def _pick(self, *forms: Callable[[], Floats]) -> Floats:
        found = np.full(len(self.exponent), np.nan)
        for exponent, form in zip(EXPONENTS, forms, strict=True):
            if (chosen := self.exponent == exponent).any():
                found = form() if chosen.all() else np.where(chosen, form(), found)
        return found
