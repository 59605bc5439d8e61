"""Fits one step on training rows, or stands in for that with a saved fit."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from ..base.lazy import lazy
from ..base.parallel import each
from ..base.runner import Runner
from ..base.values import Floats, Ints
from ..detection.models.cutoff import share_cutoff
from ..detection.models.fitting import FittedModel
from ..detection.rolling import RollingVerdict
from ..detection.rules.holdable import without_noise
from ..detection.rules.rolling import RollingRule
from ..detection.rules.rule import Advice, Fences, Rule
from ..detection.scoring import Scores, fit_and_score, score
from ..detection.verdicts import CodeVerdict, ModelVerdict, RuleVerdict, Verdict
from ..handling.bins import learn_edges
from ..handling.codes import codes_to_blank
from ..handling.fill import fill_values
from ..handling.neighbours import Donors, learn_donors
from ..recipes.fitted import ColumnFences, ColumnTreatment, Detection, FittedStep, Treatment
from ..recipes.recipe import Step
from ..stats.sorted_values import SortedValues
from ..tables.groups import SMALLEST_GROUP, groups_of, sorted_by_group
from ..tables.table import Table


@dataclass(frozen=True, eq=False)
class StepFit(ABC):
    """What a step has learned. Each part is worked out when first asked for."""

    step: Step
    runner: Runner

    @property
    @abstractmethod
    def key(self) -> str: ...

    @property
    @abstractmethod
    def detection(self) -> Detection: ...

    @property
    @abstractmethod
    def treatment(self) -> Treatment: ...

    @abstractmethod
    def scores(self, table: Table) -> Scores: ...

    def treatment_of(self, name: str) -> ColumnTreatment:
        """One column's part of `treatment`, which is all that the screen needs at a time."""
        return self.treatment.columns[name]

    @property
    def donors(self) -> Donors | None:
        return self.treatment.donors

    def advice(self, name: str) -> Advice | None:
        return None

    def for_step(self, step: Step, table: Table) -> "StepFit":
        """What another step would learn in this one's place; from `table`, if the training rows are not at hand."""
        return FreshFit(step, self.runner, table, None)

    def verdict(self, table: Table) -> Verdict:
        method = self.step.detector
        if self.step.is_model:
            return ModelVerdict(self.step, table, self.detection, self.scores(table))
        kind = RuleVerdict if isinstance(method, Rule) else RollingVerdict if isinstance(method, RollingRule) else None
        return (kind or CodeVerdict)(self.step, table, self.detection)


@dataclass(frozen=True, eq=False)
class SavedFit(StepFit):
    fitted: FittedStep
    saved_as: str

    @property
    def key(self) -> str:
        return self.saved_as

    @property
    def detection(self) -> Detection:
        return self.fitted.detection

    @property
    def treatment(self) -> Treatment:
        return self.fitted.treatment

    def scores(self, table: Table) -> Scores:
        assert self.detection.model is not None
        return score(self.step, self.detection.model, self.key, table, self.runner)


@dataclass(frozen=True, eq=False)
class FreshFit(StepFit):
    training: Table
    target: str | None

    @lazy
    def key(self) -> str:
        return self.training.cache.within(self.step.key(), self.target).key

    @lazy
    def detection(self) -> Detection:
        step = self.step
        if step.is_model:
            return Detection(model=self._fit[0], cutoff=self._cutoff())
        groups = () if step.group_by is None else groups_of(self.training[step.group_by]).labels
        if not isinstance(step.detector, Rule):
            return Detection(groups=groups)
        fences = each(self._fences, step.columns, worthwhile=self.training.size > 50_000 and not self._sorted_before())
        return Detection(fences=dict(zip(step.columns, fences, strict=True)), groups=groups)

    @lazy
    def treatment(self) -> Treatment:
        if self.step.handling not in ("cap", "impute", "discretise"):
            return Treatment()
        learned = each(self.treatment_of, self.step.columns, worthwhile=self.training.size > 50_000)
        return Treatment(columns=dict(zip(self.step.columns, learned, strict=True)), donors=self.donors)

    def treatment_of(self, name: str) -> ColumnTreatment:
        if name not in self._treatments:
            self._treatments[name] = self._column_treatment(self._verdict, name)
        return self._treatments[name]

    @lazy
    def donors(self) -> Donors | None:
        step, table = self.step, self.training
        if step.options.get("fill") != "knn":
            return None
        candidates = list(dict.fromkeys([*step.columns, *table.measures]))
        return learn_donors(step.columns, candidates, table.size, self._verdict.sound_values, step.seed, self.target)

    @lazy
    def _treatments(self) -> dict[str, ColumnTreatment]:
        return {}

    @lazy
    def _verdict(self) -> Verdict:
        return StepFit.verdict(self, self.training)

    def verdict(self, table: Table) -> Verdict:
        return self._verdict if table is self.training else StepFit.verdict(self, table)

    def scores(self, table: Table) -> Scores:
        model, scores = self._fit
        return scores if table is self.training else score(self.step, model, scores.cache.key, table, self.runner)

    def advice(self, name: str) -> Advice | None:
        rule, params = self.step.detector, self.step.params_for(name)
        if not isinstance(rule, Rule) or self.step.group_by is not None:
            return None
        ordered = self.training[name].ordered
        return rule.advice(name, ordered, params, rule.fences(ordered, params))

    def for_step(self, step: Step, table: Table) -> StepFit:
        return replace(self, step=step)

    @lazy
    def _fit(self) -> tuple[FittedModel, Scores]:
        return fit_and_score(self.step, self.training, self.runner)

    def _cutoff(self) -> float:
        model, scores = self._fit
        threshold, share = self.step.params["threshold"], self.step.params["share"]
        if share is not None:
            return share_cutoff(scores.ascending, share)
        return model.automatic if threshold is None else threshold

    def _sorted_before(self) -> bool:
        """Threads pay off for the first sort of each column, and only slow down the lookups after it."""
        return all(self.training[name].cache.holds("sorted") for name in self.step.columns)

    def _fences(self, name: str) -> ColumnFences:
        column = self.training[name]
        (lower,), (upper,) = self._rule_fences(column.ordered, name)
        if self.step.group_by is None:
            return ColumnFences(lower=lower, upper=upper)
        ordered = sorted_by_group(column, self.training[self.step.group_by])
        large = ordered.counts >= SMALLEST_GROUP
        own = self._rule_fences(ordered.remember("large groups", lambda: ordered.only(large)), name)
        return ColumnFences(
            lower=lower,
            upper=upper,
            group_lower=tuple(np.where(large, own.lower, lower)[:-1].tolist()),
            group_upper=tuple(np.where(large, own.upper, upper)[:-1].tolist()),
            small_groups=tuple(np.flatnonzero(~large[:-1]).tolist()),
        )

    def _rule_fences(self, ordered: SortedValues, name: str) -> Fences:
        rule, tail = self.step.detector, self.step.tail
        assert isinstance(rule, Rule)
        lower, upper = without_noise(rule.fences(ordered, self.step.params_for(name)), ordered)
        return Fences(
            np.full_like(lower, -np.inf) if tail == "upper" else lower,
            np.full_like(upper, np.inf) if tail == "lower" else upper,
        )

    def _column_treatment(self, verdict: Verdict, name: str) -> ColumnTreatment:
        step = self.step
        if step.handling == "cap":
            values = self.training[name].ordered.values
            codes = codes_to_blank(self.training[name], step.detector)
            return ColumnTreatment(extent=(values[0], values[-1]) if len(values) else None, codes=codes)
        if step.handling == "discretise":
            edges = learn_edges(verdict.inliers(name).group(0), step.options).tolist()
            codes = codes_to_blank(self.training[name], step.detector) if edges else ()
            return ColumnTreatment(edges=tuple(edges), codes=tuple(c for c in codes if not edges[0] <= c <= edges[-1]))
        (fill,) = fill_values(verdict.inliers(name), step.options).tolist()
        if step.group_by is None:
            return ColumnTreatment(fill=_known(fill))
        inliers = verdict.grouped_inliers(name)
        sizes: Ints = sorted_by_group(self.training[name], self.training[step.group_by]).counts
        own: Floats = np.where(
            (sizes >= SMALLEST_GROUP) & (inliers.counts > 0), fill_values(inliers, step.options), fill
        )
        return ColumnTreatment(fill=_known(fill), group_fill=tuple(map(_known, own[:-1].tolist())))


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value
