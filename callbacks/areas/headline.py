"""The words and tools around the plots."""

from collections.abc import Callable

from ...components import headline
from ...components.controls import Children
from ...components.figures.look import Look
from ...components.ids import Id
from ...components.selection import selection_card
from ...services.summaries.remarks import doubts, remarks
from ...services.summaries.selection import selection
from ...services.summaries.sentences import caution, summary
from ...services.workspace.workspace import OpenAnalysis

AREAS: dict[Id, Callable[[OpenAnalysis, Look], Children]] = {
    Id.SLIDE: lambda opened, look: headline.slide(opened.focus) if look.presenting else [],
    Id.SUMMARY: lambda opened, _: headline.summary_line(summary(opened.focus), caution(opened.focus)),
    Id.REMARKS: lambda opened, _: headline.remark_lines(
        [*doubts(opened.table.account, opened.analysis.view), *remarks(opened.focus, opened.frozen)]
    ),
    Id.TABS: lambda opened, _: headline.tab_buttons(opened.focus.tabs, opened.focus.tab),
    Id.TOOLS: lambda opened, _: headline.view_tools(opened.focus),
    Id.SELECTION: lambda opened, _: selection_card(selection(opened.focus)),
}
