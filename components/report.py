"""The report: one HTML file that needs nothing else."""

from dataclasses import dataclass
from datetime import date
from typing import TypeAlias

from ..services.base.wording import number
from ..services.summaries.by_group import Grouped
from ..services.summaries.report import ColumnFacts, Report, StepFacts
from ..services.summaries.scatter import ScoreHistogram
from ..services.summaries.sentences import step_title
from . import impact as impact_words
from .figures.distribution import distribution_figure
from .figures.groups import groups_figure
from .figures.look import CONFIG, FONT, Figure, Look
from .figures.scores import score_figure
from .figures.series import series_figure
from .serialising import to_json
from .statistics import IMPACT_HEADINGS, both, impact_cells, shift, statistics_rows
from .templating import render

_Table: TypeAlias = tuple[list[str], list[list[str]]]

_LOOK = Look()
_WIDTH = 680
"""Fits A4 and Letter paper."""


@dataclass(frozen=True)
class _Plot:
    sentence: str
    description: str
    figure: str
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
        result=(["Column", *IMPACT_HEADINGS], [[c.name, *impact_cells(c.before, c.after)] for c in report.result]),
        steps=[_step(facts) for facts in report.steps],
        impact=impact,
        decisions=[[f"{d.row:,}", d.verdict.capitalize(), d.reason] for d in report.decisions],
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
            _json(distribution_figure(column.compared, _LOOK), 300),
            tuple(column.remarks),
            statistics_rows(column.compared),
        )
        for column in facts.plotted
    ]
    if isinstance(extra := facts.extra, ScoreHistogram):
        plots.append(_Plot("The rows' scores.", "Histogram of scores", _json(score_figure(extra, _LOOK), 260)))
    elif isinstance(extra, Grouped):
        drawn = _json(groups_figure(extra, _LOOK), 90 + 48 * len(extra.groups))
        plots.append(_Plot(f"{extra.name} within each {extra.by}.", "Boxplots by group", drawn))
    elif extra is not None:
        plots.append(_Plot(f"{extra.name} over time.", "Time plot", _json(series_figure(extra, _LOOK), 300)))
    fences = "Overall fences" if facts.step.group_by else "Fences"
    table = ["Column", fences, "Flagged", "Mean", "Median"], [_column_row(column) for column in facts.columns]
    return _Step(facts.number, step_title(facts.step), facts.step.note, table, plots)


def _column_row(column: ColumnFacts) -> list[str]:
    fences = "–" if column.fences is None else f"{number(column.fences.lower, 6)} to {number(column.fences.upper, 6)}"
    moves = [shift(column.before.mean, column.after.mean), shift(column.before.median, column.after.median)]
    return [column.name, fences, f"{column.flagged:,}", *moves]


def _json(figure: Figure, height: int) -> str:
    sized = figure | {"layout": figure["layout"] | {"width": _WIDTH, "height": height}}
    return to_json(sized).decode()
