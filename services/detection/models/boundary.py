"""What the two One-Class SVMs share: their settings, and a boundary made of weighted kernels."""

from typing import Literal

import numpy as np
from pydantic import Field

from ...base.parameters import Parameter, Params
from ...base.values import Floats, StoredArray
from .cutoff import score_fence
from .gaussian import whitened
from .model import Scorer
from .stored import require_array
from .training import Training

MOST_CENTRES = 30_000
_CELLS_IN_CACHE = 64_000

NU = Parameter(
    "nu",
    "Share outside the boundary (nu)",
    "About this share of rows scores above 0. Smaller values hug the edge of the data, and are swayed by outliers.",
    0.5,
    "number",
    0.001,
    0.99,
)
GAMMA = Parameter(
    "gamma",
    "Detail (gamma)",
    "Higher values follow the data more tightly. Leave empty to suit the number of columns and their spread.",
    None,
    "number",
    1e-15,
    1e6,
)


class Boundary(Scorer):
    """score = offset - sum of weight x kernel(centre, point), which is above 0 outside the boundary."""

    centres: StoredArray
    weights: StoredArray
    offset: float = Field(gt=-1e200, lt=1e200)
    kernel: Literal["rbf", "linear", "poly", "sigmoid"] = "rbf"
    gamma: float = Field(gt=0, lt=1e40)
    whitener: StoredArray | None = None
    """Takes points to where the centres are."""

    def score(self, points: Floats) -> Floats:
        from .kernels.products import project

        step = max(64, _CELLS_IN_CACHE // len(self.centres) // 32 * 32)
        scores = np.empty(points.shape[1])
        for start in range(0, len(scores), step):
            block = np.ascontiguousarray(points[:, start : start + step])
            scores[start : start + step] = self.offset - project(self.weights[None], self.similarities(block))[0]
        return scores

    def similarities(self, points: Floats) -> Floats:
        """Centres x points."""
        from .kernels.products import project, squared_distances

        points = whitened(points, self.whitener)
        if self.kernel == "rbf":
            exponents = squared_distances(self.centres, points)
            exponents *= -self.gamma
            # Results below the normal range of a float take a hundred times as long.
            return np.exp(np.maximum(exponents, -500, out=exponents), out=exponents)
        products = self.gamma * project(self.centres, points)
        if self.kernel == "sigmoid":
            return np.tanh(products)
        products = np.clip(products, -1e60, 1e60)
        return products**3 if self.kernel == "poly" else products

    def check(self, width: int) -> None:
        require_array("centres", self.centres, np.float64, range(1, MOST_CENTRES + 1), width)
        require_array("weights", self.weights, np.float64, len(self.centres))
        if self.whitener is not None:
            require_array("whitener", self.whitener, np.float64, width, width)

    @property
    def cost(self) -> int:
        return self.centres.size + 25 * len(self.centres)

    def automatic(self, scores: Floats, training: Training) -> float:
        """Above what clean data of this shape would score, and never inside the boundary."""
        cutoff = max(0.0, training.clean_top(self), score_fence(scores, 2.2))
        if self.kernel != "rbf":
            return cutoff
        # Radial scores level off at the offset, where no row is near. A training row lends itself up to 1 of that.
        alone = self.offset - max(0.05 * self.offset, min(1.02, 0.9 * self.offset))
        # With too narrow a kernel, being alone is the rule.
        return min(cutoff, alone) if (scores > alone).mean() < 0.3 else cutoff


def gamma_for(sample: Floats, training: Training, params: Params) -> float:
    """The kernel's gamma, for points. Left empty, it is scikit-learn's "scale": 1 / (columns x variance)."""
    if params["gamma"] is None:
        return 1 / training.width / (1.0 if training.scaled else float(sample.var()) or 1.0)
    unit = 1.0 if training.scaled else training.scaling.axes[0].unit
    return min(max(float(params["gamma"]) * unit * unit, 1e-300), 1e30)
