"""Everything that a report states, gathered from the same summaries that the page shows."""

from dataclasses import dataclass

from ..base.wording import Notation
from ..detection.flags import ColumnFences
from ..engine.pipeline import Outcome
from ..engine.result import result_table
from ..reading.account import Account
from ..recipes.analysis import View
from ..recipes.fitted import FittedRecipe
from ..recipes.recipe import Decision, Step
from ..stats.distribution import Statistics
from .boxes import BeforeAfter, before_after
from .by_group import Grouped, grouped
from .expected import Expectations, expectations
from .focus import Focus
from .impact import Impact, impact
from .methods import methods_paragraph
from .remarks import remarks
from .scatter import ScoreHistogram, score_histogram
from .sentences import caution, summary
from .series import Series, series

MOST_PLOTTED = 4
"""Columns with plots in each step; the step's table lists them all."""


@dataclass(frozen=True)
class Origin:
    name: str
    sha256: str
    frozen: FittedRecipe | None


@dataclass(frozen=True)
class ColumnFacts:
    name: str
    notation: Notation
    before: Statistics
    after: Statistics
    flagged: int = 0
    fences: ColumnFences | None = None


@dataclass(frozen=True, eq=False)
class PlottedColumn:
    sentence: str
    remarks: list[str]
    compared: BeforeAfter


@dataclass(frozen=True, eq=False)
class StepFacts:
    number: int
    step: Step
    columns: list[ColumnFacts]
    plotted: list[PlottedColumn]
    extra: ScoreHistogram | Series | Expectations | Grouped | None
    """The view that is particular to the step's method, or to its groups."""


@dataclass(frozen=True, eq=False)
class Report:
    origin: Origin
    account: Account
    rows: tuple[int, int]
    """In the file, and in the result."""
    split: bool
    result: list[ColumnFacts]
    """Computed from the very table that is downloaded."""
    steps: list[StepFacts]
    impact: Impact | None
    decisions: tuple[Decision, ...]
    methods: str


def report_facts(outcome: Outcome, origin: Origin, view: View | None = None) -> Report:
    """`view` lends its column, scale and grouping, so that the report leads with what was on screen."""
    shown = view or View()
    whole = Focus(outcome, View(whole=True, column=shown.column, log=shown.log, impact_by=shown.impact_by))
    result, active = result_table(outcome), outcome.stages
    checked = [outcome.source[name] for name in whole.checked]
    return Report(
        origin=origin,
        account=outcome.source.account,
        rows=(outcome.source.size, result.size),
        split=len(outcome.parts) > 1,
        result=[ColumnFacts(c.name, c.notation, c.statistics, result[c.name].statistics) for c in checked],
        steps=[_step(Focus(outcome, whole.view.but(whole=False, step=stage.index)), origin) for stage in active],
        impact=impact(whole) if active else None,
        decisions=outcome.decisions,
        methods=methods_paragraph(outcome, origin.frozen.source if origin.frozen else None),
    )


def _step(focus: Focus, origin: Origin) -> StepFacts:
    stage = focus.stage
    columns = [
        ColumnFacts(
            name,
            focus.outcome.source[name].notation,
            stage.table[name].statistics,
            stage.after(name).statistics,
            stage.counts[name],
            stage.flags.learned_fences(name),
        )
        for name in focus.checked
    ]
    names = sorted(focus.checked, key=lambda name: (name != focus.view.column, not stage.counts[name]))
    wanted = [name for index, name in enumerate(names[:MOST_PLOTTED]) if not index or stage.counts[name]]
    focuses = [Focus(focus.outcome, focus.view.but(column=name)) for name in wanted] or [focus]
    plotted, said = [], set()
    for own in focuses:
        notes = [remark.text for remark in remarks(own, origin.frozen) if remark.text not in said]
        said.update(notes)
        plotted.append(PlottedColumn(f"{summary(own)} {caution(own)}".strip(), notes, before_after(own)))
    by_group = grouped if stage.step.group_by else None
    views = {"scores": score_histogram, "time": series, "expected": expectations, "distribution": by_group}
    view = views[stage.step.detector.view] if stage.step.detector.column_kinds == ("number",) else None
    extra = view and view(focuses[0])
    return StepFacts(stage.index + 1, stage.step, columns, plotted, extra)
