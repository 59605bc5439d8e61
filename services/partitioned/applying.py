"""Applies a recipe piece by piece into a hidden folder, which takes the output's name once it is complete."""

import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base.errors import InputError
from ..base.files import explained
from ..base.parallel import Progress
from ..recipes.fitted import FittedRecipe
from .checks import for_pieces
from .dataset import open_dataset
from .parts import PartFile, shared_schema, treat, widen
from .workers import delayed, workers

_TREATING = 0.95
"""The share of the progress before parts are brought to one schema."""


def apply_partitioned(
    fitted: FittedRecipe, source: Path, out: Path, *, scheduler: str | None, progress: Progress
) -> int:
    """Writes `out`, a new folder of Parquet parts in the order of the rows, and returns how many rows it holds."""
    treating, widening = delayed(treat), delayed(widen)
    _check_out(source, out)
    dataset = open_dataset(source)
    recipe, schema = delayed(for_pieces(fitted, dataset)), delayed(dataset.schema)
    with explained("write", out), _new_folder(out) as folder, workers(scheduler) as compute:
        progress(0)
        pieces = [delayed(piece) for piece in dataset.pieces]
        tasks = [treating(recipe, piece, schema, folder / str(number)) for number, piece in enumerate(pieces)]
        ended = _reporter(progress, [piece.rows for piece in dataset.pieces], 0, _TREATING)
        parts: list[PartFile] = [part for own in compute(tasks, ended) for part in own]
        common = shared_schema(parts)
        narrow = [part for part in parts if part.schema != common]
        tasks = [widening(delayed(part), common) for part in narrow]
        compute(tasks, _reporter(progress, [1] * len(narrow), _TREATING, 1))
        digits = max(5, len(str(len(parts))))
        for number, part in enumerate(parts):
            part.path.rename(folder / f"part-{number:0{digits}}.parquet")
        progress(1)
    return sum(part.rows for part in parts)


def _check_out(source: Path, out: Path) -> None:
    with explained("write", out):
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} already exists, and is left as it is. Name a new or empty folder.")
    if source.exists() and any(folder.exists() and folder.samefile(source) for folder in (out, *out.resolve().parents)):
        raise InputError(f"{out} lies inside the input, and would be read as part of it. Name a folder outside.")


@contextmanager
def _new_folder(out: Path) -> Iterator[Path]:
    out = out.resolve()
    partial = out.with_name(f".{secrets.token_hex(8)}.part")
    partial.mkdir()
    try:
        yield partial
        with suppress(FileNotFoundError):
            out.rmdir()  # fails if something was put there meanwhile
        partial.rename(out)
    finally:
        if partial.exists():  # moved first, so that a task still running on a cluster cannot add to it
            shutil.rmtree(partial.rename(partial.with_suffix(".failed")), ignore_errors=True)


def _reporter(progress: Progress, weights: Sequence[int], start: float, stop: float) -> Callable[[int], None]:
    done, total = 0, sum(weights)

    def ended(position: int) -> None:
        nonlocal done
        done += weights[position]
        progress(start + (stop - start) * done / total)

    return ended
