"""Random tables and steps for the property tests."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from outlierlab.services.detection.registry import METHODS
from outlierlab.services.detection.rules import RULES
from outlierlab.services.handling.registry import HANDLINGS
from outlierlab.services.recipes.recipe import Step

RULE_NAMES = [rule.name for rule in RULES]
TREATMENTS = [
    *((name, {}) for name in ("flag", "trim", "missing", "cap")),
    *(
        ("impute", {"fill": fill})
        for fill in ("median", "mean", "mode", "constant", "expected", "corrected", "knn", "interpolate")
    ),
    ("discretise", {"binning": "width", "bins": 4}),
    ("discretise", {"binning": "frequency", "bins": 5}),
    ("discretise", {"binning": "edges", "edges": [-5, 0, 2.5, 40]}),
]
_NEEDED = {"range": {"lower": -1.5, "upper": 12.5}, "code": {"codes": [3, -200]}, "hampel": {"window": 7}}


def suits(method, handling, options):
    return HANDLINGS[handling].unsuited_to(METHODS[method], options) is None


def step(method, handling="flag", options=None, columns=("a", "b"), params=None, **others):
    settings = _NEEDED.get(method, {}) | (params or {})
    return Step(method=method, handling=handling, options=options or {}, columns=columns, params=settings, **others)


def frame(seed, rows=120):
    """Skewed floats with blanks and the odd infinity, tied integers, a plain column, groups and text."""
    random = np.random.default_rng(seed)
    a = random.lognormal(0, random.uniform(0.3, 2), rows).round(random.integers(0, 4)) * random.choice([-1, 1, 1e6])
    a[random.random(rows) < 0.1] = np.nan
    a[random.random(rows) < random.choice([0, 0, 0.03])] = random.choice([-np.inf, np.inf])
    b = random.poisson(random.choice([0.2, 4]), rows) * np.where(random.random(rows) < 0.04, 50, 1)
    group = random.choice(["x", "y", "rare", None], rows, p=[0.5, 0.42, 0.04, 0.04])
    return pd.DataFrame({"a": a, "b": b, "c": random.normal(size=rows), "group": pd.array(group, dtype="str")})


frames = st.builds(frame, st.integers(0, 10**6), st.integers(12, 200))
