"""Made-up tables whose relations are known."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from outlierlab.services.engine import pipeline
from outlierlab.services.frames.conversion import table_of
from outlierlab.services.recipes.options import recipe_from_options

REFERENCE = Path(__file__).resolve().parents[5] / "shared" / "data"
needs_reference = pytest.mark.skipif(not REFERENCE.exists(), reason="the reference data is not beside the checkout")


def houses(rows=1200, seed=0):
    """The price is `worth`, give or take 6%. `views` has nothing to do with the rest."""
    random = np.random.default_rng(seed)
    area = random.lognormal(4.7, 0.35, rows).round()
    town = random.choice(["Aston", "Bray", "Cole"], rows)
    frame = pd.DataFrame({"town": town, "area": area, "rooms": (area / 30 + random.normal(0, 0.4, rows)).round()})
    price = (worth(frame) * np.exp(random.normal(0, 0.06, rows))).round()
    return frame.assign(price=price, views=random.lognormal(5, 0.7, rows).round())


def worth(frame):
    return frame["area"] * frame["town"].map({"Aston": 1500, "Bray": 3000, "Cole": 6000})


def invoices(rows=1000, seed=0):
    random = np.random.default_rng(seed)
    units, price = 1.0 + random.poisson(6, rows), random.lognormal(3, 0.5, rows).round(2)
    net, freight = (units * price).round(2), random.gamma(6, 8, rows).round(2)
    return pd.DataFrame(
        {"units": units, "price": price, "net": net, "freight": freight, "total": (net + freight).round(2)}
    )


def people(rows=600, seed=0):
    """Each measure is taken twice."""
    random = np.random.default_rng(seed)
    height = random.normal(172, 9, rows)
    weight = 68 * (height / 172) ** 2 * np.exp(random.normal(0, 0.1, rows))
    told = {"told height": height + random.normal(0, 1.5, rows), "told weight": weight + random.normal(0, 1, rows)}
    return pd.DataFrame({"height": height, "weight": weight, **told}).round(1)


def changed(frame, row, **cells):
    frame = frame.copy()
    for name, value in cells.items():
        frame.loc[row, name] = value
    return frame


def stage_of(frame, **options):
    table = table_of(frame)
    return pipeline.fit(recipe_from_options(table, **{"method": "context"} | options), table).stages[0]


def cells(stage):
    return {(row, name) for name in stage.step.columns for row in stage.flagged_cells(name).tolist()}


def reason(stage, name, row):
    return stage.flags.reasons(name, np.array([row])).texts[0].as_py()
