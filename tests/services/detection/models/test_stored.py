"""A damaged recipe is refused before any kernel sees it."""

import copy

import numpy as np
import pytest
from pydantic import ValidationError

from outlierlab.services.detection.models.fitting import FittedModel
from tests.services.detection.models.tables import cloud, every_model, fit


def arrays_in(stored, path=()):
    for key, value in stored.items():
        if isinstance(value, np.ndarray):
            yield (*path, key), value
        elif isinstance(value, dict):
            yield from arrays_in(value, (*path, key))


def replaced(stored, path, value):
    stored = inner = copy.deepcopy(stored)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return stored


def damaged_versions(array):
    yield array[None]
    yield array[:0]
    yield array.astype(np.uint8)
    yield np.full_like(array, np.nan if array.dtype.kind == "f" else -1)
    if array.ndim < 3:
        yield array[..., 1:]


@every_model
def test_every_array_is_checked_for_shape_type_and_range(name):
    stored = fit(name, cloud(60, 3))[0].model_dump()
    assert FittedModel.model_validate(stored).columns == ("c0", "c1", "c2")
    arrays = dict(arrays_in(stored))
    assert len(arrays) >= 5
    for path, array in arrays.items():
        for damaged in damaged_versions(array):
            with pytest.raises(ValidationError, match="damaged"):
                FittedModel.model_validate(replaced(stored, path, damaged))


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("iforest", ("scorer", "columns"), np.full((100, 64), 3, np.int32)),
        ("ensemble", ("scorer", "forest", "columns"), np.full((100, 64), 3, np.int32)),
        ("eif", ("scorer", "slots"), np.full((100, 64), 10**6, np.int32)),
        ("iforest", ("scorer", "rows"), 256),
        ("lof", ("scorer", "k"), 60),
        ("lof", ("scorer", "k"), 10**9),
        ("ocsvm", ("scorer", "offset"), np.nan),
        ("mcd", ("model",), "lof"),
        ("mcd", ("model",), "unknown"),
        ("mcd", ("columns",), ("c0",)),
        ("mcd", ("bulk",), None),
        ("mcd", ("scaling", "axes"), ()),
        ("mcd", ("scaling", "axes", 0, "column"), 3),
        ("mcd", ("scaling", "axes", 0, "unit"), 0),
    ],
)
def test_parts_that_do_not_fit_together_are_refused(name, path, value):
    stored = fit(name, cloud(60, 3))[0].model_dump()
    with pytest.raises(ValidationError):
        FittedModel.model_validate(replaced(stored, path, value))
