"""Find the outliers in a table and treat them."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout, `services`, `components`, `callbacks` and `app.py` lie beside this folder, not inside it.
if not (Path(__file__).parent / "services").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

if TYPE_CHECKING:
    from outlierlab.api import SavedRecipe, clean, fit, load_recipe, read
    from outlierlab.estimator import OutlierTransformer, trim_aligned
    from outlierlab.services.base.errors import InputError

__all__ = ["InputError", "OutlierTransformer", "SavedRecipe", "clean", "fit", "load_recipe", "read", "trim_aligned"]

_HOMES = {"InputError": "services.base.errors", "OutlierTransformer": "estimator", "trim_aligned": "estimator"}


def __getattr__(name: str) -> Any:
    """The public names load on first use, so that the command line starts without pandas or scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'outlierlab' has no attribute {name!r}")
    return getattr(import_module(f"outlierlab.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
