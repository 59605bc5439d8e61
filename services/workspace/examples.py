"""Tables to try the app on, from the data that plotly and scikit-learn ship."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Example:
    label: str
    about: str
    load: Callable[[], "pd.DataFrame"]


def _gapminder() -> "pd.DataFrame":
    from plotly.data import gapminder

    return gapminder().drop(columns=["iso_alpha", "iso_num"])


def _tips() -> "pd.DataFrame":
    from plotly.data import tips

    return tips()


def _tumours() -> "pd.DataFrame":
    from sklearn.datasets import load_breast_cancer

    return load_breast_cancer(as_frame=True).frame.rename(columns={"target": "benign"})


EXAMPLES = {
    "gapminder": Example("Gapminder", "Countries over time, with long tails", _gapminder),
    "tips": Example("Restaurant tips", "A small, simple table", _tips),
    "tumours": Example("Tumour cells", "30 related measurements", _tumours),
}
