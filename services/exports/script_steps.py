"""The lines of an exported script's `clean` function."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.pipeline import Outcome
from ..engine.result import free_name
from ..engine.stage import Stage
from ..handling.bins import middles
from .figures import ColumnRule, Figures, beyond_arithmetic, column_rule, comment, heading


def literal(value: Any) -> str:
    """Python source for plain data. Whatever a string holds, it stays a string."""
    match value:
        case str():
            source = repr(value)
            return source if '"' in source or "'" in source[1:-1] else f'"{source[1:-1]}"'
        case float() if not math.isfinite(value):
            return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
        case float():
            return repr(float(value))
        case dict():
            return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))})"
    return repr(value)


def needs_package(stage: Stage) -> bool:
    """Also for a change to decimals or very long integers, which floats would alter in the cells that stay."""
    inexact = (not pa.types.is_float64(stage.table[name].stored.held.type) for name in stage.step.columns)
    return bool(beyond_arithmetic(stage)) or (stage.step.treatment.changes_values and any(inexact))


@dataclass(frozen=True)
class CleanFunction:
    outcome: Outcome
    fingerprint: str | None
    """Of the table that the split and the decisions are about, if there are any."""

    @property
    def stages(self) -> list[Stage]:
        return self.outcome.parts[0].active

    @property
    def is_split(self) -> bool:
        return len(self.outcome.parts) > 1

    def decided(self, verdict: str) -> list[int]:
        return sorted(decision.row for decision in self.outcome.decisions if decision.verdict == verdict)

    def body(self) -> Iterator[str]:
        yield '"""The treated copy of `df`. Rows keep their order and their index."""'
        yield "index = df.index"
        yield "df = df.set_axis(range(1, len(df) + 1))  # row numbers"
        if self.fingerprint:
            yield from ("", *self._particulars())
        if self._flagging:
            yield "is_outlier = pd.Series(False, df.index)"
        for position, stage in enumerate(self.stages, 1):
            yield from ("", *comment(heading(stage), "#"))
            yield from self._saved_step(position, stage) if needs_package(stage) else self._rule_step(stage)
        yield from ("", *self._ending(), "return df.set_axis(index[df.index - 1])")

    @property
    def _flagging(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.step.handling == "flag"]

    @property
    def _row_lists(self) -> dict[str, str]:
        """The source of each list of row numbers that the steps consult."""
        decided = {"keep": self.decided("keep"), "marked": self.decided("outlier")}
        lists = {name: literal(rows) for name, rows in decided.items() if rows}
        return {"test": self._test_rows(), **lists} if self.is_split else lists

    def _particulars(self) -> Iterator[str]:
        lists = self._row_lists
        what = " and ".join(["the split"] * self.is_split + ["the row decisions"] * bool(self.outcome.decisions))
        yield f"# Only the original table gets {what}."
        yield f"if len(df) == {self.outcome.source.size} and fingerprint(df) == {literal(self.fingerprint)}:"
        yield from (f"    {name} = {source}" for name, source in lists.items())
        yield "else:"
        yield f'    print("This is not the original table, so it is cleaned without {what}.", file=sys.stderr)'
        yield f"    {' = '.join(lists)} = []"

    def _test_rows(self) -> str:
        split, test = self.outcome.recipe.split, self.outcome.parts[1].table
        assert split is not None
        column = f"df[{literal(split.column)}]"
        match split.kind:
            case "random":  # the rows of scikit-learn's train_test_split
                return f"np.random.RandomState({split.seed}).permutation(df.index)[:{test.size}]"
            case "stratified":
                strata = f'{column}.astype(object).rank(method="dense", na_option="bottom")'
                settings = f"test_size={split.test_size!r}, random_state={split.seed}, stratify={strata}"
                return f"train_test_split(df.index, {settings})[1]"
            case "file":
                return f"df.index[{test.rows[0]}:]"
            case "time":
                times = test[split.column or ""].cells()
                first = test.rows[pc.index(times, pc.min(times)).as_py()] + 1
                return f"df[{column} >= {column}[{first}]].index"
        return f"df[{column} == {column}[{test.rows[0] + 1}]].index"

    def _saved_step(self, position: int, stage: Stage) -> Iterator[str]:
        lists = "".join(f", {name}={name}" for name in self._row_lists)
        call = f"saved.run({position}, df{lists})"
        if stage.step.handling != "flag":
            yield f"df = {call}.df"
            return
        yield f"step_{stage.index + 1} = {call}"
        yield f"is_outlier |= step_{stage.index + 1}.flagged"

    def _rule_step(self, stage: Stage) -> Iterator[str]:
        step = stage.step
        for count, name in enumerate(step.columns):
            rule, column = column_rule(stage, name), f"df[{literal(name)}]"
            column = f"({column} / pd.Timedelta(hours=1))" if stage.table[name].is_duration else column
            wanted = 3 if step.handling == "impute" else 2
            figures = Figures._fields if rule.groups else tuple(map(literal, rule.overall))
            if rule.groups:
                by, overall = f"df[{literal(step.group_by)}]", literal(rule.overall[:wanted])
                yield f"{', '.join(figures[:wanted])} = by_group({by}, {overall}, {{"
                yield from (f"    {literal(label)}: {literal(own[:wanted])}," for label, own in rule.groups.items())
                yield "})"
            flagged = f"outside({column}, {figures[0]}, {figures[1]})"
            if rule.codes is not None:
                flagged = f"{column}.astype(float).isin({literal([*rule.codes, math.inf, -math.inf])})"
            if step.treatment.changes_values:
                yield from self._changed(stage, name, rule, figures, flagged)
            else:
                yield f"flagged {'|=' if count else '='} {flagged}"
        if step.handling == "flag":
            yield f"is_outlier |= flagged{self._except(['keep'])}"
        elif step.handling == "trim":
            split = self.outcome.recipe.split
            spared = ["keep"] if split and split.trim_test else ["keep", "test"]
            adjusted = f"flagged{self._except(spared)}{self._also_marked()}"
            yield "df = df[~flagged]" if adjusted == "flagged" else f"df = df[~({adjusted})]"

    def _changed(
        self, stage: Stage, name: str, rule: ColumnRule, figures: tuple[str, ...], flagged: str
    ) -> Iterator[str]:
        column, handling = f"df[{literal(name)}]", stage.step.handling
        values, (lower, upper, fill) = f"{column}.astype(float)", figures
        spared = ["test"] if name == self.outcome.recipe.target else []
        if handling == "discretise":
            bins = f"{literal(list(rule.edges))}, {literal(middles(np.array(rule.edges)).tolist())}"
            new = f"binned({column}, {bins})" if rule.edges else f"{values} * np.nan"
        elif handling == "cap":
            new, spared = f"{values}.clip({lower}, {upper})", [*spared, "keep"]
            if any(math.isinf(own.lower) or math.isinf(own.upper) for own in (rule.overall, *rule.groups.values())):
                ends = literal(dict(zip((-math.inf, math.inf), rule.extent, strict=True)))
                new += f".replace({ends}).clip({lower}, {upper})"
        else:
            if marked := self._also_marked():
                marked += f" & {column}.notna()"
            yield f"flagged = {flagged}{self._except(['keep'])}{marked}"
            new = f"{values}.mask(flagged{f', {fill}' if handling == 'impute' else ''})"
        if rule.blanked:
            beyond = f" & {flagged}" * (handling == "cap")
            yield f"codes = {values}.isin({literal(list(rule.blanked))}){beyond}  # not measured"
            new += ".mask(codes)"
        restored = [f".mask(df.index.isin({rows}), {values})" for rows in spared if rows in self._row_lists]
        yield f"{column} = {new}{''.join(restored)}"

    def _except(self, lists: list[str]) -> str:
        return "".join(f" & ~df.index.isin({rows})" for rows in lists if rows in self._row_lists)

    def _also_marked(self) -> str:
        return " | df.index.isin(marked)" if self.decided("outlier") else ""

    def _ending(self) -> Iterator[str]:
        source, taken = self.outcome.source, set(self.outcome.source.columns)
        plain = [stage for stage in self.stages if not needs_package(stage)]
        for name, column in source.columns.items():
            if any(stage.changes(name) for stage in plain) and pa.types.is_integer(column.stored.type):
                yield f"df[{literal(name)}] = df[{literal(name)}].convert_dtypes()  # integers again, if it can"

        def added(wanted: str, values: str) -> str:
            taken.add(name := free_name(wanted, taken))
            return f"df.insert(df.shape[1], {literal(name)}, {values})"

        if self._flagging:
            yield added("is_outlier", "is_outlier[df.index]" + self._also_marked())
        elif self.decided("outlier"):
            yield from ("if df.index.isin(marked).any():", "    " + added("is_outlier", "df.index.isin(marked)"))
        for stage in self._flagging:
            if stage.step.is_model:
                yield added("outlier_score", f"step_{stage.index + 1}.scores")
        if self.is_split:
            yield from ("if len(test):", "    " + added("split", 'np.where(df.index.isin(test), "test", "train")'))
