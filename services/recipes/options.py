"""Turns the flat options of the command line and of `outlierlab.clean` into a recipe, filling in the defaults."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..base.errors import InputError
from ..base.wording import listing
from ..detection.registry import DEFAULT_METHOD, method_named
from ..handling.registry import DEFAULT_HANDLING, handling_named
from ..reading.options import ReadOptions
from ..tables.table import Table
from .recipe import Recipe, Split, Step


def recipe_from_options(
    table: Table,
    *,
    method: str = DEFAULT_METHOD,
    columns: str | Sequence[Any] | None = None,
    handling: str = DEFAULT_HANDLING,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    tail: str = "both",
    scale: bool = True,
    no_scale: bool = False,
    group_by: Any = None,
    test_size: float | None = None,
    stratify: str | None = None,
    split_by_time: str | None = None,
    target: str | None = None,
    leave_test: bool = False,
    seed: int = 0,
    param: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    reading: ReadOptions | None = None,
    **settings: Any,
) -> Recipe:
    """`settings`, `param` and `params` hold the parameters of the method and of the handling alike."""
    given = {
        name: value for name, value in {**(param or {}), **(params or {}), **settings}.items() if value is not None
    }
    own, handlings = _sorted_out(given, method, handling)
    stratify, split_by_time, target = (None if c is None else str(c) for c in (stratify, split_by_time, target))
    detector, groups = method_named(method), _names(group_by, table)
    own = detector.default_params(table, own) | own
    if group_by is None:
        groups = list(detector.default_groups(table, own, _names(columns, table) + _names(target, table)))
    if columns is None:
        named = (own.get(p.name) for p in detector.parameters if p.kind == "column")
        spoken_for = (*groups, *named, target, stratify, split_by_time)
        columns = list(bounds or [name for name in detector.default_columns(table) if name not in spoken_for])
        if len(columns) > 1 and (tie := handling_named(handling).single_column(handlings)):
            raise InputError(f"{tie}. Name it among the columns: {listing(columns, 8)}.")
    step = Step.checked(
        {
            "columns": _names(columns, table),
            "method": method,
            "params": own,
            "bounds": {str(name): {"lower": low, "upper": high} for name, (low, high) in (bounds or {}).items()},
            "tail": tail,
            "group_by": groups,
            "scale": scale and not no_scale,
            "seed": seed,
            "handling": handling,
            "options": handling_named(handling).default_options(detector) | handlings,
        }
    )
    if detector.stated and all(value is None for value in step.params.values()) and not step.bounds:
        raise InputError("A range needs a lower bound, an upper bound, or both.")
    split = _split(test_size, stratify, split_by_time, seed)
    if leave_test and split is None:
        raise InputError("There are no test rows to leave untouched. Give a test size.")
    split = split and split.but(leave_test=leave_test)
    return Recipe.checked({"reading": reading or ReadOptions(), "split": split, "target": target, "steps": [step]})


def _names(given: Any, table: Table) -> list[str]:
    """One label or several. A tuple is one label in a frame whose columns have levels."""
    single = isinstance(given, str) or not isinstance(given, Iterable) or str(given) in table.columns
    return [] if given is None else [str(given)] if single else [str(name) for name in given]


def _sorted_out(given: Mapping[str, Any], method: str, handling: str) -> tuple[dict[str, Any], dict[str, Any]]:
    declared = method_named(method).parameters, handling_named(handling).parameters
    own, handlings = ({p.name: given[p.name] for p in parameters if p.name in given} for parameters in declared)
    for name in given.keys() - own.keys() - handlings.keys():
        known = ", ".join(p.name for parameters in declared for p in parameters)
        raise InputError(f"Neither {method} nor {handling} has a parameter {name!r}. They take: {known}.")
    # A value implies the choice that it belongs to: edges mean binning by edges.
    for parameter in declared[1]:
        for choice, values in parameter.only_if.items() if parameter.name in handlings else ():
            if handlings.setdefault(choice, values[0]) not in values:
                raise InputError(f"{parameter.name} has no effect with {choice}={handlings[choice]}. Leave one out.")
    return own, handlings


def _split(test_size: float | None, stratify: str | None, by_time: str | None, seed: int) -> Split | None:
    if stratify is not None and by_time is not None:
        raise InputError("A split is either stratified or by time, not both.")
    if test_size is None and stratify is None and by_time is None:
        return None
    kind = "stratified" if stratify is not None else "time" if by_time is not None else "random"
    size = {} if test_size is None else {"test_size": test_size}
    return Split.checked({"kind": kind, "seed": seed, "column": stratify or by_time, **size})
