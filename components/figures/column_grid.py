"""A grid of before and after boxplots, one cell for each column.

Plotly takes longer for each subplot and trace, so all cells share one hidden pair of axes, on which a cell is one
unit wide and high, and each kind of mark is one trace.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...services.base.values import Floats
from ...services.summaries.boxes import Box
from ...services.summaries.column_boxes import ColumnCard
from ..statistics import shift
from .axes import ticks
from .look import Attributes, Figure, Look, figure, legend, plain, tint
from .marks import mean_text, running_off, symbols

_WIDTH, _HEIGHT, _HEADING, _LEGEND = 215, 142, 58, 24
"""In pixels: the least that a cell needs, what its heading takes of that, and the room above the cells."""
_LEFT, _RIGHT = 0.03, 0.91
"""The ends of a cell's axis, margins included."""
_BEFORE, _AFTER, _AXIS, _HALF_BOX = 0.12, 0.46, 0.74, 0.095
"""Heights below a cell's heading, as shares of the room there."""


def columns_per_page(look: Look) -> int:
    return math.prod(_fullest(look))


def grid_size(count: int, look: Look) -> tuple[int, int]:
    """The least width and height, in pixels, at which no labels collide."""
    across, down = _shape(count, look)
    return round(across * _WIDTH * look.size), round((down * _HEIGHT + _LEGEND) * look.size)


@dataclass(frozen=True)
class _Cell:
    card: ColumnCard
    left: int
    top: int
    heading: float

    def x(self, positions: ArrayLike) -> Floats:
        """What lies past the axis' margin stops at the cell's edge."""
        low, high, margin = self.card.axis.ends
        shares = ((np.asarray(positions) - low + margin) / (high - low + 2 * margin)).clip(0, 1)
        return (self.left + _LEFT + shares * (_RIGHT - _LEFT)).round(4)

    def y(self, share: float) -> float:
        return round(self.top + self.heading + share * (1 - self.heading), 4)


def grid_figure(cards: list[ColumnCard], sides: tuple[str, str], look: Look) -> Figure:
    """Whatever can be clicked carries its column's name."""
    across, down = _shape(len(cards), look)
    heading = _HEADING / _HEIGHT * (1 if look.phone else down / _fullest(look)[1])
    cells = [_Cell(card, index % across, index // across, heading) for index, card in enumerate(cards)]
    data = [
        _backdrops(cells),
        *_axes(cells, look),
        *_boxes([(cell, cell.card.before) for cell in cells], _BEFORE, sides[0], look.before, look),
        *_boxes([(cell, cell.card.after) for cell in cells], _AFTER, sides[1], look.after, look),
        _texts([(cell.left + _LEFT, cell.y(-0.05), _heading(cell.card, look)) for cell in cells], "top right", look),
    ]
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        look,
        data,
        xaxis=hidden | {"range": [0, across]},
        yaxis=hidden | {"range": [down, 0]},
        margin={"l": 4, "r": 4, "t": _LEGEND * look.size, "b": 0},
        dragmode=False,
        **legend(),
    )


def _fullest(look: Look) -> tuple[int, int]:
    return (1, 4) if look.phone else (3, 2) if look.presenting else (4, 3)


def _shape(count: int, look: Look) -> tuple[int, int]:
    """Across and down. A box gains more from width than from height, so few columns are stacked."""
    across = max(1, math.ceil(count / _fullest(look)[1]))
    return across, max(1, math.ceil(count / across))


def _heading(card: ColumnCard, look: Look) -> str:
    before, after, notation = card.before.statistics, card.after.statistics, card.axis.notation
    flagged = f"{card.flagged:,} flagged"
    lines = [flagged, f"Mean {shift(before.mean, after.mean, notation)}", f"SD {shift(before.sd, after.sd)}"]
    name = plain(card.name, (44 if look.phone else 30) - len(flagged))
    return f"<b><span style='color:{look.ink}'>{name}</span></b>\u2002{'<br>'.join(lines)}"


def _backdrops(cells: list[_Cell]) -> Attributes:
    """Unseen bars, which make the whole of each cell clickable."""
    return {
        **{"type": "bar", "x": [cell.left + 0.5 for cell in cells], "base": [cell.top for cell in cells]},
        **{"y": [1] * len(cells), "width": 1, "marker": {"opacity": 0}, "showlegend": False, "hoverinfo": "none"},
        "customdata": [cell.card.name for cell in cells],
    }


def _axes(cells: list[_Cell], look: Look) -> list[Attributes]:
    lines, labels = [], []
    for cell in cells:
        axis, y = cell.card.axis, cell.y(_AXIS)
        at, texts = ticks(axis, (300 if look.phone else _WIDTH) * (_RIGHT - _LEFT))
        start, end = cell.x(axis.ends[:2]).tolist()
        lines.append([(start, y), (end, y)])
        for x, text in zip(cell.x(at).tolist(), texts, strict=True):
            lines.append([(x, y), (x, cell.y(_AXIS + 0.03))])
            labels.append((x, cell.y(_AXIS + 0.03), text))
    return [_lines(lines, tint(look.faint, 0.6), 1), _texts(labels, "bottom center", look)]


def _boxes(boxes: list[tuple[_Cell, Box]], level: float, name: str, colour: str, look: Look) -> list[Attributes]:
    """Bodies, outlines with whiskers, one SD either side of the means, and the means with the far values."""
    bodies, outlines, spreads = [], [], []
    marks: list[tuple[float, float, str, str, str]] = []
    for cell, box in boxes:
        axis, s = cell.card.axis, box.statistics
        if not s.count:
            continue
        top, middle, bottom, below = (cell.y(level + times * _HALF_BOX) for times in (-1, 0, 1, 1.6))
        five = [box.whiskers[0], s.q1, s.median, s.q3, box.whiskers[1]]
        start, q1, _, q3, end = at = cell.x(running_off(axis, five)).tolist()
        bodies.append([(q1, top), (q3, top), (q3, bottom), (q1, bottom)])
        outlines += [[(start, middle), (q1, middle)], [(q3, middle), (end, middle)]]
        outlines += [[(q1, y), (q3, y)] for y in (top, bottom)]
        for x, reach, beyond in zip(at, (0.5, 1, 1, 1, 0.5), symbols(axis, five, ""), strict=True):
            if not beyond:
                outlines.append([(x, cell.y(level + side * reach * _HALF_BOX)) for side in (-1, 1)])
        spreads.append([(x, below) for x in cell.x(running_off(axis, [s.mean - s.sd, s.mean + s.sd])).tolist()])
        values, far = [s.mean, *box.points.tolist()], len(box.points)
        texts = [f"{name}: {text}" for text in (mean_text(axis, box), *(axis.notation(v, 8) for v in values[1:]))]
        places = cell.x(axis.placed(values)).tolist(), [below, *[middle] * far]
        shapes = symbols(axis, values, ["diamond", *["circle"] * far])
        marks += zip(*places, shapes, texts, [cell.card.name] * len(values), strict=True)
    xs, ys, symbol, hovers, names = ([mark[part] for mark in marks] for part in range(5))
    return [
        _lines(bodies, colour, 0) | {"fill": "toself", "fillcolor": tint(colour, 0.22)},
        _lines(outlines, colour, 1.5 * look.size) | {"name": name, "showlegend": True},
        _lines(spreads, tint(colour, 0.6), 1.2 * look.size),
        {"type": "scatter", "mode": "markers", "x": xs, "y": ys, "customdata": names, "showlegend": False}
        | {"marker": {"symbol": symbol, "color": colour, "size": 6 * look.size, "opacity": 0.75}}
        | {"hovertext": hovers, "hoverinfo": "text"},
    ]


def _lines(lines: list[list[tuple[float, float]]], colour: str, width: float) -> Attributes:
    x, y = ([at for line in lines for at in (*(point[side] for point in line), None)] for side in (0, 1))
    style = {"line": {"color": colour, "width": width, "simplify": False}, "hoverinfo": "skip", "showlegend": False}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y} | style


def _texts(texts: list[tuple[float, float, str]], position: str, look: Look) -> Attributes:
    x, y, text = ([one[part] for one in texts] for part in range(3))
    style = {"textposition": position, "textfont": {"color": look.faint, "size": 12 * look.size}, "cliponaxis": False}
    return {
        "type": "scatter",
        "mode": "text",
        "x": x,
        "y": y,
        "text": text,
        "hoverinfo": "skip",
        "showlegend": False,
    } | style
