"""What a value's neighbours say that it should be, once the cycles are taken out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.values import Floats
from .runs import Runs, at, midway, or_else
from .season import Season

_WIDE, _NEAR = 10, 5
_STEPS_ONWARD = 3
_AT_AN_END = 1.25
"""Trend and season are less sure there too."""


class Level(NamedTuple):
    values: Floats
    doubt: Floats
    """How many times less sure it is than between two adjacent values, as beside a gap or at an end."""
    jump: Floats
    """From the values before to those after. At a shift of level, either side is right."""


def level_of(runs: Runs, values: Floats, sound: Floats, slots: Floats, seasons: Sequence[Season]) -> Level:
    """Only the `sound` values have a say, and none in its own level.

    Each series weighs near against far neighbours by least squares.
    """
    before, after = runs.nearest(sound)
    left, right = at(sound, before), at(sound, after)
    back, ahead = np.maximum(slots - at(slots, before), 1), np.maximum(at(slots, after) - slots, 1)
    line = or_else(left + (right - left) * back / (back + ahead), midway(left, right))
    wide = or_else(runs.median(sound, _WIDE, others=True), line)
    toward_line, toward_near = line - wide, or_else(runs.mean(sound, _NEAR), line) - wide
    on_line, on_near = _weights(runs, sound - wide, toward_line, toward_near)
    level = wide + runs.each(on_line) * toward_line + runs.each(on_near) * toward_near
    # A pattern that drifts leaves the same error at the same phase of the cycles next door.
    for season in (season for season in seasons if not season.cycle.smoothing):
        errors = sound - level
        echo = season.phases.mean(errors, 2, weight=0.5) * runs.each(season.present)
        share = runs.total(echo * errors) / runs.total(echo**2 + 0 * errors)
        level += runs.each(np.clip(or_else(share, 0.0), 0, 1)) * echo

    # The variance of a random walk that is tied down at both neighbours, or at the only one.
    bridge = 2 / (or_else(1 / back, 0.0) + or_else(1 / ahead, 0.0))
    persistence = runs.each(np.clip(on_line + on_near / 2, 0.1, 1) ** 2)
    doubt = np.sqrt(1 + persistence * (np.minimum(bridge, 50) - 1))
    sides = runs.median(runs.bridged(sound), 1)
    jump = np.abs(runs.shifted(sides, 2) - runs.shifted(sides, -2))
    jump = np.fmax(jump, 1.5 * np.abs(level - sides))  # a little way off, the wider windows reach across it
    one_sided = np.isnan(left) | np.isnan(right)
    # At an end the trend may bend, and carry the values away from the last sound one in steps that are all alike.
    onward = runs.median(values - runs.shifted(values, -1), _STEPS_ONWARD) * np.fmin(np.fmin(back, ahead), _WIDE)
    slope = np.fmax(np.abs(midway(left, right) - wide), 2 * np.abs(onward))
    return Level(level, doubt * np.where(one_sided, _AT_AN_END, 1), np.where(one_sided, slope, jump))


def _weights(runs: Runs, target: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    first, second = first + 0 * target, second + 0 * target
    ridge = 1 + 2 / runs.sizes
    aa, ab, bb = ridge * runs.total(first**2), runs.total(first * second), ridge * runs.total(second**2)
    ay, by = runs.total(first * target), runs.total(second * target)
    # Bounded, since a neighbour that counts against a value would make an outlier of it on noise alone.
    on_first = np.clip(or_else((ay * bb - by * ab) / (aa * bb - ab**2), 0.5), 0, 1.3)
    return on_first, np.clip(or_else((by - on_first * ab) / bb, 0.0), -on_first / 2, 1 - on_first)
