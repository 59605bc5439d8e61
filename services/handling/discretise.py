"""Discretising: every value becomes the middle of its bin, so the column keeps its units."""

import math
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..base.errors import InputError
from ..base.literals import literal
from ..base.parameters import Parameter, Params
from ..base.values import Floats
from ..base.wording import counted
from ..detection.detector import Detector
from ..detection.flags import Flags
from ..stats.distribution import Distribution
from ..stats.precision import tidied
from ..tables.groups import SMALLEST_GROUP
from .codes import codes_to_blank
from .handling import ColumnTreatment, Handling, Targets, When

MOST_BINS = 1000


class Bins(ColumnTreatment):
    """A bin includes its lower edge, and the border bins take all beyond them."""

    edges: tuple[float, ...] = ()
    group_edges: tuple[tuple[float, ...], ...] = ()
    tidy: bool = False
    """Whether a middle is 12.15 and not 12.149999999999999. A later step of a format 1 recipe may depend on that."""

    @property
    def middles(self) -> Floats:
        """With no edges there is one bin, whose values become blank."""
        low, high = np.array([self.edges[:-1], self.edges[1:]] if self.edges else [[np.nan]] * 2)
        exact = low / 2 + high / 2
        return np.clip(tidied(exact), low, np.maximum(np.nextafter(high, -np.inf), exact)) if self.tidy else exact

    def in_group(self, slot: int) -> Self:
        edges = self.group_edges[slot] if slot < len(self.group_edges) else self.edges
        return self.model_copy(update={"edges": edges, "group_edges": ()})

    def suits(self, groups: int) -> bool:
        return len(self.group_edges) in (0, groups) and all(len(own) != 1 for own in (self.edges, *self.group_edges))

    def binned(self, values: Floats) -> Floats:
        return self.middles[np.searchsorted(self.edges[1:-1], values, "right")]


class Discretise(Handling):
    name, label, verb = "discretise", "Discretise", "Binned"
    advantage, cost = "Tames any extreme", "blurs every value"
    parameters = (
        Parameter(
            "binning",
            "Bins of",
            "Each value becomes the middle of its bin.",
            "width",
            kind="choice",
            choices={"width": "Equal width", "frequency": "Equal frequency", "edges": "Given edges"},
        ),
        Parameter(
            "bins",
            "Number of bins",
            "Outliers go into the first and the last.",
            10,
            kind="integer",
            minimum=2,
            maximum=MOST_BINS,
            only_if={"binning": ("width", "frequency")},
        ),
        Parameter(
            "edges", "Edges", "Rising, such as 0, 18, 65, 100.", None, kind="numbers", only_if={"binning": ("edges",)}
        ),
    )
    learned = Bins
    every_value = needs_fences = True

    def check(self, options: Params) -> None:
        edges = options["edges"] or ()
        rising = 2 <= len(edges) <= MOST_BINS + 1 and all(low < high for low, high in pairwise(edges))
        if options["binning"] == "edges" and not rising:
            raise InputError(f"Edges must be 2 to {MOST_BINS + 1:,} rising numbers, such as 0, 18, 65, 100.")

    def single_column(self, options: Params) -> str | None:
        return "Given edges belong to one column" if options.get("binning") == "edges" else None

    def completed(self, options: Params, detector: Detector, column: Distribution) -> dict[str, Any]:
        if not self.single_column(options) or options.get("edges") is not None:
            return {**options}
        quartiles = column.quantile([0.01, 0.25, 0.5, 0.75, 0.99]) if column.count else np.zeros(1)
        edges = sorted({float(f"{edge:.3g}") for edge in quartiles})
        return {**options, "edges": edges if len(edges) > 1 else [edges[0], edges[0] + max(abs(edges[0]), 1)]}

    def learn(self, flags: Flags, name: str, options: Params) -> Bins:
        edges, own = tuple(_edges(flags.inliers(name).group(0), options).tolist()), []
        if flags.step.group_by and options["binning"] != "edges":
            inliers, sizes = flags.grouped_inliers(name), flags.groups.sorted(flags.table[name]).counts
            for group, large in enumerate(sizes[:-1] >= SMALLEST_GROUP):
                own.append((large and tuple(_edges(inliers.group(group), options).tolist())) or edges)
        ends = [(some[0], some[-1]) for some in (edges, *own) if some]
        codes = [c for c in codes_to_blank(flags, name) if ends and not any(low <= c <= high for low, high in ends)]
        return Bins(edges=edges, group_edges=tuple(own), codes=tuple(codes), tidy=True)

    def new_values(self, targets: Targets, learned: Bins) -> Floats:
        name, rows, values, flags, options, _, all_flagged = targets
        if options["binning"] != "edges" and not flags.learned_fences(name) and not isinstance(rows, slice):
            # A moving fence can lie well inside the edges.
            values, flagged = values.copy(), np.isin(rows, all_flagged(name), kind="table").nonzero()[0]
            values[flagged] = np.clip(values[flagged], *flags.fences(name, rows[flagged]))
        new = learned.binned(values)
        if learned.group_edges:
            slots = flags.slots[flags.groups.codes[rows]].astype(np.uint16)
            order = np.argsort(slots, kind="stable")
            for slot, cells in enumerate(np.split(order, np.cumsum(np.bincount(slots))[:-1])):
                new[cells] = learned.in_group(slot).binned(values[cells])
        new[np.isin(targets.old, learned.codes)] = np.nan
        return new

    def breaks(self, learned: Bins, options: Params) -> tuple[float, ...]:
        return (*learned.edges, *learned.codes)

    def describe(self, options: Params, values: str, rows: str) -> str:
        learned = f"up to {options['bins']} bins of equal {options['binning']}"
        bins = "bins with given edges" if options["binning"] == "edges" else learned
        return f"flagged {values} in {rows}; all values were then replaced by the middles of {bins}"

    def on_every_value(self, values: str, learned: Bins | None = None) -> str:
        if learned is None:
            return f"{values} becomes the middle of its bin"
        most = max(2, *map(len, learned.group_edges or [learned.edges])) - 1
        return f"Put {values} into {counted(most, 'bin')}{' for each group' * bool(learned.group_edges)}"

    def advice(self, name: str, learned: Bins, options: Params) -> str | None:
        made = max(1, min(map(len, learned.group_edges or [learned.edges]))) - 1
        if options["binning"] == "edges" or made >= options["bins"]:
            return None
        fewer = f"only {counted(made, 'bin')} of the {options['bins']} could be made"
        return f"{name} has so many equal values that {fewer}{' in some groups' * bool(learned.group_edges)}."

    def pandas(self, learned: Bins, options: Params, unfenced: bool) -> str | None:
        binned = f"binned({{values}}, {literal(list(learned.edges))}, {literal(learned.middles.tolist())})"
        codes = f".mask({{values}}.isin({literal(list(learned.codes))}))" * bool(learned.codes)
        return None if learned.group_edges else binned + codes

    def sql(self, learned: Bins, options: Params, lower: float, upper: float) -> list[When]:
        *middles, last = learned.middles.tolist()
        below = [When("below", (edge,), middle) for edge, middle in zip(learned.edges[1:-1], middles, strict=True)]
        return [When("among", learned.codes, math.nan), *below, When("filled", (), last)]


def _edges(inliers: Floats, options: Params) -> Floats:
    """Rising edges over the ascending inliers. Ties can leave fewer bins than were asked for."""
    if options["binning"] == "edges":
        return np.array(options["edges"], dtype=float)
    if not len(inliers):
        return inliers
    low, high, bins = inliers[0], inliers[-1], options["bins"]
    if options["binning"] == "width":
        edges = np.unique(np.linspace(low, high, bins + 1))
    else:
        edges = np.unique(Distribution(inliers).quantile(np.linspace(0, 1, bins + 1)))
        # Ties swallowed an edge at an end: give the tied value a bin of its own, or one bin would hold everything.
        above, below = inliers.searchsorted(low, "right"), inliers.searchsorted(high)
        if low < high and above > len(inliers) / bins and len(edges) <= bins:
            edges = np.union1d(edges, [low / 2 + inliers[above] / 2])
        if low < high and len(inliers) - below > len(inliers) / bins and len(edges) <= bins:
            edges = np.union1d(edges, [high / 2 + inliers[below - 1] / 2])
    return edges if len(edges) > 1 else np.array([low, low])
