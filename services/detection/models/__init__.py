"""Multivariate methods: each learns a score per row, higher for stranger rows."""

from .iforest import IsolationForest
from .model import Model

MODELS: tuple[Model, ...] = (IsolationForest(),)
