"""Compiled inner loops. Importing this package imports numba, so models import it only when they fit or score."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiles on first use, to run without the GIL. No fast-math: a row's sums must not depend on its batch."""
    compiled = njit(function, nogil=True, error_model="numpy")
    # numba caches beside the source, or else in the user's cache folder, and raises when it can write to neither.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of a kernel that runs too often to pay for a call. It is cached within the kernels that use it."""
    return cast(Function, njit(function, error_model="numpy", forceinline=True))
