"""Spells a new value like the cell that it replaces, and like the rest of its column. No digit is rounded away."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..base.texts import TEXT
from ..base.values import Floats, Ints
from ..reading.arrays import text_bytes, to_numpy, with_bytes
from ..reading.durations import in_hours
from ..reading.placement import ColumnPlace

_STUDIED = 40
_TELLING = re.compile(r"(?<![eE])[-−–(]|^\\N$")
_AS_NOUGHTS = bytes.maketrans(b"123456789", b"000000000")
_NUMBER = re.compile(
    r"(?P<indent>\s*)(?P<outer>[-+−–(]? ?)(?P<before>[^\d(+−–.<>≤≥~=\"-]*)(?P<inner>[-+−–(]?)"
    r"(?P<whole>\d+(?:[,'’ \u00a0\u202f\u2009]\d+)*|(?=\.\d))(?:\.(?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d+)?"
    r"(?P<closing>[-)]?)(?P<after>[^\d)]*?)(?P<end>\)?)(?P<margin>\s*)"
)
_SIGN_PARTS = ("outer", "inner", "closing", "end")
_SWAPPED_MARKS = str.maketrans(".,", ",.")
_DATABASE_BLANK = r"\N"


@dataclass(frozen=True)
class Spelling:
    """What the cells of a column have in common. Marks are as under a decimal point, and swapped last."""

    place: ColumnPlace
    duration: bool
    places: int = 0
    grouping: str = ""
    by_twos: bool = False
    """As in 1,23,456."""
    zeros: bool = False
    scientific: bool = False
    negative: tuple[str, ...] = ("-", "", "", "")
    blank: str = ""
    decorated: bool = False
    """Whether any cell has more than a minus sign around its digits."""

    @classmethod
    def of(cls, cells: Sequence[str], place: ColumnPlace, duration: bool) -> Self:
        """From some of the column's cells. Only the longest and the negative ones show some of its ways."""
        usual = cells[:: len(cells) // _STUDIED + 1]
        rare = [*sorted(cells, key=len)[-3:], *islice(filter(_TELLING.search, cells), 3)]
        every = [cell.translate(_marks(place)) for cell in (*usual, *rare)]
        blank = _DATABASE_BLANK if _DATABASE_BLANK in every else ""
        if duration:
            return cls(place, duration, zeros=any(re.match(r"\s*0\d:", cell) for cell in every), blank=blank)
        found = list(map(_NUMBER.fullmatch, every))
        common, numbers = list(filter(None, found[: len(usual)])), list(filter(None, found))
        signs = (tuple(number[part] for part in _SIGN_PARTS) for number in numbers)
        return cls(
            place,
            duration,
            places=_usual_places([number["fraction"] or "" for number in common]),
            grouping=next((mark[0] for number in numbers if (mark := re.search(r"\D", number["whole"]))), ""),
            by_twos=any(re.search(r",\d\d,", number["whole"]) for number in numbers),
            zeros=any(re.match(r"0\d", number["whole"]) for number in numbers),
            scientific=2 * sum(bool(number["exponent"]) for number in common) > len(common),
            negative=next((sign for sign in signs if "".join(sign).strip(" +")), cls.negative),
            blank=blank,
            decorated=any(re.search(r"^\+|[^-+.\deE]", number[0]) for number in numbers),
        )

    @property
    def is_plain(self) -> bool:
        return not (self.duration or self.grouping or self.zeros or self.scientific or self.decorated or self.blank)

    def respell(self, old: pa.Array, new: Floats) -> pa.Array:
        return for_each_outline(lambda cell, value, _: self.spell(cell, value), old, new, np.zeros(len(new), np.intp))

    def spell(self, old: str, value: float) -> str:
        """Only the outline of `old` matters, and not its digits."""
        if value != value:
            return self.blank
        swap = _marks(self.place)
        return (self._duration if self.duration else self._number)(old.translate(swap), value).translate(swap)

    def _duration(self, old: str, hours: float) -> str:
        span = timedelta(hours=hours)
        if days := re.search(r" days?,? ", old):
            return f"{span.days}{days[0]}{'0' * (span.seconds < 36_000)}{in_hours(span - timedelta(span.days))}"
        return "0" * (self.zeros and 0 <= hours < 10) + in_hours(span)

    def _number(self, old: str, value: float) -> str:
        like = _NUMBER.fullmatch(old) or _NUMBER.fullmatch("0")
        assert like is not None
        size = Decimal(repr(abs(value))).scaleb(2 * (self.place.hundredths and "%" in old)).normalize()
        if self.scientific and like["exponent"]:
            power = like["exponent"]
            digits = np.format_float_scientific(float(size), min_digits=len(like["fraction"] or ""), trim="k")
            digits = digits.replace(".e", "e").replace("e", power[0])
        elif size and not -20 < size.adjusted() < 21:
            digits = f"{size:e}"
        else:
            whole, _, fraction = f"{size:f}".partition(".")
            fraction = fraction.ljust(self.places, "0")
            groups = r"\B(?=(?:\d\d)*\d{3}$)" if self.by_twos else r"\B(?=(?:\d{3})+$)"
            digits = re.sub(groups, self.grouping, whole) + "." * bool(fraction) + fraction
        own = tuple(like[part] for part in _SIGN_PARTS)
        was_negative = bool("".join(own).strip(" +"))
        outer, inner, closing, end = own if (value < 0) == was_negative else self.negative if value < 0 else ("",) * 4
        front, back = outer + like["before"] + inner, closing + like["after"] + end
        if self.zeros:
            before_point = len(old.strip()) - len(front + back) - len(like["fraction"] or "") - ("." in old)
            whole, point, fraction = digits.partition(".")
            digits = whole.zfill(before_point) + point + fraction
        text = front + digits + back + like["margin"]
        # Several spaces line the column up, and one only follows the separator.
        indent = like["indent"]
        return (" " + text).rjust(len(old)) if len(indent) > 1 else indent + text


def for_each_outline(spell: Callable[[str, float, int], str], old: pa.Array, new: Floats, kinds: Ints) -> pa.Array:
    """`spell` on every cell, but called once for all that have the same outline, new value and kind."""
    old = old.cast(pa.string()).fill_null("")
    starts, content = text_bytes(old)
    outlines = pc.dictionary_encode(with_bytes(old, starts, content.tobytes().translate(_AS_NOUGHTS)))
    values, codes = np.unique(new, return_inverse=True)
    shape = len(outlines.dictionary), len(values), kinds.max(initial=0) + 1
    cases, codes = np.unique(
        np.ravel_multi_index((to_numpy(outlines.indices, np.int32), codes, kinds), shape), return_inverse=True
    )
    outline, value, kind = np.unravel_index(cases, shape)
    return pa.array(
        map(spell, outlines.dictionary.take(outline).to_pylist(), values[value].tolist(), kind.tolist()), TEXT
    ).take(codes)


def _marks(place: ColumnPlace) -> dict[int, int]:
    return _SWAPPED_MARKS if place.decimal == "," else {}


def _usual_places(fractions: list[str]) -> int:
    """The decimals that a short value is filled up to: 2 beside 12.50, 1 beside 12.0 and 3.25, and 0 beside 12."""
    lengths = Counter(map(len, fractions))
    if len(lengths) == 1:
        return len(fractions[0])
    filled = [len(one) for one in fractions if one.endswith("0") and 2 * lengths[len(one)] >= len(fractions)]
    return max(filled, default=min(min(lengths, default=0), 1))
