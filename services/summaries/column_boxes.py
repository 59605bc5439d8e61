"""Before and after boxes for all the checked columns, a page at a time."""

from dataclasses import dataclass

from ..base.parallel import each
from .axis import Axis, axis_for
from .boxes import Box, box_of
from .focus import Focus

_MOST_POINTS = 24


@dataclass(frozen=True, eq=False)
class ColumnCard:
    name: str
    flagged: int
    axis: Axis
    before: Box
    after: Box


def page_count(focus: Focus, per_page: int) -> int:
    return max(1, -(-len(focus.checked) // per_page))


def page_shown(focus: Focus, per_page: int) -> int:
    return min(focus.view.page, page_count(focus, per_page) - 1)


def column_cards(focus: Focus, per_page: int) -> list[ColumnCard]:
    log, full, counts = focus.view.log, focus.view.full_range, focus.counts

    def card(name: str) -> ColumnCard:
        column, notation = focus.table[name], focus.outcome.source[name].notation
        before, after = column.distribution, focus.after_of(name)
        axis = axis_for(before, whole=column.whole, log=log, full=full, notation=notation)
        box = column.cache.keep(("box", log, full), lambda: box_of(before, axis, _MOST_POINTS))
        return ColumnCard(name, counts[name], axis, box, box if after is before else box_of(after, axis, _MOST_POINTS))

    names = focus.checked[page_shown(focus, per_page) * per_page :][:per_page]
    return each(card, names, worthwhile=focus.table.size > 200_000)
