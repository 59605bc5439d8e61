"""The lines of an exported script's `clean` function."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ..base.literals import literal
from ..engine.pipeline import Outcome
from ..engine.result import free_name
from ..engine.stage import Stage
from .plain_form import Case, cases, comment, heading, no_plain_form


def needs_package(stage: Stage) -> bool:
    """Also for a change to decimals or very long integers, which floats would alter in the cells that stay."""
    step = stage.step

    def is_plain(name: str) -> bool:
        exact = pa.types.is_float64(stage.table[name].stored.held.type)
        return exact and step.treatment.pandas(stage.fit.learned(name), step.options, False) is not None

    return bool(no_plain_form(stage)) or (step.effect == "changes" and not all(map(is_plain, step.columns)))


@dataclass(frozen=True)
class CleanFunction:
    outcome: Outcome
    fingerprint: str | None
    """Of the table that the split and the decisions are about, if there are any."""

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
        for position, stage in enumerate(self.outcome.stages, 1):
            yield from ("", *comment(heading(stage), "#"))
            yield from self._saved_step(position, stage) if needs_package(stage) else self._rule_step(stage)
        yield from ("", *self._ending(), "return df.set_axis(index[df.index - 1])")

    @property
    def _flagging(self) -> list[Stage]:
        return [stage for stage in self.outcome.stages if stage.step.effect == "marks"]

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
        if stage.step.effect != "marks":
            yield f"df = {call}.df"
            return
        yield f"step_{stage.index + 1} = {call}"
        yield f"is_outlier |= step_{stage.index + 1}.flagged"

    def _rule_step(self, stage: Stage) -> Iterator[str]:
        step, wanted = stage.step, ("lower", "upper", *stage.step.treatment.per_group)

        def numbers(case: Case) -> tuple[float, ...]:
            own = (getattr(case.learned, name) for name in step.treatment.per_group)
            return case.lower, case.upper, *(math.nan if number is None else number for number in own)

        for count, name in enumerate(step.columns):
            (overall, groups), column = cases(stage, name), f"df[{literal(name)}]"
            column = f"({column} / pd.Timedelta(hours=1))" if stage.table[name].is_duration else column
            source = dict(zip(wanted, wanted if groups else map(literal, numbers(overall)), strict=True))
            if groups:
                by = f"df[{literal(list(step.group_by))}]"
                yield f"{', '.join(wanted)} = by_group({by}, {literal(numbers(overall))}, {{"
                yield from (f"    {literal(label)}: {literal(numbers(own))}," for label, own in groups.items())
                yield "})"
            flagged = f"outside({column}, {source['lower']}, {source['upper']})"
            if stage.flags.exact_values:
                flagged += f" | {column}.astype(float).isin({literal(list(stage.flags.exact_values))})"
            if step.effect == "changes":
                unfenced = any(math.isinf(end) for case in (overall, *groups.values()) for end in case[:2])
                yield from self._changed(stage, name, source, flagged, unfenced)
            else:
                yield f"flagged {'|=' if count else '='} {flagged}"
        if step.effect == "marks":
            yield f"is_outlier |= flagged{self._except(['keep'])}"
        elif step.effect == "removes":
            spared = ["keep", "test"] if self.outcome.parts[-1].stages[stage.index].spares else ["keep"]
            adjusted = f"flagged{self._except(spared)}{self._also_marked()}"
            yield "df = df[~flagged]" if adjusted == "flagged" else f"df = df[~({adjusted})]"

    def _changed(self, stage: Stage, name: str, source: dict[str, str], flagged: str, unfenced: bool) -> Iterator[str]:
        column, stages = f"df[{literal(name)}]", [part.stages[stage.index] for part in self.outcome.parts]
        values = f"{column}.astype(float)"
        form = stage.step.treatment.pandas(stage.fit.learned(name), stage.step.options, unfenced) or ""
        rows = sorted(row + 1 for own in stages for row in own.table.rows[own.marked_cells[name]].tolist())
        marked = f"df.index.isin(np.intersect1d(marked, {rows}))" * bool(rows)
        if "{flagged}" in form:
            yield f"flagged = {flagged}{marked and f' | {marked}'}"
        spared = ["df.index.isin(keep)"] * bool(self.decided("keep"))
        if not stages[-1].changes(name) or stages[-1].spares:
            spared.append("df.index.isin(test)" + f" & ~{marked}" * bool(marked and stages[-1].changes(name)))
        restored = "".join(f".mask({rows}, {values})" for rows in spared)
        yield f"{column} = {form.format(values=values, flagged='flagged', **source)}{restored}"

    def _except(self, lists: list[str]) -> str:
        return "".join(f" & ~df.index.isin({rows})" for rows in lists if rows in self._row_lists)

    def _also_marked(self) -> str:
        return " | df.index.isin(marked)" if self.decided("outlier") else ""

    def _ending(self) -> Iterator[str]:
        source, taken = self.outcome.source, set(self.outcome.source.columns)
        plain = [stage for stage in self.outcome.stages if not needs_package(stage)]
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
            if stage.flags.scores is not None:
                yield added("outlier_score", f"step_{stage.index + 1}.scores")
        if self.is_split:
            yield from ("if len(test):", "    " + added("split", 'np.where(df.index.isin(test), "test", "train")'))
