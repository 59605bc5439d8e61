"""Every handling, by name."""

from ..base.errors import InputError
from .cap import Cap
from .discretise import Discretise
from .handling import Handling
from .impute import Impute
from .simple import Flag, Missing, Trim

HANDLINGS: dict[str, Handling] = {h.name: h for h in (Cap(), Flag(), Trim(), Missing(), Impute(), Discretise())}
DEFAULT_HANDLING = Flag.name


def handling_named(name: str) -> Handling:
    if name not in HANDLINGS:
        raise InputError(f"There is no handling {name!r}. Choose from: {', '.join(HANDLINGS)}.")
    return HANDLINGS[name]
