"""A Python script that repeats what a recipe did."""

import inspect
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple

from ..base.literals import literal
from ..engine.pipeline import Outcome
from ..engine.result import Result
from .formulas import FORMULA, HARMLESS
from .plain_form import comment
from .script_steps import CleanFunction, needs_package

if TYPE_CHECKING:
    import pandas as pd

_LARGEST_TRIED = 64 * 2**20
"""In bytes. A larger file is left to this package's reader without trying pandas on it."""
_IMPORTS = {
    "hashlib.": "import hashlib",
    "re.match(": "import re",
    "sys.": "import sys",
    "Path": "from pathlib import Path",
    "Any": "from typing import Any",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
}


class _PandasReading(NamedTuple):
    function: str
    options: dict[str, Any]
    frame: "pd.DataFrame"
    csv: dict[str, str]
    """The options of `to_csv`."""
    places: dict[str, int] | None
    """The decimals of changed cells, if the others are to be copied as they were typed."""


def needs_recipe(outcome: Outcome) -> bool:
    """Whether the script has to have the saved recipe in its folder."""
    return any(map(needs_package, outcome.stages))


def python_script(outcome: Outcome, file_name: str, *, standard: bool = False) -> str:
    """To run as `python script.py INPUT OUTPUT`, or to import `clean` from.

    It reads INPUT with pandas if that gets the same table out of the outcome's file, and can give its cells back.
    """
    from . import script_parts as parts
    from .replay import exact_frame, stamp_of

    reading = _pandas_reading(outcome, standard)
    stamp = None
    if outcome.decisions or len(outcome.parts) > 1:
        stamp = parts.fingerprint(reading.frame if reading else exact_frame(outcome.source))
    body = list(CleanFunction(outcome, stamp).body())
    if needs_recipe(outcome):
        arguments = ["Path(__file__).parent", literal(stamp_of(outcome.fitted().to_json()))]
        if split := outcome.recipe.split:
            arguments += [f"target={literal(outcome.recipe.target)}", f"trim_test={split.trim_test}"]
            arguments += ["leave_test=True"] * split.leave_test
        body.insert(1, f"saved = SavedSteps({', '.join(arguments)})")
    clean = _block("def clean(df: pd.DataFrame) -> pd.DataFrame:", body)
    for_steps = (parts.outside, parts.binned, parts.by_group, parts.fingerprint)
    called: list[Any] = [part for part in for_steps if f"{part.__name__}(" in clean]
    if reading:
        called += [parts.with_numbers] * (reading.function == "read_csv")
        called += [*([] if reading.places is None else [parts.as_typed]), parts.guarded, parts.write]
    functions = [clean, *map(inspect.getsource, called)]
    code = "\n\n\n".join(block.strip() for block in [*functions, _main(outcome, reading, standard)]) + "\n"
    return f"{_head(outcome, file_name, code, reading)}\n\n\n{code}"


def _pandas_reading(outcome: Outcome, standard: bool) -> _PandasReading | None:
    import pandas as pd

    from ..frames.conversion import table_of
    from .text_copy import TextCopy

    table = outcome.source
    if len(table.sources) != 1 or table.as_typed or table.rows_set_aside:
        return None
    source, original = table.sources[0], table.sources[0].original()
    if source.account.format not in ("CSV", "Parquet") or original.stat().st_size > _LARGEST_TRIED:
        return None
    options: dict[str, Any] = {"dtype_backend": "numpy_nullable"}
    function = f"read_{source.account.format.lower()}"
    if function == "read_csv":
        options |= {"keep_default_na": False, "na_values": [""], "low_memory": False, "index_col": False}
        if texts := table.names("text"):
            options["dtype"] = dict.fromkeys(texts, "string")
        if dates := table.names("date"):
            options |= {"parse_dates": dates, "date_format": "ISO8601"}
    try:
        if function == "read_csv" and list(pd.read_csv(original, nrows=0)) != list(table.columns):
            return None
        frame = getattr(pd, function)(original, **options)
        read = table_of(frame)
        kinds = [[column.kind for column in each.columns.values()] for each in (read, table)]
        same = kinds[0] == kinds[1] and read.fingerprint == table.fingerprint
    except (ValueError, TypeError, NotImplementedError):
        return None
    if not same or standard or function != "read_csv":
        return _PandasReading(function, options, frame, {"lineterminator": "\r\n"}, None) if same else None
    result, content = Result.of(outcome), original.read_bytes()
    spellings = TextCopy(result, guard=False).spellings()
    if len(source.placement.rows.runs) > 1 or len(result.emptied()) or not all(s.is_plain for s in spellings.values()):
        return None
    csv = {"lineterminator": "\r\n" if b"\r" in content else "\n", "encoding": source.account.used.encoding or "utf-8"}
    return _PandasReading(function, options, frame, csv, {name: s.places for name, s in spellings.items()})


def _usage(outcome: Outcome) -> list[str]:
    two_files = outcome.recipe.split and outcome.recipe.split.kind == "file"
    return ["INPUT", "[TEST_INPUT]", "OUTPUT"] if two_files else ["INPUT", "OUTPUT"]


def _head(outcome: Outcome, file_name: str, code: str, reading: _PandasReading | None) -> str:
    needs = "`clean` needs only pandas; files are read and written with the outlierlab package."
    if reading:  # an older pandas may read the last digit of a float differently
        needs = f"It needs pandas {'.'.join(version('pandas').split('.')[:2])} or later."
    if needs_recipe(outcome):
        needs = "It needs the outlierlab package, and the saved recipe (a .json file) in the same folder."
    imports = [line for used, line in _IMPORTS.items() if used in code]
    imports.insert(len(imports) - sum(" as " in line for line in imports), "")
    if outcome.recipe.split and outcome.recipe.split.kind == "stratified":
        imports.append("from sklearn.model_selection import train_test_split")
        needs += " The split needs scikit-learn."
    if needs_recipe(outcome):
        imports.append("from outlierlab.services.exports.replay import SavedSteps")
    patterns = ["", f'FORMULA = r"{FORMULA}"', f'HARMLESS = r"{HARMLESS}"'] if reading else []
    about = f'"""Treats outliers: python script.py {" ".join(_usage(outcome))}\n\n{needs}\n"""'
    again = ", except the bands of steps along time" * any(stage.step.detector.along_time for stage in outcome.stages)
    origin = comment(f"Made by OutlierLab from {file_name}. Nothing is learned again from INPUT{again}.", "#")
    return "\n".join([about, "", *origin, "", *imports, *patterns])


def _main(outcome: Outcome, reading: _PandasReading | None, standard: bool) -> str:
    counts = "not in (3, 4)" if len(_usage(outcome)) > 2 else "!= 3"
    lines = [f"if len(sys.argv) {counts}:", "    sys.exit(__doc__)"]
    if reading:
        options = [f"    {name}={literal(value)}," for name, value in reading.options.items()]
        lines += ["source, out = map(Path, sys.argv[1:])", "if out.exists() and out.samefile(source):"]
        lines += ['    sys.exit("OUTPUT would overwrite INPUT.")', f"table = pd.{reading.function}(", "    source,"]
        checked = list(outcome.reading.earlier.numbers)
        numbers = [f"table = with_numbers(table, {literal(checked)})"] * (reading.function == "read_csv")
        lines += [*options, ")", *numbers, "result = clean(table)"]
        if reading.places is not None:
            lines.append('if out.suffix == ".csv":')
            lines.append(f"    result = as_typed(result, table, source, {literal(reading.places)})")
        lines.append(f"write(result, out{_keywords(reading.csv)})")
    else:
        stated = outcome.reading.model_dump(mode="json", exclude_defaults=True)
        lines += ["from outlierlab.services.exports.replay import convert", ""]
        lines.append(f"convert(clean, sys.argv[1:]{_keywords(stated)}{', standard=True' * standard})")
    return _block('if __name__ == "__main__":', lines)


def _block(opening: str, lines: list[str]) -> str:
    return "\n".join([opening, *(line and f"    {line}" for line in lines)])


def _keywords(arguments: dict[str, Any]) -> str:
    return "".join(f", {name}={literal(value)}" for name, value in arguments.items())
