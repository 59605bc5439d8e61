"""Every detector, by name."""

from ..base.errors import InputError
from .context.detector import Context
from .detector import Detector
from .model_detector import ModelDetector
from .models import MODELS
from .rules import RULES
from .seasonal.detector import Seasonal

_ALL = (*RULES, Context(), Seasonal(), *map(ModelDetector, MODELS))
METHODS: dict[str, Detector] = {method.name: method for method in _ALL}
DEFAULT_METHOD = RULES[0].name


def method_named(name: str) -> Detector:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
