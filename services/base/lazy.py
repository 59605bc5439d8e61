"""A property that is computed once.

Python 3.11's `cached_property` holds one lock for all instances of a class, so one user's slow step would
stall every other user's request. This one takes no lock; at worst two threads compute the same value.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Found = TypeVar("Found")


class lazy(Generic[Found]):
    def __init__(self, compute: Callable[[Any], Found]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Found:
        if instance is None:
            return self  # type: ignore[return-value]
        return instance.__dict__.setdefault(self._compute.__name__, self._compute(instance))
