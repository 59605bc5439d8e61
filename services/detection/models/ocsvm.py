"""One-Class SVM (Schölkopf and others, 2001), solved by scikit-learn's libsvm."""

import numpy as np

from ...errors import InputError
from ...parameters import Parameter, Params
from .boundary import GAMMA, MOST_CENTRES, NU, Boundary, gamma_for
from .model import Fit, Model
from .training import Training

_KERNELS = {"rbf": "Radial (RBF)", "linear": "Linear", "poly": "Cubic polynomial", "sigmoid": "Sigmoid"}


class OneClassSvm(Model):
    name = "ocsvm"
    label = "One-Class SVM"
    help = "Draws a smooth boundary of any shape around the bulk of the rows, and flags those far outside."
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
    )
    scorer = Boundary

    def fit(self, training: Training, params: Params) -> Fit:
        from sklearn.svm import OneClassSVM

        nu, kernel = params["nu"], params["kernel"]
        sample = training.sample(_most_rows(training, nu))
        gamma = 1.0 if kernel == "linear" else gamma_for(sample, training, params)
        training.progress(0)
        try:
            solved = OneClassSVM(nu=nu, kernel=kernel, gamma=gamma, max_iter=200_000).fit(sample.T)
        except ValueError as error:
            raise InputError(f"The {kernel} kernel overflows on these values. Use rbf, or a lower gamma.") from error
        boundary = Boundary(
            centres=np.ascontiguousarray(solved.support_vectors_),
            weights=solved.dual_coef_[0].copy(),
            offset=solved.offset_[0],
            kernel=kernel,
            gamma=gamma,
        )
        scores = training.score(boundary, 0.3)
        notes = training.sampling_notes(sample)
        if kernel != "rbf":
            notes += (f"The {kernel} kernel does not enclose the data, so it misses outliers in some directions.",)
        return Fit(boundary, scores, boundary.automatic(scores, training), notes)


def _most_rows(training: Training, nu: float) -> int:
    """About nu x rows become support vectors, and both fitting and scoring take time in proportion to them."""
    support_vectors = min(max(1e9 / training.rows, 1000), 2500)
    return round(min(support_vectors / nu, max(400_000 / training.width, 2000), MOST_CENTRES))
