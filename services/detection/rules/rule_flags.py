"""The flags of a rule whose fences are fixed numbers, for the whole column or for each group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.lazy import lazy
from ...base.parallel import each
from ...base.values import Mask, Rows
from ...base.wording import counted, listing
from ...stats.sorted_values import SortedValues
from ...tables.groups import SMALLEST_GROUP
from ...tables.outer_rows import WORTHWHILE_FROM, outer_rows
from ..explanations import Advice
from ..fenced import FencedFlags
from ..flags import ColumnFences, Detection, End, Flags
from ..settings import DetectorSettings
from .ranks import value_at

if TYPE_CHECKING:
    from .rule import Rule

_GROUPS_ASKED = 24
_PROBES = np.arange(65)[:, None]


class RuleDetection(Detection):
    fences: dict[str, ColumnFences]

    def suits(self, step: DetectorSettings) -> bool:
        return set(self.fences) == set(step.columns) and all(
            len(f.group_lower) == len(f.group_upper) == len(self.groups) and f.lower <= f.upper
            for f in self.fences.values()
        )


@dataclass(frozen=True, eq=False)
class RuleFlags(FencedFlags):
    rule: "Rule"

    def learned_fences(self, name: str) -> ColumnFences | None:
        return self.detection.fences.get(name)

    def fences(self, name: str, rows: Rows) -> tuple[Any, Any]:
        if fixed := self.fixed_fences(name):
            return fixed
        (lower, upper), codes = self._group_fences[name], self.groups.codes[rows].astype(np.intp)
        return lower.take(codes), upper.take(codes)

    @lazy
    def _group_fences(self) -> dict[str, Any]:
        return {name: self.group_fences(name) for name in self.step.columns}

    @property
    def _few(self) -> str:
        """A saved recipe may have had another limit."""
        return f"fewer than {SMALLEST_GROUP}" if self.is_training else "too few"

    def inliers(self, name: str) -> SortedValues:
        """With groups, these are the values within the overall fences."""
        fences = self.detection.fences[name]
        return self.table[name].ordered.between(fences.lower, fences.upper)

    def grouped_inliers(self, name: str) -> SortedValues:
        return self.groups.sorted(self.table[name]).between(*self._group_fences[name])

    def indexed(self) -> Flags:
        return _Indexed(self.step, self.detection, self.table, self.rule, is_training=self.is_training)

    def moved(self, name: str, end: End, position: float) -> dict[str, Any]:
        ordered, params = self.table[name].ordered, self.step.params_for(name)
        if len(ordered.values) < 2:
            return {}
        return {self.rule.moves[end]: self.rule.setting_for(ordered, params, end, position)}

    def where(self, name: str) -> str:
        if not (fixed := self.fixed_fences(name)):
            return f"outside the fences of their {self.step.grouping} group"
        (lower, upper), values, write = fixed, self.table[name].distribution, self.table[name].notation
        sides = {
            f"below {write(lower)}": values.rank(lower) > 0,
            f"above {write(upper)}": values.rank(upper, "right") < values.count,
            "infinite": values.infinite > 0,
        }
        found = " or ".join(side for side, crossed in sides.items() if crossed)
        return "that are infinite" if found == "infinite" else found

    def in_detail(self, description: str) -> str:
        bounds = "; ".join(
            f"{name}: {' to '.join(map(self.table[name].notation.exact, (f.lower, f.upper)))}"
            for name, f in self.detection.fences.items()
        )
        small = f" (groups of {self._few} values used the overall fences)" * bool(self.step.group_by)
        return super().in_detail(description + f" ({bounds})" * self.rule.stated) + small

    def advice(self, name: str) -> Iterator[Advice]:
        ordered, params = self.table[name].ordered, self.step.params_for(name)
        for end in self.rule.ignored(self.step) if self.rule.stated else ():
            if params[end] is not None:
                bound, side = self.table[name].notation.exact(params[end]), "high" if end == "lower" else "low"
                yield Advice(f"The {end} bound of {bound} for {name} is not used, as only {side} values are checked.")
        if self.step.group_by:
            yield from self._on_groups(name, self.detection.fences[name])
            if self.is_training and self.table.size and not self.rule.stated:
                yield from self._within_groups(name)
        elif self.is_training and (found := self.rule.advice(name, ordered, params, self.rule.fences(ordered, params))):
            yield found

    def _on_groups(self, name: str, fences: ColumnFences) -> Iterator[Advice]:
        slots, filled = self.slots[:-1], self.groups.sorted(self.table[name]).counts
        small = int(np.isin(slots[filled[:-1] > 0], fences.small_groups).sum())
        unseen = int(np.sum(slots == len(self.detection.groups)))
        causes = {
            f"{counted(small, 'group')} with {self._few} values to learn from": small,
            f"{counted(unseen, 'group')} not seen in training": unseen,
            f"{counted(int(filled[-1]), 'row')} with no {' or '.join(self.step.group_by)}": filled[-1],
        }
        if found := [cause for cause, count in causes.items() if count]:
            overall = " and ".join(map(self.table[name].notation, (fences.lower, fences.upper)))
            yield Advice(f"The overall fences, {overall}, serve {listing(found)}.")
        flat = np.flatnonzero(np.isinf(self._group_fences[name]).all(axis=0) & (filled > 0))
        if len(flat) and not self.rule.stated:
            where = f"{counted(len(flat), 'group')} ({listing(map(self.groups.name, flat.tolist()))})"
            yield Advice(f"In {where}, {self.rule.label} finds no spread in {name} and flags nothing.")

    def _within_groups(self, name: str) -> Iterator[Advice]:
        """The rule's advice for one group of each kind. It is asked of the smallest, and those with the widest gap."""
        grouped, inliers = self.groups.sorted(self.table[name]), self.grouped_inliers(name)
        params, has_fence = self.step.params_for(name), np.isfinite(self._group_fences[name]).any(axis=0)
        fenced = np.flatnonzero(((grouped.counts >= SMALLEST_GROUP) & has_fence)[:-1])
        probes = value_at(inliers, _PROBES * (inliers.counts - 1) // _PROBES[-1])
        with np.errstate(all="ignore"):
            steps = np.abs(np.diff([probes, np.log(np.abs(probes))], axis=1))
            steps[~np.isfinite(steps)] = 0
            widest = np.argsort(-np.fmax(*steps.max(axis=1) / steps.sum(axis=1))[fenced])[:_GROUPS_ASKED]
        codes = dict.fromkeys(fenced[[*widest, *np.argsort(grouped.counts[fenced], kind="stable")[:1]]].tolist())
        found: dict[str, list[Advice]] = {}
        for code in codes:
            own = grouped.remember(("group", code), partial(SortedValues.of_ascending, grouped.group(code)))
            called = f"{name} ({self.step.grouping} {self.groups.name(code)})"
            advice = self.rule.advice(called, own, params, self.rule.fences(own, params))
            if advice and not advice.minor:
                kind = advice.text.partition(called)[2].lstrip().partition(" ")[0]  # the word after the name
                found.setdefault(kind, []).append(advice)
        for first, *others in found.values():
            more = f" The same holds in at least {counted(len(others), 'other group')}." * bool(others)
            yield first._replace(text=first.text + more)


class _Indexed(RuleFlags):
    """The flagged values are the two ends of the sorted column, so no row has to be looked at."""

    def count(self, name: str) -> int:
        ordered = self.table[name].ordered
        inliers = self.grouped_inliers(name) if self.step.group_by else self.inliers(name)
        return len(ordered.values) + ordered.infinite - int(inliers.counts.sum())

    def mask(self, names: Sequence[str]) -> Mask:
        table = self.table
        if table.size < WORTHWHILE_FROM or self.step.group_by:
            return super().mask(names)
        if any(table[name].ordered.infinite or not self.inliers(name).counts[0] for name in names):
            return super().mask(names)
        found = np.zeros(table.size, dtype=bool)

        def mark(name: str) -> None:
            column, inliers = table[name], self.inliers(name)
            found[outer_rows(column, int(inliers.starts[0]), top=False)] = True
            found[outer_rows(column, len(inliers.values) - int(inliers.stops[0]), top=True)] = True

        each(mark, names)
        return found
