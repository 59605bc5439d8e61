"""Small tables and a short way to fit them, for the model tests."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from outlierlab.services.base.parallel import no_progress
from outlierlab.services.base.parameters import resolve
from outlierlab.services.detection.models import MODELS
from outlierlab.services.detection.models.fitting import fit_model

BY_NAME = {model.name: model for model in MODELS}
every_model = pytest.mark.parametrize("name", BY_NAME)


def columns_of(rows):
    """Read-only columns, as the pipeline passes them."""
    table = np.array(rows, float)
    table = np.ascontiguousarray(table[None] if table.ndim == 1 else table.T)
    table.flags.writeable = False
    return {f"c{index}": column for index, column in enumerate(table)}


def fit(name, rows, *, scale=True, seed=0, progress=no_progress, **params):
    model = BY_NAME[name]
    resolved = resolve(model.parameters, params, model.label)
    return fit_model(model, columns_of(rows), resolved, scale=scale, seed=seed, progress=progress)


def flagged(name, rows, **options):
    fitted, scores = fit(name, rows, **options)
    return np.flatnonzero(scores > fitted.automatic).tolist()


def tumours():
    """Radius, perimeter, area, texture and smoothness. The first three are skewed, and lie on a thin curve."""
    return load_breast_cancer().data[:, [0, 2, 3, 1, 4]]


def cloud(rows, width, correlation=0.0, seed=0):
    random = np.random.default_rng(seed)
    own, common = random.normal(size=(rows, width)), random.normal(size=(rows, 1))
    return np.sqrt(1 - correlation) * own + np.sqrt(correlation) * common
