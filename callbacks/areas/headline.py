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
from ...services.workspace.workspace import Scene

AREAS: dict[Id, Callable[[Scene, Look], Children]] = {
    Id.SLIDE: lambda scene, look: headline.slide(scene.focus) if look.presenting else [],
    Id.SUMMARY: lambda scene, _: headline.summary_line(summary(scene.focus), caution(scene.focus)),
    Id.REMARKS: lambda scene, _: headline.remark_lines(
        [*doubts(scene.account, scene.analysis.view), *remarks(scene.focus, scene.frozen)]
    ),
    Id.TABS: lambda scene, _: headline.tab_buttons(scene.focus.tabs, scene.focus.tab),
    Id.TOOLS: lambda scene, _: headline.view_tools(scene.focus),
    Id.SELECTION: lambda scene, _: selection_card(selection(scene.focus)),
}
