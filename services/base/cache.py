"""Computed values, kept under keys that name what they were computed from, within a limit in bytes.

Equal keys mean equal values, so nothing is ever invalidated, and anything may be evicted at any time.
"""

import hashlib
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

Kept = TypeVar("Kept")

_SMALL = 16_384
"""Charged for each entry on top of its arrays, which also bounds the number of entries."""
_VERSIONS = 3


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=16).hexdigest()


def _weigh(value: object) -> int:
    if isinstance(value, tuple) and not hasattr(value, "nbytes"):
        return sum(getattr(part, "nbytes", 0) for part in value) + _SMALL
    return getattr(value, "nbytes", 0) + _SMALL


class Key(NamedTuple):
    root: str
    """The upload that the value stems from, so that deleting the upload can clear it."""
    slot: str
    """The step that it stems from, if any."""
    version: str
    """Which settings of that step."""
    name: str


class Cache:
    def __init__(self, limit_bytes: float | None = None) -> None:
        """Without a limit it serves a single call, as on the command line, and is dropped with it."""
        self._values: LRUCache[Key, Any] = LRUCache(limit_bytes or math.inf, _weigh)
        self._lock = threading.Lock()
        self._computing: WeakValueDictionary[Key, threading.RLock] = WeakValueDictionary()
        self._versions: LRUCache[tuple[str, str], dict[str, set[Key]]] = LRUCache(10_000)

    def get(self, key: Key, compute: Callable[[], Kept]) -> Kept:
        """The kept value, or else the computed one. Threads that want the same value compute it once."""
        with self._lock:
            if key in self._values:
                return self._values[key]
            lock = self._computing.setdefault(key, threading.RLock())
        with lock:
            with self._lock:
                if key in self._values:
                    return self._values[key]
            value = compute()
            with self._lock:
                self._put(key, value)
            return value

    def __contains__(self, key: Key) -> bool:
        return key in self._values

    def forget(self, root: str) -> None:
        with self._lock:
            for key in [key for key in self._values if key.root == root]:
                del self._values[key]

    @property
    def used_bytes(self) -> float:
        return self._values.currsize

    def _put(self, key: Key, value: object) -> None:
        weight = _weigh(value)
        if weight > self._values.maxsize:
            return
        self._values[key] = value
        if key.slot and weight > 4 * _SMALL:
            versions = self._versions.setdefault((key.root, key.slot), {})
            versions[key.version] = versions.pop(key.version, set()) | {key}
            for stale in list(versions)[:-_VERSIONS]:
                for old in versions.pop(stale):
                    self._values.pop(old, None)


@dataclass(frozen=True)
class CacheScope:
    """The part of a cache for everything computed from one thing, such as a column."""

    store: Cache = field(default_factory=Cache)
    root: str = ""
    key: str = ""
    slot: str = ""
    version: str = ""

    def within(self, *parts: object) -> "CacheScope":
        return CacheScope(self.store, self.root, digest(self.key, *parts), self.slot, self.version)

    def in_slot(self, slot: str) -> "CacheScope":
        """Only the newest few scopes of a slot keep their large values, so dragging a slider cannot fill memory."""
        return CacheScope(self.store, self.root, self.key, slot, self.key)

    def keep(self, name: object, compute: Callable[[], Kept]) -> Kept:
        return self.store.get(self._key_of(name), compute)

    def holds(self, name: object) -> bool:
        return self._key_of(name) in self.store

    def _key_of(self, name: object) -> Key:
        return Key(self.root, self.slot, self.version, f"{self.key}/{name!r}")
