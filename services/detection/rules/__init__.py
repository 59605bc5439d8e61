"""Rules: each judges one column at a time."""

from .auto import Auto
from .codes import Codes
from .iqr import Iqr
from .quantile import Quantile
from .rule import RollingRule, Rule
from .stated_range import StatedRange
from .zscore import ZScore

RULES: tuple[Rule | RollingRule | Codes, ...] = (Auto(), Iqr(), ZScore(), Quantile(), StatedRange(), Codes())
