"""Which values a cap or a binning blanks. A code for "not measured" that was moved would pass for a reading."""

import numpy as np

from ..detection.flags import Flags
from ..detection.registry import method_named
from ..detection.rules.likely_codes import CODE_SHAPES, code_counts, codes_in, without_codes
from ..detection.triage import triage
from ..stats.sorted_values import SortedValues
from ..tables.column import Column

_UNMISTAKABLE = (-9999.0, -999.0)
_USUAL = (*_UNMISTAKABLE, -99.0, 999.0, 9999.0)


def codes_to_blank(flags: Flags, name: str) -> tuple[float, ...]:
    """The likely codes. Unless the detector expects codes, in later files too, a lone 999 is just an outlier."""
    column = flags.table[name]
    ordered = column.ordered
    if not len(ordered.values):
        return ()
    found = triage(column).codes if codes_in(ordered) or _repeats_far_out(column) else ()
    if not method_named(flags.step.method).expects_codes:
        return tuple(sorted(code.value for code in found if code.count > 1 or code.value in _UNMISTAKABLE))
    return tuple(sorted({*_out_of_reach(without_codes(ordered)), *(code.value for code in found)}))


def _out_of_reach(real: SortedValues) -> list[float]:
    """The usual codes that no later reading of such values would come near."""
    low, median, high = (float(real.quantile(share)[0]) for share in (0, 0.5, 1))
    below = [code for code in _USUAL if code < 0 and (low >= 0 or low - code > 2 * (median - low))]
    return below + [code for code in _USUAL if code > 0 and code > 5 * max(high, high - low)]


def _repeats_far_out(column: Column) -> bool:
    """A quick look, which spares most columns their triage."""
    repeated = CODE_SHAPES[code_counts(column.ordered.values) > 2]
    if not len(repeated):
        return False
    low, high = column.distribution.quantile([0.25, 0.75])
    return bool(np.any((repeated < low - 3 * (high - low)) | (repeated > high + 3 * (high - low))))
