"""Fit and score through `outlierlab.clean`, beside the fastest peer: `python -m benchmarks.models [NAME ...]`.

NAME is a model, `neighbours` for our k-d tree beside scipy's, `quality` for the AUROC of every model on the
labelled tables in ../shared/data, or `members` for the Ensemble's beside simple peers and with other members.
The default is everything.
The peers coniferest and isotree are optional: `pip install coniferest isotree`.
"""

import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn import covariance, ensemble, metrics, neighbors, svm

import outlierlab
from benchmarks.labelled import DATA, adbench
from benchmarks.members import measure_members
from benchmarks.timing import report, seconds
from outlierlab.services.base.parallel import CORES, no_progress
from outlierlab.services.detection.models import MODELS
from outlierlab.services.detection.models.covariance import fast_mcd
from outlierlab.services.detection.models.kernels import neighbours


def table(rows: int, columns: int) -> pd.DataFrame:
    """Correlated normal columns, standardised so that the peers, which do not scale, see the same geometry."""
    random = np.random.default_rng(7)
    values = random.normal(size=(rows, columns)) @ random.normal(size=(columns, columns))
    return pd.DataFrame(values / values.std(axis=0)).add_prefix("x")


def flag(frame: pd.DataFrame, method: str, **params: Any) -> pd.DataFrame:
    return outlierlab.clean(frame, method=method, handling="flag", **params)


def our_seconds(frame: pd.DataFrame, method: str, **params: Any) -> float:
    flag(frame.head(500), method, **params)
    return seconds(partial(flag, frame, method, **params))


def race(frame: pd.DataFrame, method: str, peer: str, work: Callable[[], object], target: float, **params: Any) -> None:
    """Peers that take seconds are timed once."""
    ours, theirs = our_seconds(frame, method, **params), seconds(work, 1)
    if theirs < 2:
        theirs = seconds(work)
    report(label(method, frame), f"{ours:.3f} s; {peer} {theirs:.3f} s", theirs / ours, at_least=target)


def label(method: str, frame: pd.DataFrame) -> str:
    return f"{method}, {len(frame):,} x {frame.shape[1]}"


def installed(peer: str) -> bool:
    if find_spec(peer) is None:
        print(f"| {peer} | not installed, so skipped | | |")
    return find_spec(peer) is not None


def time_ensemble() -> None:
    for rows in (1000, 1_000_000):
        frame = table(rows, 10)
        ours, forest = our_seconds(frame, "ensemble"), our_seconds(frame, "iforest")
        report(label("ensemble", frame), f"{ours:.3f} s; our iforest {forest:.3f} s", ours / forest)


def time_lof() -> None:
    for rows, columns, target in ((200_000, 5, 3), (1_000_000, 2, 3), (5000, 30, 1), (30_000, 30, 1)):
        frame = table(rows, columns)
        race(
            frame, "lof", "scikit-learn", partial(neighbors.LocalOutlierFactor(n_jobs=CORES).fit, frame.values), target
        )


def time_neighbours() -> None:
    """CPU time to build a tree and find every row's 24 nearest. Both ask in tree order; scipy gets its best leaf."""

    def ours(values: np.ndarray) -> None:
        points = values.T.copy()
        points = points.take(neighbours.arrange(points), axis=1)
        leaves, lows, highs = neighbours.build(points)
        homes = neighbours.home_leaves(points, len(leaves), lows, highs)
        neighbours.search(points, homes, leaves, lows, highs, 24, neighbours.EUCLIDEAN)

    def scipys(values: np.ndarray, leaf: int) -> None:
        tree = KDTree(values, leaf, balanced_tree=False)
        tree.query(values[tree.indices], 24, workers=CORES)

    def cpu_seconds(work: Callable[[], None]) -> float:
        return min(timeit.repeat(work, timer=time.process_time, repeat=2, number=1))

    for columns, most in ((5, 100_000), (10, 20_000), (30, 8000)):
        for rows in (2000, most):
            frame = table(rows, columns)
            values = np.ascontiguousarray(frame)
            own = cpu_seconds(partial(ours, values))
            peer = min(cpu_seconds(partial(scipys, values, leaf)) for leaf in (16, 48))
            report(label("k-d tree", frame), f"{own:.3f} s of CPU; scipy {peer:.3f} s", peer / own)


def time_iforest() -> None:
    frame = table(1_000_000, 10)
    values = np.ascontiguousarray(frame)
    peer = ensemble.IsolationForest(n_jobs=CORES, random_state=0)
    race(
        frame,
        "iforest",
        "scikit-learn, flags and scores",
        lambda: (peer.fit_predict(values), peer.score_samples(values)),
        10,
    )
    race(frame, "iforest", "scikit-learn, scores alone", lambda: peer.fit(values).score_samples(values), 10)
    if installed("coniferest"):
        from coniferest.isoforest import IsolationForest

        race(frame, "iforest", "coniferest", lambda: IsolationForest(n_jobs=CORES).fit(values).score_samples(values), 2)


def time_eif() -> None:
    if installed("isotree"):
        from isotree import IsolationForest

        frame = table(1_000_000, 10)
        values = np.ascontiguousarray(frame)
        peer = IsolationForest(ndim=10, ntrees=100, sample_size=256, missing_action="fail", nthreads=CORES)
        race(frame, "eif", "isotree", lambda: peer.fit(values).predict(values), 5)


def time_mcd() -> None:
    normal = table(100_000, 10)
    for shape, frame in (("normal", normal), ("lognormal", np.exp(normal))):
        peer = covariance.MinCovDet(random_state=0)
        race(frame, "mcd", f"on {shape} data, scikit-learn", partial(peer.fit, frame.values), 20)
        points = np.ascontiguousarray((frame - frame.median()).T)
        ours = fast_mcd(points, peer.raw_support_.mean(), 0, np.random.default_rng(0), no_progress).log_determinant
        theirs = np.linalg.slogdet(peer.raw_covariance_)[1]
        report(
            f"mcd determinant, {shape}", f"log {ours:.8f}; scikit-learn {theirs:.8f}", np.exp(ours - theirs), at_most=1
        )


def time_ocsvm() -> None:
    frame, theirs = table(100_000, 10), []
    peer = svm.OneClassSVM(nu=0.05)
    race(frame, "ocsvm", "scikit-learn", lambda: theirs.append(peer.fit_predict(frame.values) < 0), 10, nu=0.05)
    ours = flag(frame, "ocsvm", nu=0.05, threshold=0, inputs="plain")["is_outlier"].to_numpy()
    both, most = (ours & theirs[0]).sum(), max(ours.sum(), theirs[0].sum())
    report("ocsvm, the same flags", f"{both:,} of {most:,} flagged rows", both / most, at_least=0.95)


def time_sgd_ocsvm() -> None:
    half, frame = table(500_000, 10), table(1_000_000, 10)
    short, long = our_seconds(half, "sgd-ocsvm"), our_seconds(frame, "sgd-ocsvm")
    report(label("sgd-ocsvm", frame), f"{long:.3f} s; half the rows {short:.3f} s", long / short, at_most=2.2)
    tracemalloc.start()
    flag(frame, "sgd-ocsvm")
    peak, size = tracemalloc.get_traced_memory()[1], frame.memory_usage().sum()
    tracemalloc.stop()
    report(
        "sgd-ocsvm, memory", f"peak {peak / 1e6:.0f} MB allocated; table {size / 1e6:.0f} MB", peak / size, at_most=3
    )


def measure_quality() -> None:
    for folder in ("labelled", "labelled_more"):
        if not (DATA / folder).is_dir():
            print(f"There is no ../shared/data/{folder}, so its AUROC is skipped.")
            continue
        aurocs = {}
        for stem, frame, truth in adbench(folder):
            scores = {model.name: flag(frame, model.name, columns=list(frame))["outlier_score"] for model in MODELS}
            for name in ("eif", "ocsvm"):
                scores[f"plain {name}"] = flag(frame, name, columns=list(frame), inputs="plain")["outlier_score"]
            aurocs[stem] = {name: metrics.roc_auc_score(truth, score) for name, score in scores.items()}
        figures = pd.DataFrame(aurocs)
        print(figures.assign(mean=figures.mean(axis=1)).T.round(3).to_string())


PARTS = {
    "ensemble": time_ensemble,
    "lof": time_lof,
    "neighbours": time_neighbours,
    "iforest": time_iforest,
    "eif": time_eif,
    "mcd": time_mcd,
    "ocsvm": time_ocsvm,
    "sgd-ocsvm": time_sgd_ocsvm,
    "quality": measure_quality,
    "members": measure_members,
}


def main(*names: str) -> None:
    if unknown := [name for name in names if name not in PARTS]:
        sys.exit(f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(PARTS)}.")
    for name in names or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
