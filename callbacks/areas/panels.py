"""The tab that is open."""

from collections.abc import Callable

from ...components.controls import Children
from ...components.figures.column_grid import columns_per_page
from ...components.figures.look import Look
from ...components.headline import remark_lines
from ...components.panels.columns import columns_panel
from ...components.panels.compare import compare_panel
from ...components.panels.distribution import distribution_panel
from ...components.panels.impact import impact_panel, model_check
from ...components.panels.methods import groups_panel, scores_panel, time_panel
from ...components.panels.rows import rows_panel
from ...services.base.errors import InputError
from ...services.base.faults import describe_fault
from ...services.baseline import Comparison, compare_models
from ...services.hosting.jobs import Pending
from ...services.recipes.analysis import Tab
from ...services.summaries import column_boxes, compare
from ...services.summaries.boxes import before_after
from ...services.summaries.by_group import grouped
from ...services.summaries.impact import impact, impact_choices
from ...services.summaries.remarks import Remark
from ...services.summaries.rows import headings
from ...services.summaries.scatter import scatter, scatter_axes, score_histogram
from ...services.summaries.series import series
from ...services.workspace.workspace import OpenAnalysis


def panel(opened: OpenAnalysis, look: Look) -> Children:
    """A tab that fails says so in its own place, so the rest of the analysis stays usable."""
    try:
        return PANELS[opened.focus.tab](opened, look)
    except Pending:
        raise
    except Exception as error:
        return remark_lines([Remark(describe_fault(error), warns=True)])


def _distribution(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    draggable = focus.fences is not None and opened.frozen is None
    return distribution_panel(before_after(focus), look, draggable=draggable, open_handles=focus.step.detector.stated)


def _scores(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    components = scatter_axes(focus) is None
    views = score_histogram(focus), scatter(focus)
    return scores_panel(*views, focus.step.columns, components, look, draggable=opened.frozen is None)


def _time(opened: OpenAnalysis, look: Look) -> Children:
    focus = opened.focus
    return time_panel(series(focus), focus.stage.flags.groups.names if focus.step.group_by else (), look)


def _columns(opened: OpenAnalysis, look: Look) -> Children:
    focus, size = opened.focus, columns_per_page(look)
    pages = column_boxes.page_shown(focus, size), column_boxes.page_count(focus, size)
    return columns_panel(column_boxes.column_cards(focus, size), focus.sides, *pages, look)


def _impact(opened: OpenAnalysis, look: Look) -> Children:
    recipe = opened.outcome.recipe
    check = model_check(list(opened.table.columns), recipe.target, recipe.split is not None, _comparison(opened))
    return impact_panel(impact(opened.focus), impact_choices(opened.focus), None if opened.frozen else check)


def _comparison(opened: OpenAnalysis) -> Comparison | str | None:
    recipe = opened.outcome.recipe
    if not opened.analysis.view.model_check or recipe.split is None or recipe.target is None:
        return None
    try:
        return compare_models(opened.outcome, opened.runner)
    except InputError as error:
        return str(error)


PANELS: dict[Tab, Callable[[OpenAnalysis, Look], Children]] = {
    "distribution": _distribution,
    "scores": _scores,
    "time": _time,
    "groups": lambda opened, look: groups_panel(grouped(opened.focus), look),
    "columns": _columns,
    "rows": lambda opened, _: rows_panel(headings(opened.focus), opened.outcome.decisions),
    "compare": lambda opened, look: compare_panel(compare.alternatives(opened.focus), look),
    "impact": _impact,
}
