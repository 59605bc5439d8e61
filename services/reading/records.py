"""JSON and JSON Lines: finds the records, and spreads nested objects over dotted column names."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import numpy as np

from ..base.errors import InputError
from .account import Note
from .arrays import texts
from .flat_records import flat_records
from .grid import Block, Grid, block_of, blocks_of, check_cell_lengths, check_width, stored_grid
from .options import ReadLimits, ReadOptions
from .wording import named, quoted

_BATCH = 50_000
_OPEN_STRING = re.compile(r'(?s)"(?:[^"\\]|\\.?)*+')
_SPACE = re.compile(r"(?:[\s\x1e]++|(?://|#|```).*+)*+")  # with the comments and code fences that come with a paste
_START = re.compile(
    _SPACE.pattern + r"""(?:\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\}|$)"""
    r"""|\[\s*(?:[\[{"]|\]\s*$|$|(?:[-+\d.eE]+|null|true|false|NaN)\s*(?:,|\]\s*$)))"""
)


def is_json(start: str) -> bool:
    return bool(_START.match(start))


def open_records(path: Path, options: ReadOptions, limits: ReadLimits) -> tuple[str, Grid, list[Note]]:
    """`path` holds UTF-8. Gives the format's name first. Rows without names have their header found as in a sheet."""
    if (flat := flat_records(path)) is not None:
        kind, titles, blocks = flat
        check_width(len(titles), limits)
        for block in blocks:
            check_cell_lengths(block, limits)
        return kind, Grid({}, lambda: iter(blocks), names=titles), []
    try:
        documents = _documents(path)
        start = list(islice(documents, 2))
        if len(start) > 1:
            return "JSON Lines", _tabulate(chain(start, documents), options, limits), []
        _check_depth(start, limits)
        items, notes = _find_records(start[0])
        return "JSON", _tabulate(iter(items), options, limits), notes
    except RecursionError as error:
        raise _too_deep(limits) from error
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc.rstrip()) or _OPEN_STRING.fullmatch(error.doc, error.pos)
        cause = "stops short" if cut else f"is not valid ({error.msg.removesuffix(' at').lower()})"
        raise InputError(f"its JSON {cause} at line {error.lineno:,}. Mend that line, or export it again.") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            "its JSON holds a broken character or a number of thousands of digits. Export it again."
        ) from error


def _documents(path: Path) -> Iterator[Any]:
    text, decoder = path.read_text(encoding="utf-8"), json.JSONDecoder(strict=False)
    position = 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        document, position = decoder.raw_decode(text, position)
        yield document


def _too_deep(limits: ReadLimits) -> InputError:
    return InputError(f"its JSON is nested more than {limits.json_depth} levels deep. Export it as flat records.")


def _check_depth(level: list[Any], limits: ReadLimits) -> None:
    for _ in range(limits.json_depth + 1):
        if {dict, list}.isdisjoint(map(type, level)):
            return
        nests = (item.values() if type(item) is dict else item for item in level if type(item) in (dict, list))
        level = list(chain.from_iterable(nests))
    raise _too_deep(limits)


def _find_records(document: Any) -> tuple[list[Any], list[Note]]:
    """The largest table in the document, which may sit inside an envelope such as {"data": [...]}."""
    if isinstance(document, list):
        return document, []
    tables = list(_tables(document, ()))
    if not tables:
        return [document], []
    place, items = max(tables, key=lambda table: (isinstance(table[1][0], dict | list), len(table[1]), -len(table[0])))
    if not place:
        return items, []
    rest = [key for key in document if key != place[0]]
    text = f"Read the records under {quoted('.'.join(place))}{f', and set aside {named(rest)}' if rest else ''}."
    rivals = sum(isinstance(other[0], dict) and len(where) <= len(place) for where, other in tables)
    return items, [Note(text=text, doubt=rivals > 1)]


def _tables(node: dict[str, Any], place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    values = list(node.values())
    names, rows = node.get("columns"), node.get("data")
    if _all(names, str) and _all(rows, list) and set(map(len, rows)) == {len(names)} == {len(set(names))}:  # type: ignore[arg-type]
        yield place, [dict(zip(names, row, strict=True)) for row in rows]  # type: ignore[arg-type, union-attr]
    elif (
        _all(values, list)
        and len(set(map(len, values))) == 1
        and values[0]
        and not any(_all(v, dict) or _all(v, list) for v in values)
    ):
        yield place, [dict(zip(node, row, strict=True)) for row in zip(*values, strict=True)]
    elif _all(values, dict) and (items := _keyed(node)):
        yield place, items
    else:
        for key, value in node.items():
            if isinstance(value, list) and value:
                yield (*place, key), value
            elif isinstance(value, dict):
                yield from _tables(value, (*place, key))


def _keyed(node: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """An object of objects with like keys: columns by row label, as pandas writes them, or records by id."""
    inner = dict.fromkeys(chain.from_iterable(node.values()))
    if not inner or 2 * sum(map(len, node.values())) <= len(inner) * len(node):
        return []
    numbered = all(map(str.isdigit, inner)) and not all(map(str.isdigit, node))
    if len(node) == 1 and not numbered:
        return []
    label = "key"
    while label in inner or label in node:
        label += "_"
    if not numbered:
        counted = list(node) == [str(row) for row in range(len(node))]
        return [record if counted else {label: key, **record} for key, record in node.items()]
    counted = list(inner) == [str(row) for row in range(len(inner))]
    return [({} if counted else {label: key}) | {name: cells.get(key) for name, cells in node.items()} for key in inner]


def _all(items: Any, kind: type) -> bool:
    return isinstance(items, list) and set(map(type, items)) == {kind}


def _tabulate(items: Iterator[Any], options: ReadOptions, limits: ReadLimits) -> Grid:
    names: dict[tuple[str, ...], int] = {}
    blocks: list[Block] = []
    done = 0
    while batch := list(islice(items, _BATCH)):
        _check_depth(batch, limits)
        if not done and _all(batch, list):
            lines = [_flat(line) if isinstance(line, list) else [line] for line in chain(batch, items)]
            check_width(max(map(len, lines)), limits)
            return stored_grid(list(blocks_of(lines)), options.header_row)
        columns = {names.setdefault(path, len(names)): values for path, values in _columns((), batch, limits)}
        check_width(len(names), limits)
        blank = [None] * len(batch)
        blocks.append(
            block_of(np.arange(len(batch)) + done + 1, [columns.get(index, blank) for index in range(len(names))])
        )
        check_cell_lengths(blocks[-1], limits)
        done += len(batch)
    if not names:
        raise InputError("its JSON holds no records.")
    titles = [".".join(path) if path else "value" for path in names]
    texts(titles)  # a name with half a character fails here, not in a later export
    return Grid({}, lambda: iter(blocks), names=titles)


def _columns(
    path: tuple[str, ...], values: list[Any], limits: ReadLimits
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    kinds = set(map(type, values))
    if dict not in kinds:
        yield path, _flat(values) if list in kinds else values
        return
    if kinds - {dict, type(None)}:
        yield path, _flat([None if isinstance(value, dict) else value for value in values])
    records = values if kinds == {dict} else [value if isinstance(value, dict) else {} for value in values]
    keys = dict.fromkeys(chain.from_iterable(records))
    check_width(len(keys), limits)
    for key in keys:
        yield from _columns((*path, key), list(map(dict.get, records, repeat(key))), limits)


def _flat(values: list[Any]) -> list[Any]:
    return [json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value for value in values]
