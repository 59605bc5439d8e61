"""Who does the work that can take long. The page swaps in a runner that works in the background."""

from collections.abc import Callable
from typing import TypeVar

from .cache import Shelf
from .parallel import no_progress
from .values import Value

Made = TypeVar("Made", bound=Value)


class Runner:
    def run(self, shelf: Shelf, label: str, work: Callable[..., Made], kind: type[Made]) -> Made:
        """The result of `work(progress=...)`, kept on `shelf`. `work` can be pickled, so it can run elsewhere."""
        return shelf.keep("result", lambda: work(progress=no_progress))
