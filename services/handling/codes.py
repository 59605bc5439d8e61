"""Which values a cap blanks. A code for "not measured" that was moved to a fence would pass for a reading."""

import numpy as np

from ..column import Column
from ..detection.method import Method
from ..detection.rules.auto import Auto
from ..detection.rules.likely_codes import CODE_SHAPES, code_counts, codes_in
from ..triage import triage

_UNMISTAKABLE = (-9999.0, -999.0)


def codes_to_blank(column: Column, method: Method) -> tuple[float, ...]:
    """The likely codes. To a textbook rule a lone 999 is just an outlier; Auto expects codes in later files too."""
    sample = column.sample
    if not len(sample.values):
        return ()
    found = triage(column).codes if codes_in(sample) or _repeats_far_out(column) else ()
    if not isinstance(method, Auto):
        return tuple(sorted(code.value for code in found if code.count > 1 or code.value in _UNMISTAKABLE))
    low, median = sample.values[0], sample.quantile(0.5)[0]
    unseen = [code for code in _UNMISTAKABLE if low >= 0 or (low - code) / 2 > median - low]
    return tuple(sorted({*unseen, *(code.value for code in found)}))


def _repeats_far_out(column: Column) -> bool:
    """A quick look, which spares most columns their triage."""
    repeated = CODE_SHAPES[code_counts(column.sample.values) > 2]
    if not len(repeated):
        return False
    low, high = column.distribution.quantile([0.25, 0.75])
    return bool(np.any((repeated < low - 3 * (high - low)) | (repeated > high + 3 * (high - low))))
