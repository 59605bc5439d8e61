"""Minimum Covariance Determinant, or Elliptic Envelope: the squared distance from a robustly fitted ellipsoid."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...base.parallel import Progress
from ...base.parameters import Parameter, Params
from ...base.values import Floats, Mask, StoredArray
from ...base.wording import listing
from .covariance import Covariance, fast_mcd
from .cutoff import skew_adjusted
from .gaussian import whitened
from .model import Fit, Model, Scorer
from .stored import require_array
from .training import Training

_MOST_CELLS = 2_500_000
_FEWEST_ROWS = 10_000
_LEVEL = 0.975
_REWEIGHTINGS = 20
_GROWTH = (0.8, 0.8) + (0.9,) * 6
"""The share of the accepted rows in each refit. It starts low, so that gross errors stand out before they get a say."""
_MOST_OUTLIERS, _FARTHEST_CLUSTER = 0.2, 10
"""A larger share of the rows is a cluster, if within this many radii of the ellipse."""
_MOST_TAIL, _GAP = 0.05, 1.25
"""A skewed table's tail is followed until this share is left, or the next distance is this many times the last."""


class Ellipsoid(Scorer):
    whitener: StoredArray
    centre: StoredArray
    """After whitening."""

    def score(self, points: Floats) -> Floats:
        return self.from_centre(whitened(points, self.whitener))

    def from_centre(self, white: Floats) -> Floats:
        from .kernels.products import squared_distances

        return squared_distances(self.centre[None], white)[0]

    def check(self, width: int) -> None:
        require_array("whitener", self.whitener, np.float64, width, width)
        require_array("centre", self.centre, np.float64, width)

    @property
    def cost(self) -> int:
        return 2 * self.whitener.size + 50


class MinimumCovarianceDeterminant(Model):
    name = "mcd"
    label = "Minimum Covariance Determinant"
    help = "Fits an ellipse to the bulk of the rows and flags those far outside. Suits one bell-shaped cloud."
    parameters = (
        Parameter(
            "support_fraction",
            "Share taken as clean",
            "The share of rows that shapes the ellipse. Leave empty to start from half and let the data decide.",
            None,
            "number",
            0.5,
            1,
        ),
        Parameter(
            "limit",
            "Automatic cut-off",
            "The textbook chi-square limit flags 2.5% of bell-shaped data, and a third or more of skewed data.",
            "adjusted",
            "choice",
            choices={"adjusted": "Adjusted for skew", "chi-square": "Chi-square, 97.5%"},
        ),
    )
    scorer = Ellipsoid
    unit_free = True

    def fit(self, training: Training, params: Params) -> Fit:
        sample = training.sample(max(_FEWEST_ROWS, _MOST_CELLS // training.width))
        estimate = fit_mcd(sample, params["support_fraction"], training.random(), training.span(0, 0.8))
        adjusted, tightest = params["limit"] == "adjusted", estimate
        if adjusted and params["support_fraction"] is None:
            estimate = _grown(estimate, sample, training.span(0.8, 0.8))
        notes = training.sampling_notes(sample)
        if tied := [name for name, is_tied in zip(training.names, estimate.tied, strict=True) if is_tied]:
            notes += (f"Judged alone, since one value fills too many rows to fit an ellipse: {listing(tied, 5)}.",)
        if estimate.shrinkage:
            notes += ("There are few rows for this many columns, so the ellipse was made rounder than the data.",)
        if estimate.rank < training.width:
            notes += ("In most rows some columns follow exactly from others; any row that breaks this is flagged.",)
        scores = training.score(estimate.ellipsoid, 0.8)
        limit = chi_square(_LEVEL, estimate.rank)
        automatic = _adjusted(limit, scores, skewed=estimate is not tightest) if adjusted else limit
        if training.rows >= 50 and (scores > automatic).mean() > 0.15:
            notes += ("The rows are not one bell-shaped cloud. The Ensemble suits skewed or clustered data better.",)
        whitener = estimate.ellipsoid.whitener
        own = {"centre": np.linalg.solve(whitener, estimate.ellipsoid.centre), "precision": whitener.T @ whitener}
        return Fit(estimate.ellipsoid, scores, automatic, notes, training.gaussian.model_copy(update=own))


@dataclass(frozen=True)
class McdEstimate:
    ellipsoid: Ellipsoid
    rank: int
    tied: Mask
    shrinkage: float


def fit_mcd(
    points: Floats,
    support: float | None,
    random: np.random.Generator,
    progress: Progress,
    *,
    starts: int = 150,
    ridge: float = 0.0,
) -> McdEstimate:
    """The reweighted MCD. Columns so tied that the subset would collapse onto one value keep their scaled units."""
    width, count = points.shape
    tied = _commonest_share(points) > 0.8 * (support or 0.5)
    whitener, centre, rank, shrinkage = np.eye(width), np.zeros(width), int(tied.sum()), 0.0
    if not tied.all():
        free = points[~tied]
        shrinkage = max(0.0, 1 - count / (3 * len(free)))
        share = support or min(math.ceil((count + len(free) + 1) / 2) / count, 0.75 if shrinkage else 1)
        raw = fast_mcd(free, share, shrinkage, random, progress, starts)
        estimate, stretch = _reweight(raw, free, share, shrinkage)
        whitener[np.ix_(~tied, ~tied)] = estimate.whitener / np.sqrt(stretch + ridge / estimate.variances)[:, None]
        centre[~tied] = estimate.centre
        rank += estimate.rank
    return McdEstimate(Ellipsoid(whitener=whitener, centre=whitener @ centre), rank, tied, shrinkage)


def _adjusted(limit: float, scores: Floats, *, skewed: bool) -> float:
    """The limit, raised along a long tail. Rows too many to be outliers are a cluster, unless very far away."""
    crowd, top = np.quantile(scores, [1 - _MOST_OUTLIERS, 1 - _MOST_TAIL], method="lower")
    limit = max(limit, min(crowd, _FARTHEST_CLUSTER**2 * limit))
    if skewed:
        tail = np.sort(np.append(scores[(scores > limit) & (scores <= top)], limit))
        limit = tail[np.argmax(np.diff(np.log(tail), append=np.inf) > 2 * math.log(_GAP))]
    return skew_adjusted(limit, scores)


def _grown(tightest: McdEstimate, points: Floats, progress: Progress) -> McdEstimate:
    """Refits, a little at a time, to most of the rows that the adjusted limit accepts.

    The tightest half of a skewed or clustered table is so thin that its other rows outscore gross errors.
    """
    estimate, free, steps = tightest, ~tightest.tied, _finest_steps(points[~tightest.tied])
    for share in _GROWTH:
        progress(0)
        scores, limit = estimate.ellipsoid.score(points), chi_square(_LEVEL, estimate.rank)
        accepted = scores[scores <= _adjusted(limit, scores, skewed=estimate is not tightest)]
        if np.quantile(accepted, _GROWTH[-1]) <= limit:
            break
        kept = points.compress(scores <= max(limit, np.quantile(accepted, share)), axis=1)
        # Tied columns stay apart, in units that widen to their spread among these rows.
        whitener, centre = np.diag(1 / np.sqrt((kept**2).mean(axis=1).clip(1))), np.zeros(len(points))
        if free.any():
            shape = Covariance.of(kept[free], estimate.shrinkage).allowing(steps)
            whitener[np.ix_(free, free)] = shape.whitener / math.sqrt(_consistency(_LEVEL, shape.rank))
            centre[free] = shape.centre
            estimate = replace(estimate, rank=shape.rank + int(estimate.tied.sum()))
        estimate = replace(estimate, ellipsoid=Ellipsoid(whitener=whitener, centre=whitener @ centre))
    return estimate


def chi_square(level: float, degrees: int) -> float:
    from scipy.special import chdtri

    return float(chdtri(degrees, 1 - level))


def _reweight(raw: Covariance, points: Floats, share: float, shrinkage: float) -> tuple[Covariance, float]:
    """Refits to every point that the raw ellipsoid accepts; also the factor by which that covariance is too small."""
    steps = _finest_steps(points)
    estimate, stretch, fitted_on = raw.allowing(steps), _consistency(share, raw.rank), share * points.shape[1]
    for _ in range(_REWEIGHTINGS):
        # An ellipsoid from few rows is too tight for the rows it has not seen, and shuts out a third of clean data.
        # So there the limit is widened, and the rows let back in get a say, until no more come.
        slack = _small_sample_slack(fitted_on, estimate.rank)
        few = slack > 1.06
        accepted = estimate.distances(points) <= chi_square(_LEVEL, estimate.rank) * stretch * (slack if few else 1)
        estimate = Covariance.of(points.compress(accepted, axis=1), shrinkage).allowing(steps)
        stretch = _consistency(_LEVEL, estimate.rank)
        if not few or accepted.sum() == fitted_on:
            break
        fitted_on = accepted.sum()
    return estimate, stretch


def _small_sample_slack(rows: float, degrees: int) -> float:
    """The limit for a new row's distance from an ellipsoid fitted on `rows` (Hotelling's), over the chi-square one."""
    from scipy.special import fdtri

    spare = max(rows - degrees, degrees / 2, 2)
    return (rows + 1) * degrees / spare * float(fdtri(degrees, spare, _LEVEL)) / chi_square(_LEVEL, degrees)


def _consistency(share: float, degrees: int) -> float:
    """How much the covariance of the central `share` of a normal distribution falls short (Croux and Haesbroeck)."""
    from scipy.special import chdtr

    return share / float(chdtr(degrees + 2, chi_square(share, degrees)))


def _commonest_share(points: Floats) -> Floats:
    """For each column, the share of the points that repeat its commonest value."""
    few = points[:, :: 1 + points.shape[1] // 20_000]
    return np.array([np.unique_counts(line).counts.max() - 1 for line in few]) / (few.shape[1] - 1)


def _finest_steps(points: Floats) -> Floats:
    """For each column, the least gap between two values: its rounding, up to a tenth of its spread."""
    return np.array([np.diff(np.unique(line[:5000])).min(initial=0.1) for line in points])
