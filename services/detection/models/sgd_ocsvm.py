"""One-Class SVM by stochastic gradient descent, on a Nyström approximation of the radial kernel."""

import numpy as np

from ...base.parameters import Parameter, Params
from ...base.values import Floats
from .boundary import GAMMA, NU, Boundary, gamma_for
from .gaussian import whitened
from .model import Fit, Model
from .training import INPUTS, Training

_MOST_ROWS = 100_000
_STEPS = 100_000
_BATCH = 2000


class SgdOneClassSvm(Model):
    name = "sgd-ocsvm"
    label = "SGD One-Class SVM"
    help = "A quicker approximation of the One-Class SVM, for very large tables. Mild odd combinations pass."
    parameters = (
        NU,
        GAMMA,
        Parameter(
            "n_components",
            "Landmarks",
            "How many random rows the boundary is built from. More are slower and closer to exact.",
            200,
            "integer",
            2,
            2000,
        ),
        INPUTS,
    )
    scorer = Boundary

    def fit(self, training: Training, params: Params) -> Fit:
        sample, random = training.sample(min(_MOST_ROWS, 5_000_000 // training.width)), training.random()
        whitener = training.whitener(params)
        sample = whitened(sample, whitener)
        count = min(params["n_components"], sample.shape[1])
        centres = sample[:, random.choice(sample.shape[1], count, replace=False)].T.copy()
        landmarks = Boundary(
            centres=centres, weights=np.zeros(count), offset=0, gamma=gamma_for(sample, training, params)
        )
        weights = _descend(landmarks, sample, params["nu"], training)
        unplaced = landmarks.model_copy(update={"weights": weights, "whitener": whitener})
        scores = training.score(unplaced, 0.4)
        # The descent leaves the offset far from settled, but for given weights the best one is the nu quantile.
        boundary = unplaced.model_copy(update={"offset": float(np.quantile(-scores, params["nu"]))})
        scores += boundary.offset
        return Fit(boundary, scores, boundary.automatic(scores, training), training.sampling_notes(sample))


def _descend(landmarks: Boundary, sample: Floats, nu: float, training: Training) -> Floats:
    """The weight of each landmark. Rows are mapped a batch at a time, so memory does not grow with the table."""
    from sklearn.linear_model import SGDOneClassSVM

    variances, axes = np.linalg.eigh(landmarks.similarities(landmarks.centres.T.copy()))
    kept = variances > 1e-6 * variances[-1]
    nystroem = axes[:, kept] / np.sqrt(variances[kept])
    descent = SGDOneClassSVM(nu=nu, average=True, shuffle=False, random_state=training.seed)
    random = training.random()
    order = np.resize(random.permutation(sample.shape[1]), min(_STEPS, max(2 * _BATCH, 20 * sample.shape[1])))
    for start in range(0, len(order), _BATCH):
        training.progress(0.4 * start / len(order))
        descent.partial_fit(landmarks.similarities(sample.take(order[start : start + _BATCH], axis=1)).T @ nystroem)
    # Times nu x rows, the scores are on the scale of the exact One-Class SVM.
    return np.asarray(nystroem @ descent.coef_.ravel() * nu * sample.shape[1])
