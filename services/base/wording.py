"""How numbers and lists read in a sentence."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass


def number(value: float, digits: int = 4) -> str:
    """To `digits` significant figures, but never rounding away the digits before the point."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    size = math.floor(math.log10(abs(value)))
    if size >= 16 or size < -5:
        return f"{value:.{digits}g}"
    text = f"{value:,.{max(0, digits - 1 - size)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def exact(value: float) -> str:
    """As the user would have typed it."""
    return number(value, 12)


@dataclass(frozen=True)
class Notation:
    """How the values of one column read. The default is that of `number`."""

    least_digits: int = 1
    """The significant figures that it takes to tell the values apart."""
    commas: bool = True

    def __call__(self, value: float, digits: int = 4) -> str:
        text = number(value, max(digits, self.least_digits))
        return text if self.commas else text.replace(",", "")

    def exact(self, value: float) -> str:
        return self(value, 12)

    def pair(self, before: float, after: float, digits: int = 4) -> tuple[str, str]:
        """Two numbers, with up to two more digits where the usual ones would hide that they differ."""
        usual = max(digits, self.least_digits)
        digits = next((n for n in range(usual, usual + 3) if self(before, n) != self(after, n)), usual)
        return self(before, digits), self(after, digits)


pair = Notation().pair


def round_step(rough: float, whole: bool = False) -> float:
    """The next of 1, 2, 2.5 and 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(rough))
    steps = (multiple * power for multiple in (1, 2, 2.5, 5, 10))
    step = next(step for step in steps if step >= rough * 0.999 and not (whole and step == 2.5))
    return max(step, 1.0) if whole else step


def percent(part: float, whole: float = 1.0) -> str:
    share = 100 * part / whole if whole else 0.0
    if 0 < share < 0.01:
        return "under 0.01%"
    if 99.5 <= share < 100:
        return f"{min(share, 99.9):.1f}%"
    return f"{number(share, 2 if abs(share) >= 1 else 1)}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[str], most: int = 3, last: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {last} ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)


def ago(timestamp: float) -> str:
    """Relative, because the server does not know the reader's time zone."""
    seconds = time.time() - timestamp
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    return next((f"{counted(int(seconds // size), unit)} ago" for unit, size in units if seconds >= size), "just now")
