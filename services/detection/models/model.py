"""What a model declares, and what its fit leaves behind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from ...base.parameters import Params
from ...base.values import Floats, Value
from ..method import Method
from .gaussian import Gaussian
from .training import Training


class Scorer(Value, ABC):
    """The learned numbers of one model.

    Scorers work on points: scaled, finite values in a C-ordered array of columns x rows, the layout in which
    kernels vectorise across rows.
    """

    @abstractmethod
    def score(self, points: Floats) -> Floats:
        """One finite score per point, whatever other points come with it. Runs on one core."""

    @abstractmethod
    def check(self, width: int) -> None:
        """Raises ValueError unless points of `width` columns can be scored safely: kernels check no bounds."""

    @property
    @abstractmethod
    def cost(self) -> int:
        """Roughly the multiplications per point, which sizes the batches between progress reports."""


@dataclass(frozen=True)
class Fit:
    scorer: Scorer
    scores: Floats
    """Of the training rows."""
    automatic: float
    notes: tuple[str, ...] = ()
    gaussian: Gaussian | None = None
    """For a model that is itself a normal distribution, and so needs no donors to tell what suits a blank."""


class Model(Method, ABC):
    scorer: ClassVar[type[Scorer]]
    """What `fit` learns, and what a saved recipe is read back into."""
    unit_free: ClassVar[bool] = False
    """Whether the scores are the same in any units. Such a model is always scaled, which only guards precision."""

    @abstractmethod
    def fit(self, training: Training, params: Params) -> Fit:
        """Learns from at least three rows, in columns that all vary."""
