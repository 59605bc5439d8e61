"""The report: one HTML file that needs nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import TypeAlias

from ..services.summaries.by_group import Grouped
from ..services.summaries.expected import Expectations
from ..services.summaries.report import ColumnFacts, Report, StepFacts
from ..services.summaries.scatter import ScoreHistogram
from ..services.summaries.sentences import step_title
from . import impact as impact_words
from .figures.distribution import distribution_figure
from .figures.expected import expected_figure
from .figures.groups import groups_figure, groups_height
from .figures.look import CONFIG, FONT, Figure, Look
from .figures.scores import score_figure
from .figures.series import series_caption, series_figure
from .serialising import to_json
from .statistics import IMPACT_HEADINGS, accepted, both, impact_cells, shift, statistics_rows, upright
from .templating import render

_Table: TypeAlias = tuple[list[str], list[list[str]]]

_WIDE, _NARROW = Look(touch=True), Look(touch=True, phone=True)
"""A report is read by scrolling, on a device that is not known when it is written."""
_WIDTH = 680
"""Fits A4 and Letter paper."""


@dataclass(frozen=True)
class _Plot:
    sentence: str
    description: str
    figures: tuple[str, str]
    """As JSON: for paper or a wide screen, and for a phone."""
    remarks: tuple[str, ...] = ()
    table: _Table | None = None


@dataclass(frozen=True)
class _Step:
    number: int
    title: str
    note: str
    table: _Table
    plots: list[_Plot]


def report_html(report: Report) -> str:
    from plotly.offline import get_plotlyjs

    impact = report.impact and {
        "table": impact_words.impact_table(report.impact),
        "sides": both(report.impact.sides, "→"),
        "groups": impact_words.groups_note(report.impact),
        "ranks": impact_words.rank_note(report.impact),
        "traits": impact_words.traits_note(report.impact),
        "correlation_note": impact_words.correlation_note(report.impact),
        "correlations": (("Columns", *report.impact.sides), impact_words.correlation_rows(report.impact)),
    }
    return render(
        "report.html",
        report=report,
        today=f"{date.today():%d %B %Y}".lstrip("0"),
        reading=_reading(report),
        result=(
            ["Column", *IMPACT_HEADINGS],
            [[c.name, *impact_cells(c.before, c.after, c.notation)] for c in report.result],
        ),
        steps=[_step(facts) for facts in report.steps],
        impact=impact,
        decisions=[[f"{d.row:,}", d.verdict.capitalize(), d.reason] for d in report.decisions],
        upright=upright,
        font=FONT,
        plotly=get_plotlyjs(),
        config=CONFIG | {"displayModeBar": "hover", "displaylogo": False, "modeBarButtons": [["toImage"]]},
    )


def _reading(report: Report) -> str:
    account = report.account
    used = account.used.model_dump(exclude_defaults=True)
    settings = ", ".join(f"{name.replace('_', ' ')} {value!r}" for name, value in used.items())
    clean = "" if account.notes else " Nothing was set aside, and every cell was understood."
    return f"As {account.format}{f' ({settings})' if settings else ''}.{clean}"


def _step(facts: StepFacts) -> _Step:
    plots = [
        _Plot(
            column.sentence,
            f"Boxplots and histograms of {column.compared.name}, {both(column.compared.sides)}",
            _drawn(partial(distribution_figure, column.compared), lambda _: 300),
            tuple(column.remarks),
            statistics_rows(column.compared),
        )
        for column in facts.plotted
    ]
    if isinstance(extra := facts.extra, ScoreHistogram):
        plots.append(
            _Plot("The rows' scores.", "Histogram of scores", _drawn(partial(score_figure, extra), lambda _: 260))
        )
    elif isinstance(extra, Grouped):
        drawn = _drawn(partial(groups_figure, extra), partial(groups_height, extra))
        plots.append(_Plot(f"{extra.name} within each {extra.by}.", "Boxplots by group", drawn))
    elif isinstance(extra, Expectations):
        drawn = _drawn(partial(expected_figure, extra), lambda _: 340)
        caption = f"{extra.name} against its expected value."
        plots.append(_Plot(caption, "Scatter plot with the usual range", drawn, tuple(extra.reasons())))
    elif extra is not None:
        plots.append(_Plot(series_caption(extra), "Time plot", _drawn(partial(series_figure, extra), lambda _: 300)))
    rows = [_column_row(column, bool(facts.step.group_by)) for column in facts.columns]
    table = ["Column", "Fences", "Flagged", "Mean", "Median"], rows
    return _Step(facts.number, step_title(facts.step), facts.step.note, table, plots)


def _column_row(column: ColumnFacts, grouped: bool) -> list[str]:
    before, after, notation, own = column.before, column.after, column.notation, column.fences
    fences = "–" if own is None else "per group" if grouped else accepted((own.lower, own.upper), notation, 6)
    moves = [shift(before.mean, after.mean, notation), shift(before.median, after.median, notation)]
    return [column.name, fences, f"{column.flagged:,}", *moves]


def _drawn(draw: Callable[[Look], Figure], height: Callable[[Look], int]) -> tuple[str, str]:
    def sized(look: Look, **width: int) -> str:
        figure = draw(look)
        return to_json(figure | {"layout": figure["layout"] | {"height": height(look), **width}}).decode()

    return sized(_WIDE, width=_WIDTH), sized(_NARROW)
