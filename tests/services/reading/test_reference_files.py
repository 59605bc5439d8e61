import json

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.reading.reader import read_file


def differences(reading, expected):
    table = reading.data
    if table.shape != (expected["rows"], expected["cols"]):
        return [f"shape {table.shape}"]
    found = [] if reading.account.used.sheet == expected.get("sheet") else ["sheet"]
    for index, column in enumerate(table.columns):
        numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        if wanted := expected["numeric"].get(str(index)):
            candidate_rows = (pc.count(column).as_py(), pc.sum(column).as_py()) if numeric else None
            if candidate_rows != (wanted["count"], pytest.approx(wanted["sum"], rel=1e-7, abs=1e-8)):
                found.append(f"column {index}: {candidate_rows}")
        elif numeric and index not in expected["either"]:
            found.append(f"column {index} is numeric")
    return found


@pytest.mark.parametrize("folder", ["made", "real", "messy"])
def test_public_files_match_their_expected_tables(shared_data, folder):
    expected = json.loads((shared_data / folder / "expected.json").read_text())
    found = {name: differences(read_file(shared_data / folder / name), one) for name, one in expected.items()}
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


def test_german_counts_are_read_as_thousands_with_a_switch_to_fractions(shared_data):
    path = shared_data / "messy" / "german_doctors.csv"
    reading = read_file(path)
    assert 1613 in reading.data["1993"].to_pylist()
    assert [note.switch for note in reading.account.notes if note.doubt] == [ReadOptions(decimal=".")]
    assert 1.613 in read_file(path, ReadOptions(decimal=".")).data["1993"].to_pylist()
