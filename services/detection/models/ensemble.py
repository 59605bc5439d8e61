"""Four detectors on one scale. A row takes the highest of their standardised scores.

An average would dilute the one member that can see a given outlier, and ranks would hide how far out it is.
"""

import numpy as np

from ...base.parameters import Params
from ...base.values import Floats, Ints, StoredArray
from .cutoff import automatic_cutoff
from .gaussian import whitened
from .iforest import AxisParallelForest, grow_forest
from .mcd import Ellipsoid, fit_mcd
from .model import Fit, Model, Scorer
from .stored import require, require_array
from .training import CLEAN_LEVEL, Training

MEMBERS = ("ellipse", "forest", "clusters", "neighbours")
_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 2_500_000
_CLUSTERS, _NEIGHBOURS = (16, 16), (4, 128)
"""Groups, and random rows in each."""
_UNUSUAL = 2.5
"""A member's vote: its score is this many interquartile ranges above its median."""
_CLEAN_TOP = 3.0
"""About the most that a member gives a row of clean normal data."""
_LEAST_NEIGHBOUR_RANGE = 0.35


class EnsembleScorer(Scorer):
    ellipsoid: Ellipsoid
    forest: AxisParallelForest
    crowd: StoredArray
    """For the clusters member: groups of rows, divided by `deviations`, so small that they seldom hold an outlier."""
    deviations: StoredArray
    neighbours: StoredArray
    """Larger groups of rows, whitened by the ellipsoid. They trace clusters and curves."""
    medians: StoredArray
    ranges: StoredArray

    def member_scores(self, points: Floats) -> Floats:
        """Members x points, each in interquartile ranges above that member's median."""
        from .kernels.products import nearest_of_few

        white = whitened(points, self.ellipsoid.whitener)
        raw = [
            np.sqrt(self.ellipsoid.from_centre(white)),
            np.log(self.forest.score(points)),
            nearest_of_few(self.crowd, points / self.deviations[:, None], True),
            nearest_of_few(self.neighbours, white, False),
        ]
        return (np.stack(raw) - self.medians[:, None]) / self.ranges[:, None]

    def score(self, points: Floats) -> Floats:
        return self.member_scores(points).max(axis=0)

    def votes(self, points: Floats) -> Ints:
        """How many members find each point unusual."""
        return (self.member_scores(points) > _UNUSUAL).sum(axis=0)

    def check(self, width: int) -> None:
        self.ellipsoid.check(width)
        self.forest.check(width)
        for groups in (self.crowd, self.neighbours):
            require_array("a group of rows", groups, np.float64, range(1, 65), range(2, 1025), width)
        require_array("deviations", self.deviations, np.float64, width)
        require_array("medians", self.medians, np.float64, len(MEMBERS))
        require_array("ranges", self.ranges, np.float64, len(MEMBERS))
        require(min(self.deviations.min(), self.ranges.min()) > 1e-30, "a spread is not positive")

    @property
    def cost(self) -> int:
        return self.ellipsoid.cost + self.forest.cost + self.crowd.size + self.neighbours.size


class Ensemble(Model):
    name = "ensemble"
    label = "Ensemble"
    common = True
    help = "Asks four different methods and flags rows that any of them finds clearly strange. Start here."
    scorer = EnsembleScorer
    unit_free = True

    def fit(self, training: Training, params: Params) -> Fit:
        sample = training.sample(min(_SAMPLE_ROWS, _SAMPLE_CELLS // training.width))
        scorer = _standardised(_fit_members(sample, training), sample, training)
        scores = training.score(scorer, 0.3)
        automatic = max(_CLEAN_TOP, automatic_cutoff(scores, training.clean_top(scorer), 2.6, 4.5))
        return Fit(scorer, scores, automatic, training.sampling_notes(sample))


def _fit_members(sample: Floats, training: Training) -> EnsembleScorer:
    random = training.random()
    # The ridge keeps departures from an exact relation that are mere rounding from outscoring real outliers.
    ellipsoid = fit_mcd(sample, 0.75, random, training.span(0, 0.15), starts=20, ridge=1e-3).ellipsoid
    deviations = np.clip(sample, -20, 20).std(axis=1).clip(1e-3)
    neighbours = [whitened(group.T, ellipsoid.whitener).T for group in _draw(sample, _NEIGHBOURS, random)]
    return EnsembleScorer(
        ellipsoid=ellipsoid,
        forest=grow_forest(sample, 100, 256, training.seed, training.span(0.15, 0.25)),
        crowd=_draw(sample, _CLUSTERS, random) / deviations,
        deviations=deviations,
        neighbours=np.array(neighbours, order="C"),
        medians=np.zeros(len(MEMBERS)),
        ranges=np.ones(len(MEMBERS)),
    )


def _standardised(scorer: EnsembleScorer, sample: Floats, training: Training) -> EnsembleScorer:
    """Measures each member from its median in interquartile ranges, widened where chance alone gives a long tail."""
    training.progress(0.25)
    few = sample[:, :: -(-sample.shape[1] // 10_000)].copy()
    low, medians, high = np.quantile(scorer.member_scores(few), [0.25, 0.5, 0.75], axis=1)
    training.progress(0.28)
    clean_medians, clean_tops = np.quantile(scorer.member_scores(training.clean_points()), [0.5, CLEAN_LEVEL], axis=1)
    least = np.maximum((clean_tops - clean_medians) / _CLEAN_TOP, 0.02)
    # A normal cloud covers the gaps between clusters, which are what this member is there to notice.
    least[MEMBERS.index("neighbours")] = _LEAST_NEIGHBOUR_RANGE
    return scorer.model_copy(update={"medians": medians, "ranges": np.maximum(high - low, least)})


def _draw(sample: Floats, shape: tuple[int, int], random: np.random.Generator) -> Floats:
    """Groups x rows x columns. A group holds at most a quarter of a small table, so that it can miss the outliers."""
    groups, size = shape
    count = sample.shape[1]
    return np.stack(
        [sample.T[random.choice(count, max(2, min(size, count // 4)), replace=False)] for _ in range(groups)]
    )
