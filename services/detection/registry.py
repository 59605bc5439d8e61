"""Every method, by name."""

from ..base.errors import InputError
from ..base.parameters import Parameter
from .method import Method
from .models import MODELS
from .models.model import Model
from .rules import RULES

METHODS: dict[str, Method] = {method.name: method for method in (*RULES, *MODELS)}
DEFAULT_METHOD = RULES[0].name

SCORE_CUTOFF = Parameter("threshold", "Score cut-off", "Rows that score higher are flagged.", None)
SHARE_CUTOFF = Parameter(
    "share", "Share of rows", "0.01 flags the strangest 1%.", None, minimum=0, maximum=0.5, slider=(0, 0.2, 0.001)
)


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def parameters_of(method: Method) -> tuple[Parameter, ...]:
    """A model's cut-off is kept apart from its fit; with neither cut-off given, it is automatic."""
    return (SCORE_CUTOFF, SHARE_CUTOFF, *method.parameters) if isinstance(method, Model) else method.parameters
