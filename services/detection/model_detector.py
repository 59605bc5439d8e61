"""The kind of detector that scores whole rows with a model, and flags those above a cut-off."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..base.errors import InputError
from ..base.parameters import Parameter, Params
from ..base.runner import Runner
from ..base.wording import round_step
from ..tables.table import Table
from .detector import Detector
from .flags import Flags
from .model_flags import ModelDetection, ModelFlags
from .models.cutoff import share_cutoff
from .models.model import Model
from .scoring import fit_and_score, score
from .settings import DetectorSettings

_SCORE = Parameter("threshold", "Score cut-off", "Rows that score higher are flagged.", None)
_SHARE = Parameter(
    "share", "Share of rows", "0.01 flags the strangest 1%.", None, minimum=0, maximum=0.5, slider=(0, 0.2, 0.001)
)
_AUTOMATIC = {"threshold": None, "share": None}
_PRESETS = {"Automatic": None, "Share of rows": "share", "Score": "threshold"}


class ModelDetector(Detector):
    """The cut-off is kept apart from the fit. With neither a score nor a share given, it is automatic."""

    detection = ModelDetection
    by_row = slow = True
    view = "scores"
    no_plain_form = "it scores rows with a fitted model"

    def __init__(self, model: Model) -> None:
        self.model, self.name, self.label, self.help = model, model.name, model.label, model.help
        self.parameters, self.common = (_SCORE, _SHARE, *model.parameters), model.common
        self.settings = ("seed",) if model.unit_free else ("scale", "seed")

    def check(self, params: Params) -> None:
        if params["threshold"] is not None and params["share"] is not None:
            raise InputError("Give a score cut-off (threshold) or a share of rows, not both.")
        self.model.check(params)

    def fit(self, step: DetectorSettings, training: Table, runner: Runner, target: str | None) -> Flags:
        fitted, scores = fit_and_score(self.model, step, training, runner)
        threshold, share = step.params["threshold"], step.params["share"]
        cutoff = fitted.automatic if threshold is None else threshold
        cutoff = cutoff if share is None else share_cutoff(scores.ascending, share)
        return ModelFlags(step, ModelDetection(model=fitted, cutoff=cutoff), training, scores)

    def flags(self, step: DetectorSettings, detection: ModelDetection, table: Table, runner: Runner) -> Flags:
        return ModelFlags(step, detection, table, score(self.label, detection.model, table, runner))

    def describe(self, params: Params) -> str:
        own = ", ".join(f"{p.name} = {params[p.name]}" for p in self.model.parameters if params[p.name] is not None)
        return f"{self.label} score ({own})" if own else f"{self.label} score"

    @property
    def thresholds(self) -> list[Parameter]:
        return [_SCORE, _SHARE]

    def controls(self, step: DetectorSettings, column: str, flags: Callable[[], Flags] | None) -> dict[Parameter, Any]:
        if flags is None:
            return {}
        if step.params["share"] is not None:
            return {_SHARE: step.params["share"]}
        given, found = step.params["threshold"], flags()
        assert isinstance(found, ModelFlags)
        shown = float(f"{found.detection.cutoff:.4g}") if given is None else given
        return {replace(_SCORE, slider=_span(found)): shown}

    def presets(self, params: Params) -> dict[str, bool]:
        given = next((name for name in _AUTOMATIC if params[name] is not None), None)
        return {label: name == given for label, name in _PRESETS.items()}

    def preset(self, label: str, flags: Callable[[], Flags]) -> dict[str, Any]:
        """Another way of giving the cut-off starts from where the cut-off is."""
        match _PRESETS.get(label):
            case "threshold":
                return _AUTOMATIC | {"threshold": float(f"{flags().detection.cutoff:.4g}")}
            case "share":
                return _AUTOMATIC | {"share": min(max(round(float(flags().rows().mean()), 3), 0.01), 0.2)}
        return {**_AUTOMATIC}

    def edited(self, step: DetectorSettings, values: Params, column: str, table: Table) -> dict[str, Any]:
        cutoffs = [values[name] for name in _AUTOMATIC if name in values]
        if cutoffs and all(cutoff in ("", None) for cutoff in cutoffs):
            raise InputError("The cut-off is empty or half typed. Enter a number, or choose Automatic.")
        return {"params": {**step.params, **(_AUTOMATIC if cutoffs else {}), **values}}


def _span(flags: ModelFlags) -> tuple[float, float, float]:
    """Start, end and step for a slider: from the median score to a little past the automatic cut-off or the bulk."""
    finite, automatic = flags.scored.finite, flags.detection.model.automatic
    middle, high = (finite[len(finite) // 2], finite[int(0.995 * (len(finite) - 1))]) if len(finite) else (0.0, 1.0)
    start = min(middle, automatic)
    width = 1.5 * (min(max(high, automatic), automatic + 4 * abs(automatic - middle)) - start) or 1.0
    step = round_step(width / 100)
    return float(f"{start // step * step:.10g}"), float(f"{(start + width) // step * step:.10g}"), step
