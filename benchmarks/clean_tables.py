"""Simulated tables with no errors in them, of the shapes that trip up a method which judges a value by its row."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator


def _correlated(random: Generator, rows: int) -> pd.DataFrame:
    common = random.normal(size=rows)
    return pd.DataFrame({f"x{i}": 50 + 10 * (0.8 * common + 0.6 * random.normal(size=rows)) for i in range(6)})


def _skewed(random: Generator, rows: int) -> pd.DataFrame:
    return np.exp(_correlated(random, rows) / 10).round(2)


def _centred(random: Generator, rows: int) -> pd.DataFrame:
    return (_correlated(random, rows) - 50) / 10


def _unrelated(random: Generator, rows: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "normal": random.normal(0, 1, rows),
            "lognormal": random.lognormal(3, 1, rows),
            "waiting": random.exponential(20, rows),
            "count": random.poisson(3, rows),
            "share": random.beta(8, 1.5, rows),
            "kind": random.choice(list("abcde"), rows),
        }
    )


def _invoices(random: Generator, rows: int) -> pd.DataFrame:
    units, price = 1 + random.poisson(3, rows), random.lognormal(3, 0.8, rows).round(2)
    net, freight = (units * price).round(2), random.gamma(2, 5, rows).round(2) * (random.random(rows) < 0.7)
    return pd.DataFrame({"units": units, "price": price, "net": net, "freight": freight, "total": net + freight})


def _curves(random: Generator, rows: int) -> pd.DataFrame:
    x, noise = random.uniform(0, 10, rows), random.normal(size=(3, rows))
    return pd.DataFrame({"x": x, "bowl": (x - 5) ** 2 + noise[0], "wave": 20 + 5 * np.sin(x) + noise[1] / 2}).assign(
        fan=3 * x + 10 + (0.2 + x) * noise[2] / 2
    )


def _groups(random: Generator, rows: int) -> pd.DataFrame:
    site = np.minimum(random.geometric(0.25, rows), 20)
    level, spread = random.lognormal(4, 1, 21)[site], random.uniform(0.03, 0.25, 21)[site]
    amount = level * np.exp(spread * random.normal(size=rows))
    return pd.DataFrame({"site": [f"s{i}" for i in site], "amount": amount, "visits": random.poisson(amount / 10)})


def _exceptions(random: Generator, rows: int) -> pd.DataFrame:
    built, paid = random.integers(20, 100, rows), random.lognormal(4, 0.5, rows).round(2)
    later = np.where(random.random(rows) < 0.15, random.integers(1, 30, rows), 0)
    discount = np.where(random.random(rows) < 0.08, random.choice([0.9, 0.75, 0.5], rows), 1)
    return pd.DataFrame({"house": built, "garage": built + later, "listed": paid, "paid": (paid * discount).round(2)})


def _dated(random: Generator, rows: int) -> pd.DataFrame:
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 1100, rows), "D")
    heat = 12 - 10 * np.cos(day.day_of_year / 58.1) + random.normal(0, 3, rows)
    sales = random.poisson(np.where(day.day_of_week > 4, 3, 1) * 40 * np.exp(heat / 20))
    return pd.DataFrame({"day": day, "heat": heat.to_numpy().round(1), "sales": sales})


def _with_blanks(make: Callable[[Generator, int], pd.DataFrame]) -> Callable[[Generator, int], pd.DataFrame]:
    return lambda random, rows: (frame := make(random, rows)).mask(random.random(frame.shape) < 0.1)


CLEAN: dict[str, Callable[[Generator, int], pd.DataFrame]] = {
    "correlated": _correlated,
    "centred on zero": _centred,
    "skewed": _skewed,
    "unrelated": _unrelated,
    "sums and products": _invoices,
    "curves and uneven spread": _curves,
    "groups of all sizes": _groups,
    "equalities with exceptions": _exceptions,
    "dates": _dated,
    "skewed, with blanks": _with_blanks(_skewed),
    "sums and products, with blanks": _with_blanks(_invoices),
    "groups, with blanks": _with_blanks(_groups),
}
