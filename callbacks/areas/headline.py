"""The words above the plots, and the ways out that they offer."""

from collections.abc import Callable
from typing import Any

from dash import Input
from pydantic import Json

from ...components import headline
from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...services.base.parameters import parse_number
from ...services.recipes.analysis import Analysis
from ...services.summaries.remarks import Remedy, doubts, remarks
from ...services.summaries.sentences import caution, summary
from ...services.workspace import opening
from ...services.workspace.editing import decisions, reading, split, steps, views
from ...services.workspace.remarks import idle_work
from ...services.workspace.workspace import OpenAnalysis
from ..page import Page
from ..visit import Visit


def _remarks(opened: OpenAnalysis, look: Look) -> Children:
    found = *doubts(opened.table.account, opened.analysis.view), *idle_work(opened)
    return headline.remark_lines([*found, *remarks(opened.focus, opened.frozen)])


AREAS = {
    Id.SLIDE: lambda opened, look: headline.slide(opened) if look.presenting else [],
    Id.SUMMARY: lambda opened, _: headline.summary_line(summary(opened.focus), caution(opened.focus)),
    Id.REMARKS: _remarks,
}
_REMEDIES: dict[Remedy, Callable[[OpenAnalysis, Any], Analysis]] = {
    Remedy.OTHER_READING: lambda opened, note: reading.other_reading(opened, int(parse_number(note, "The note"))),
    Remedy.ACCEPT_READING: lambda opened, _: opened.analysis.viewing(doubts_seen=True),
    Remedy.OTHER_METHOD: steps.method,
    Remedy.BLANK_CODE: lambda opened, code: steps.blank_code(opened, parse_number(code, "The code")),
    Remedy.REFIT: lambda opened, _: opening.refitted(opened),
    Remedy.LEAVE_TEST_ROWS: lambda opened, _: split.split_setting(opened, "leave_test", True),
    Remedy.SETTLE_DECISIONS: decisions.settle_unapplied,
    Remedy.DROP_LACKING: lambda opened, _: steps.drop_lacking_columns(opened),
}


def register(page: Page) -> None:
    page.edit(Input(Id.WALK.each, "n_clicks"))(views.walk)
    page.edit(Input(Id.SLIDE_COLUMN, "value"))(views.show_column)

    @page.command(Input(Id.REMEDY.each, "n_clicks"))
    def take_offer(visit: Visit, offer: Json[tuple[Remedy, str | bool | float | None, int]]) -> None:
        remedy, subject, _ = offer
        if remedy is Remedy.SEE_DOUBTS:
            visit.change(dialog="reading")
        else:
            visit.analysis = _REMEDIES[remedy](visit.opened, subject)
