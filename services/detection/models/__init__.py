"""Multivariate methods: each learns a score per row, higher for stranger rows."""

from .eif import ExtendedIsolationForest
from .ensemble import Ensemble
from .iforest import IsolationForest
from .lof import LocalOutlierFactor
from .mcd import MinimumCovarianceDeterminant
from .model import Model
from .ocsvm import OneClassSvm
from .sgd_ocsvm import SgdOneClassSvm

MODELS: tuple[Model, ...] = (
    Ensemble(),
    LocalOutlierFactor(),
    IsolationForest(),
    ExtendedIsolationForest(),
    MinimumCovarianceDeterminant(),
    OneClassSvm(),
    SgdOneClassSvm(),
)
