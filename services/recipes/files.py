"""A saved recipe in a file that a user names."""

from pathlib import Path

from ..base.files import explained, writing
from .fitted import FittedRecipe


def load_fitted(path: Path) -> FittedRecipe:
    with explained("read", path):
        return FittedRecipe.from_json(path.read_bytes(), path.name)


def save_fitted(fitted: FittedRecipe, path: Path) -> None:
    with explained("write", path), writing(path) as file:
        file.write(fitted.to_json().encode())
