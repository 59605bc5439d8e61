"""Rules: each judges one column at a time."""

from ..detector import Detector
from .adjusted_boxplot import AdjustedBoxplot
from .auto import Auto
from .codes import Codes
from .gesd import Gesd
from .hampel import Hampel
from .iqr import Iqr
from .mad import Mad
from .quantile import Quantile
from .stated_range import StatedRange
from .zscore import ZScore

RULES: tuple[Detector, ...] = (
    Auto(),
    Iqr(),
    ZScore(),
    Mad(),
    AdjustedBoxplot(),
    Gesd(),
    Quantile(),
    StatedRange(),
    Hampel(),
    Codes(),
)
"""The first is the default."""
