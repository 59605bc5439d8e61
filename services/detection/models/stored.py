"""Checks on a model read from a recipe. Kernels check no bounds, so nothing reaches them unchecked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(f"the saved model is damaged ({problem}); fit it again")


def require_array(name: str, array: NDArray[Any], kind: type[np.generic], *shape: int | range) -> None:
    """Checks a stored array's type, its size along each axis, and that its numbers are far from overflowing."""
    sizes = [range(size, size + 1) if isinstance(size, int) else size for size in shape]
    require(array.dtype == kind and array.ndim == len(sizes), f"{name} has the wrong type")
    require(all(size in allowed for size, allowed in zip(array.shape, sizes, strict=True)), f"{name} has a wrong size")
    limit = 1e30 if kind is np.float32 else 1e100
    require(-limit <= float(array.min(initial=0)) <= float(array.max(initial=0)) <= limit, f"{name} is out of range")
