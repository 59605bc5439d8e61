"""Keeps what this version stores, for later versions to open: python -m tests.stored.make

Run it once for each release that changes a stored format, and never change an earlier version's folder. The data is
made up. Each expected result is worked out here with pandas, from outliers that are planted beyond any doubt.
"""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.stats.stattools import medcouple

import outlierlab
from outlierlab.app import create_app
from outlierlab.services.hosting.settings import Settings
from tests.hosting.visiting import Tab


def table(random, rows, spread):
    x, y = (random.normal(0, spread, (2, rows)).clip(-2.2 * spread, 2.2 * spread) * [[5], [2]] + [[50], [0]]).round(4)
    days = pd.date_range("2026-01-01", periods=rows).strftime("%Y-%m-%d")
    return pd.DataFrame({"day": days, "site": ["north", "south"] * (rows // 2), "x": x, "y": y})


RANDOM = np.random.default_rng(0)
TRAIN, LATER = table(RANDOM, 80, 1), table(RANDOM, 12, 0.3)
TRAIN.loc[[10, 41], "x"] = 400, -300
TRAIN.loc[[3, 5, 7], "x"] = 51.5
LATER.loc[[4, 7], "x"] = 900, -999
PLANTED, INLIERS = LATER.index.isin([4, 7]), TRAIN["x"].drop([10, 41])


def box(values, k=1.5, skew=0.0):
    """Tukey's fences; with `skew`, the medcouple, those of Hubert and Vandervieren."""
    low, high = values.quantile([0.25, 0.75])
    below, above = (-4, 3) if skew >= 0 else (-3, 4)
    return low - k * np.exp(below * skew) * (high - low), high + k * np.exp(above * skew) * (high - low)


def around(centre, distance):
    return centre - distance, centre + distance


def with_x(values):
    return LATER.assign(x=values)


def filled(values):
    return with_x(LATER["x"].mask(PLANTED, values))


def binned(edges):
    edges = np.asarray(edges)
    return with_x(((edges[:-1] + edges[1:]) / 2)[np.searchsorted(edges[1:-1], LATER["x"], side="right")])


def recipes():
    """The name, the options, and the result on LATER."""
    x, flagged, trimmed = TRAIN["x"], LATER.assign(is_outlier=PLANTED), LATER[~PLANTED]
    for method, options, fences in [
        ("iqr", {}, box(x)),
        ("zscore", {}, around(x.mean(), 3 * x.std())),
        ("mad", {}, around(x.median(), 3.5 * 1.4826 * (x - x.median()).abs().median())),
        ("adjusted-boxplot", {}, box(x, skew=float(medcouple(x)))),
        ("quantile", {}, x.quantile([0.05, 0.95])),
        ("range", {"lower": 0, "upper": 100}, (0, 100)),
    ]:
        yield f"{method}-cap", {"method": method, "handling": "cap", **options}, with_x(LATER["x"].clip(*fences))
    by_site = LATER.groupby("site")["x"].transform(lambda own: own.clip(*box(x[TRAIN["site"] == own.name])))
    yield "iqr-cap-by-group", {"method": "iqr", "handling": "cap", "group_by": "site"}, with_x(by_site)
    yield "auto-flag", {"method": "auto"}, flagged
    yield "auto-trim-after-split", {"method": "auto", "handling": "trim", "test_size": 0.25}, trimmed
    yield "gesd-missing", {"method": "gesd", "handling": "missing"}, filled(np.nan)
    yield "code-missing", {"method": "code", "handling": "missing"}, with_x(LATER["x"].replace(-999, np.nan))
    along_time = {"method": "hampel", "window": 11, "threshold": 20, "handling": "impute", "fill": "interpolate"}
    yield "hampel-interpolate", along_time, with_x(filled(np.nan)["x"].interpolate())
    yield "seasonal-missing", {"method": "seasonal", "handling": "missing", "threshold": 8}, filled(np.nan)
    yield "context-missing", {"method": "context", "handling": "missing"}, filled(np.nan)
    bounded = {"method": "range", "lower": 0, "upper": 100}
    for fill, value in {"median": INLIERS.median(), "mean": INLIERS.mean(), "mode": 51.5, "constant": 0}.items():
        yield f"range-{fill}", bounded | {"handling": "impute", "fill": fill}, filled(value)
    for binning, options, edges in [
        ("width", {"bins": 5}, np.linspace(INLIERS.min(), INLIERS.max(), 6)),
        ("frequency", {"bins": 4}, INLIERS.quantile([0, 0.25, 0.5, 0.75, 1])),
        ("edges", {"edges": [0, 50, 100]}, [0, 50, 100]),
    ]:
        yield f"range-{binning}", bounded | {"handling": "discretise", "binning": binning, **options}, binned(edges)
    alike = LATER["y"].map(lambda y: x[(TRAIN["y"][INLIERS.index] - y).abs().nsmallest(5).index].mean())
    yield "range-knn", bounded | {"handling": "impute", "fill": "knn"}, filled(alike)
    forest = {"n_estimators": 20, "max_samples": 32, "share": 0.1}
    sizes = {"iforest": forest, "eif": forest, "sgd-ocsvm": {"n_components": 30}}
    for method in ("ensemble", "lof", "iforest", "eif", "mcd", "ocsvm", "sgd-ocsvm"):
        yield f"{method}-flag", {"method": method, "columns": ["x", "y"], **sizes.get(method, {})}, flagged
    yield (
        "mcd-impute",
        {"method": "mcd", "columns": ["x", "y"], "handling": "impute", "share": 2 / 80},
        filled(INLIERS.median()),
    )


def keep_recipes(folder):
    (folder / "recipes").mkdir()
    train = outlierlab.read(folder / "train.csv")
    for name, options, expected in recipes():
        rows = train[:32] if options["method"] == "ensemble" else train  # its forests grow with the rows
        outlierlab.fit(rows, **{"columns": ["x"]} | options).save(folder / "recipes" / f"{name}.json")
        expected.to_csv(folder / "recipes" / f"{name}.csv", index=False)


def keep_store(folder):
    """One upload, with a test file and a saved recipe beside it, and an analysis and a link for each of the three."""
    with tempfile.TemporaryDirectory() as store:
        first = Tab.of(create_app(Settings(data_dir=Path(store)))).upload((folder / "train.csv").read_bytes())
        first.do("show_column", value="x").do("check_columns", which="shown").do("method", value="iqr").threshold(2)
        first.do("handling", value="cap")
        frozen, split = first.reloaded(), first.reloaded()
        first.do("setting", name="note", value="Agreed on Tuesday").do("view", name="full_range", value=True)
        first.do("select", rows=[11]).do("decide", verdict="keep", reason="Checked with the site")
        frozen.upload((folder / "recipes" / "range-cap.json").read_bytes(), "recipe.json", "use_recipe")
        split.upload((folder / "later.csv").read_bytes(), "later.csv", "test_file")
        x, fences = TRAIN["x"], box(TRAIN["x"], 2)
        expected = [x.clip(*fences).mask(x.index == 10, x), x.clip(0, 100), pd.concat([x, LATER["x"]]).clip(*fences)]
        analyses = [
            {"draft": tab.session["draft"], "link": tab.share(), "x": values.tolist()}
            for tab, values in zip((first, frozen, split), expected, strict=True)
        ]
        shutil.copytree(Path(store, "uploads"), folder / "uploads", ignore=shutil.ignore_patterns("tables", "results"))
    browser = first.http.get_cookie("outlierlab_browser").value
    (folder / "analyses.json").write_text(json.dumps({"browser": browser, "analyses": analyses}))


def main():
    folder = Path(__file__).parent / version("outlierlab")
    folder.mkdir()
    TRAIN.to_csv(folder / "train.csv", index=False)
    LATER.to_csv(folder / "later.csv", index=False)
    keep_recipes(folder)
    keep_store(folder)


if __name__ == "__main__":
    main()
