"""A Python script that repeats what a recipe did."""

import inspect
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..pipeline import Outcome
from ..table import Table
from .delimited import FORMULA, HARMLESS
from .figures import comment
from .script_steps import CleanFunction, literal, needs_package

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


def needs_recipe(outcome: Outcome) -> bool:
    """Whether the script has to have the saved recipe in its folder."""
    return any(map(needs_package, outcome.parts[0].active))


def python_script(outcome: Outcome, file_name: str, original: Path | None = None) -> str:
    """To run as `python script.py INPUT OUTPUT`, or to import `clean` from.

    It reads INPUT with pandas if that gets the same table out of `original`, the file that was uploaded.
    """
    from . import script_parts as parts
    from .replay import exact_frame, stamp_of

    reading = _pandas_reading(original, outcome.source) if original else None
    stamp = None
    if outcome.decisions or len(outcome.parts) > 1:
        stamp = parts.fingerprint(reading.frame if reading else exact_frame(outcome.source))
    body = list(CleanFunction(outcome, stamp).body())
    if needs_recipe(outcome):
        arguments = ["Path(__file__).parent", literal(stamp_of(outcome.fitted()))]
        if split := outcome.recipe.split:
            arguments += [f"target={literal(outcome.recipe.target)}", f"trim_test={split.trim_test}"]
        body.insert(1, f"saved = SavedSteps({', '.join(arguments)})")
    clean = "\n".join(["def clean(df: pd.DataFrame) -> pd.DataFrame:", *(line and f"    {line}" for line in body)])
    called = [
        part
        for part in (parts.outside, parts.binned, parts.by_group, parts.fingerprint)
        if f"{part.__name__}(" in clean
    ]
    functions = [clean, *map(inspect.getsource, [*called, *((parts.guarded, parts.write) if reading else ())])]
    code = "\n\n\n".join(block.strip() for block in [*functions, _main(outcome, reading)]) + "\n"
    return f"{_head(outcome, file_name, code, reading)}\n\n\n{code}"


def _pandas_reading(original: Path, table: Table) -> _PandasReading | None:
    import pandas as pd

    from ..frames import table_of

    if table.unparsed or original.stat().st_size > _LARGEST_TRIED:
        return None
    options: dict[str, Any] = {"dtype_backend": "numpy_nullable"}
    with original.open("rb") as file:
        function = "read_parquet" if file.read(4) == b"PAR1" else "read_csv"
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
    return _PandasReading(function, options, frame) if same else None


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
    origin = comment(f"Made by OutlierLab from {file_name}. Nothing is learned again from INPUT.", "#")
    return "\n".join([about, "", *origin, "", *imports, *patterns])


def _main(outcome: Outcome, reading: _PandasReading | None) -> str:
    counts = "not in (3, 4)" if len(_usage(outcome)) > 2 else "!= 3"
    lines = [f"if len(sys.argv) {counts}:", "    sys.exit(__doc__)"]
    if reading:
        options = [f"    {name}={literal(value)}," for name, value in reading.options.items()]
        lines += [f"table = pd.{reading.function}(", "    sys.argv[1],", *options, ")"]
        lines.append("write(clean(table), Path(sys.argv[2]))")
    else:
        stated = outcome.recipe.reading.model_dump(exclude_defaults=True)
        options = [f", {name}={literal(value)}" for name, value in stated.items()]
        lines += ["from outlierlab.services.exports.replay import convert", ""]
        lines.append(f"convert(clean, sys.argv[1:]{''.join(options)})")
    return "\n".join(['if __name__ == "__main__":', *(line and f"    {line}" for line in lines)])
