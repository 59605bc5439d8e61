"""One step, fitted on training rows or read from a saved recipe. Each part is worked out when first asked for."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..base.lazy import lazy
from ..base.parallel import each
from ..base.runner import Runner
from ..detection.flags import Flags
from ..handling.neighbours import Donors, learn_donors
from ..recipes.fitted import FittedStep, Treatment
from ..recipes.recipe import Step
from ..tables.table import Table


@dataclass(frozen=True, eq=False)
class StepFit:
    step: Step
    runner: Runner
    training: Table
    target: str | None
    saved: FittedStep | None = None
    _learned: dict[str, Any] = field(default_factory=dict, init=False)

    @lazy
    def key(self) -> str:
        return self.training.cache.within(self.step.key(), self.target, self.saved and self.saved.digest).key

    @property
    def detection(self) -> Any:
        return self.saved.detection if self.saved else self._trained.detection

    def flags(self, table: Table) -> Flags:
        if table is self.training and not self.saved:
            return self._trained
        return self._for_handling(self.step.detector.flags(self.step, self.detection, table, self.runner))

    def learned(self, name: str) -> Any:
        """What the handling has learned for one column, which is all that the screen needs at a time."""
        handling = self.step.treatment
        if self.saved:
            return self.saved.treatment.columns.get(name) or handling.learned()
        if name not in self._learned:
            self._learned[name] = handling.learn(self._trained, name, self.step.options)
        return self._learned[name]

    @lazy
    def donors(self) -> Donors | None:
        if self.saved:
            return self.saved.treatment.donors
        return learn_donors(self._trained, self.target) if self.step.treatment.keeps_donors(self.step.options) else None

    @property
    def treatment(self) -> Treatment:
        names = self.step.columns if self.step.effect == "changes" else ()
        learned = each(self.learned, names, worthwhile=self.training.size > 50_000)
        return Treatment(columns=dict(zip(names, learned, strict=True)), donors=self.donors)

    @lazy
    def _trained(self) -> Flags:
        flags = self.step.detector.fit(self.step, self.training, self.runner, self.target)
        return self._for_handling(replace(flags, is_training=True))

    def _for_handling(self, flags: Flags) -> Flags:
        return flags.blamed() if self.step.effect == "changes" else flags
