"""The two scikit-learn baselines, with fixed settings."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from ..base.values import Floats, Mask
from .inputs import Arm, Experiment

Maker: TypeAlias = Callable[[int], Any]
"""Makes a model for a number of classes, which is 0 for regression."""


def _linear(classes: int) -> Any:
    model = LogisticRegression(max_iter=300, tol=1e-3) if classes else Ridge()
    return make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler(), model)


def _boosted(classes: int) -> Any:
    rounds = 60 if classes <= 2 else max(15, 120 // classes)  # each round grows a tree for every class
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    return kind(
        max_iter=rounds,
        learning_rate=0.12 if rounds > 30 else 0.2,
        max_leaf_nodes=15,
        l2_regularization=1,
        early_stopping=False,
    )


BASELINES: dict[str, Maker] = {"Linear model": _linear, "Gradient boosting": _boosted}


def squared_errors(make: Maker, experiment: Experiment, arm: Arm, drawn: Mask) -> Floats:
    """Each test row's squared error, or Brier score, for a model trained on the arm's rows among those `drawn`."""
    chosen = drawn[arm.positions] if drawn[arm.positions].any() else slice(None)
    features, answers = arm.features[chosen], arm.answers[chosen]
    filled = ~np.isnan(features).all(axis=0)
    # Threads gain little at this size, and spin badly on a busy machine.
    with threadpool_limits(1, "openmp"):
        predicted = _predicted(make, experiment.classes, features[:, filled], answers, arm.test_features[:, filled])
    if not experiment.classes:
        return (predicted - experiment.test_answers) ** 2
    truth = np.eye(experiment.classes + 1)[experiment.test_answers.astype(int)]
    return (((predicted - truth[:, :-1]) ** 2).sum(axis=1) + truth[:, -1]) / 2


def _predicted(make: Maker, classes: int, features: Floats, answers: Floats, asked: Floats) -> Floats:
    """With nothing to learn from, the guess is the training mean, or the share of each class."""
    if not features.size or np.ptp(answers) == 0:
        return np.bincount(answers.astype(int), minlength=classes) / len(answers) if classes else answers.mean()
    if not classes:
        return make(0).fit(features, answers).predict(asked)
    model, chances = make(classes).fit(features, answers.astype(int)), np.zeros((len(asked), classes))
    chances[:, model.classes_] = model.predict_proba(asked)
    return chances
