"""The method as the registry knows it. Its fit and its verdicts are slow, and go through the runner."""

from functools import partial

from ...base.cache import digest
from ...base.parameters import Params
from ...base.runner import Runner
from ...base.wording import exact
from ...tables.table import Table
from ..detector import Detector
from ..flags import Flags
from ..rules.rule import multiplier
from ..rules.shape import DEFAULT_THRESHOLD
from ..settings import DetectorSettings
from .flags import ContextDetection, ContextFlags
from .inputs import inputs_of
from .judging import Judged, judge_table
from .learning import learn
from .model import ContextModel


class Context(Detector):
    name = "context"
    label = "Given the rest of its row"
    help = "Learns what each value should be from the other columns. Tells a wrong value from a large one."
    common = has_fences = has_expected = names_slips = columns_interact = slow = expects_codes = True
    detection = ContextDetection
    settings = ("tail", "seed")
    usual_fill = "expected"
    view = "expected"
    no_plain_form = "it judges each value with a fitted model of its row"
    parameters = (
        multiplier(
            DEFAULT_THRESHOLD, "How far from its expected value a cell may lie. Higher flags fewer.", 8, more=3, fewer=5
        ),
    )

    @property
    def means(self) -> str:
        return "the rest of each row"

    def fit(self, step: DetectorSettings, training: Table, runner: Runner, target: str | None) -> Flags:
        cache = training.cache.within("context", step.columns, target, step.seed).in_slot(digest("context fit"))
        inputs = cache.keep("inputs", lambda: inputs_of(training, step.columns, target))
        silent = step.columns.index(target) if target in step.columns else None
        work = partial(learn, inputs, [own.read(training) for own in inputs], len(step.columns), silent, step.seed)
        model = runner.run(cache, "Learning what each row should hold", work, ContextModel)
        return self.flags(step, ContextDetection(model=model), training, runner)

    def flags(self, step: DetectorSettings, detection: ContextDetection, table: Table, runner: Runner) -> Flags:
        model = detection.model
        cache = table.cache.within("context", model.digest).in_slot(digest("context verdicts"))
        work = partial(judge_table, model, [own.read(table) for own in model.inputs])
        return ContextFlags(step, detection, table, runner.run(cache, "Judging each row", work, Judged), cache)

    def describe(self, params: Params) -> str:
        return (
            f"beyond the equivalent of {exact(params['threshold'])} standard deviations from the value expected from "
            "the rest of their row (a robust linear model and boosted trees, cross-fitted, with a spread for each cell)"
        )
