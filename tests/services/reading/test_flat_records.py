import json

import pytest

from outlierlab.services.reading import flat_records
from outlierlab.services.reading.reader import read_file

RECORDS = [
    {"n": i, "x": [i / 3, None][i % 5 == 4], "whole": float(i), "when": f"2026-01-{i % 28 + 1:02}", "ok": i % 2 == 0}
    | {"text": ["", 'é\n"}', "NA", "007"][i % 4]}
    for i in range(400)
]
LAST = {
    "alike": ({"n": 1}, True),
    "a late decimal": ({"n": 0.5}, False),
    "a late word": ({"x": "<=5"}, False),
    "a new name": ({"new": 1}, False),
    "a nested value": ({"text": {"a": 1}}, False),
    "a long id": ({"x": 10**20 + 1}, False),
}


def test_text_that_looks_like_the_end_of_a_record_stays_text(tmp_path, monkeypatch):
    (tmp_path / "t.json").write_text(json.dumps([{"x": 1, "text": "a"}] * 9 + [{"x": 2, "text": "}, {"}]))
    monkeypatch.setattr(flat_records, "LARGE_BYTES", 0)
    assert read_file(tmp_path / "t.json").data["text"].to_pylist() == ["a"] * 9 + ["}, {"]


@pytest.mark.parametrize("last", LAST)
@pytest.mark.parametrize("layout", ["lines", "array", "indented"])
def test_arrow_gives_what_python_gives_or_leaves_the_file_to_it(tmp_path, monkeypatch, layout, last):
    records, path = [*RECORDS, LAST[last][0]], tmp_path / "t.json"
    indent = 1 if layout == "indented" else None
    path.write_text("\n".join(map(json.dumps, records)) if layout == "lines" else json.dumps(records, indent=indent))
    expected = read_file(path)
    monkeypatch.setattr(flat_records, "LARGE_BYTES", 0)
    monkeypatch.setattr(
        flat_records, "_HEAD_BYTES", path.read_text().index("}", path.read_text().index('"007"', 3000)) + 5
    )
    assert (flat_records.flat_records(path) is not None) == LAST[last][1]
    found = read_file(path)
    assert (found.data, found.as_typed, found.account) == (expected.data, expected.as_typed, expected.account)
