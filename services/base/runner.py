"""Who does the work that can take long. The page swaps in a runner that works in the background."""

from collections.abc import Callable
from typing import TypeVar

from .cache import CacheScope
from .parallel import no_progress
from .values import Value

Made = TypeVar("Made", bound=Value)


class Runner:
    def run(self, cache: CacheScope, label: str, work: Callable[..., Made], kind: type[Made]) -> Made:
        """The result of `work(progress=...)`, kept on `cache`. `work` can be pickled, so it can run elsewhere."""
        return cache.keep("result", lambda: work(progress=no_progress))
