"""One-Class SVM (Schölkopf and others, 2001), solved by scikit-learn's libsvm."""

import numpy as np

from ...base.errors import InputError
from ...base.parameters import Parameter, Params
from ...base.values import Floats
from .boundary import GAMMA, MOST_CENTRES, NU, Boundary, gamma_for
from .gaussian import whitened
from .model import Fit, Model
from .training import INPUTS, Training

_KERNELS = {"rbf": "Radial (RBF)", "linear": "Linear", "poly": "Cubic polynomial", "sigmoid": "Sigmoid"}
_TRIAL_ROWS = 2000
_MOST_STEPS = 200_000


class OneClassSvm(Model):
    name = "ocsvm"
    label = "One-Class SVM"
    help = (
        "Draws a smooth boundary around the bulk of the rows and flags those far outside. Mild odd combinations pass."
    )
    parameters = (
        NU,
        Parameter(
            "kernel",
            "Kernel",
            "The kind of boundary. Only the radial one encloses the data.",
            "rbf",
            "choice",
            choices=_KERNELS,
        ),
        GAMMA,
        INPUTS,
    )
    scorer = Boundary

    def fit(self, training: Training, params: Params) -> Fit:
        sample = training.sample(_TRIAL_ROWS)
        boundary, effort = _solve(sample, training, params)
        if (rows := _affordable_rows(training, effort)) > sample.shape[1]:
            sample = training.sample(rows)
            boundary, _ = _solve(sample, training, params)
        scores = training.score(boundary, 0.3)
        notes = training.sampling_notes(sample)
        if boundary.kernel != "rbf":
            notes += (f"The {boundary.kernel} kernel does not enclose the data, so it misses some outliers.",)
        elif params["gamma"] and len(boundary.centres) > (0.5 + params["nu"] / 2) * sample.shape[1]:
            notes += ("Gamma is so high that most rows stand alone, and the scores say little. Lower it.",)
        return Fit(boundary, scores, boundary.automatic(scores, training), notes)


def _solve(sample: Floats, training: Training, params: Params) -> tuple[Boundary, float]:
    """The boundary, and the effort per row: the share that became support vectors, or more if they settled slowly."""
    from sklearn.svm import OneClassSVM

    kernel, rows = params["kernel"], sample.shape[1]
    gamma = 1.0 if kernel == "linear" else gamma_for(sample, training, params)
    whitener = training.whitener(params)
    sample = whitened(sample, whitener)
    training.progress(0)
    unsolvable = InputError(f"The {kernel} kernel finds no boundary for these values. Use rbf, or a lower gamma.")
    try:
        solved = OneClassSVM(nu=params["nu"], kernel=kernel, gamma=gamma, max_iter=_MOST_STEPS).fit(sample.T)
    except ValueError as error:
        raise unsolvable from error
    if solved.fit_status_ or not abs(solved.offset_[0]) < 1e200:
        raise unsolvable
    centres, weights = np.ascontiguousarray(solved.support_vectors_), solved.dual_coef_[0].copy()
    boundary = Boundary(
        centres=centres, weights=weights, offset=solved.offset_[0], kernel=kernel, gamma=gamma, whitener=whitener
    )
    return boundary, max(len(weights), solved.n_iter_ / 3) / rows


def _affordable_rows(training: Training, effort: float) -> int:
    """Solving cannot be interrupted, and both it and scoring take time in proportion to the support vectors."""
    support_vectors = min(max(1e9 / training.rows, 1000), 2500)
    return round(min(support_vectors / effort, 400_000 / training.width, MOST_CENTRES, training.rows))
