from datetime import UTC, date, datetime
from math import inf

import pyarrow as pa
import pytest

from outlierlab.services.reading.options import ReadOptions


def table(cells, separator="\t"):
    return f"key{separator}v\n" + "".join(f"k{row}{separator}{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2", "+3", " 4 "], [1, -2, 3, 4]),
        (["1", "2.0"], [1.0, 2.0]),
        (["9007199254740993", "-9223372036854775807"], [9007199254740993, -9223372036854775807]),
        (["1e3", "inf", "-Infinity", "NaN", ".5"], [1000.0, inf, -inf, None, 0.5]),
        (["1.234,5", "12,25", "1.234"], [1234.5, 12.25, 1234.0]),
        (["1,234.5", "1,23,456", "1'234.5", "1\u202f234"], [1234.5, 123456.0, 1234.5, 1234.0]),
        (["$5", "-$7", "$(8)", "($1,200.50)", "$-2"], [5.0, -7.0, -8.0, -1200.5, -2.0]),
        (["12,5 €", "−3,5 €", "9,1- €"], [12.5, -3.5, -9.1]),
        (["12 zł", "7 zł"], [12, 7]),
        (["28%", "7.5 %", "１２"], [28.0, 7.5, 12.0]),
        (["1", "?", "-", "N/A", "#DIV/0!", " "], [1, None, None, None, None, None]),
        (["100000000000000000000", "1", "2"], [1e20, 1.0, 2.0]),
        (["02139", "94110"], ["02139", "94110"]),
        (["12345678901234567890", "12345678901234567891"], ["12345678901234567890", "12345678901234567891"]),
        (["+441632960961", "+441632960962"], ["+441632960961", "+441632960962"]),
        (["0x10", "0x11"], ["0x10", "0x11"]),
        (["NA", "None", "ZA"], ["NA", "None", "ZA"]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["yes", "no"], ["yes", "no"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["13/04/2026", "03/04/26"], [date(2026, 4, 13), date(2026, 4, 3)]),
        (["4/13/2026", "3/4/1999"], [date(2026, 4, 13), date(1999, 3, 4)]),
        (["03.04.2026", "5.6.2026"], [date(2026, 4, 3), date(2026, 6, 5)]),
        (["1-Jan-24", "March 5th, 2024", "5. März 2024"], [date(2024, 1, 1), date(2024, 3, 5), date(2024, 3, 5)]),
        (["2024-02-29", "2023-02-29", "2024/1/2"], [date(2024, 2, 29), None, date(2024, 1, 2)]),
        (
            ["1/13/2024 12:05 AM", "1/13/2024 1:05:09 pm"],
            [datetime(2024, 1, 13, 0, 5), datetime(2024, 1, 13, 13, 5, 9)],
        ),
        (["2024-01-01 10:00:00.25", "2024-01-02"], [datetime(2024, 1, 1, 10, 0, 0, 250000), datetime(2024, 1, 2)]),
        (["2024/01/01 10:00 -0230", "2024-01-01T12:30Z"], [datetime(2024, 1, 1, 12, 30, tzinfo=UTC)] * 2),
    ],
)
def test_cells_are_read_as_people_write_them(read, cells, values):
    reading = read(table(cells))
    found = reading.data["v"].to_pylist()
    assert found == values
    assert list(map(type, found)) == list(map(type, values))
    assert not any(note.doubt for note in reading.account.notes)


@pytest.mark.parametrize(
    ("cells", "separator", "first", "other"),
    [
        (["87.335", "6.188"], ";", 87335, 87.335),
        (["87,335", "6,188"], ";", 87.335, 87335),
        (["87,335", "612"], "\t", 87335, 87.335),
        (["87.335", "612"], ",", 87.335, 87335),
        (["03/04/2026", "05/06/2026"], ",", date(2026, 4, 3), date(2026, 3, 4)),
    ],
)
def test_real_ambiguity_is_named_with_a_switch(read, cells, separator, first, other):
    reading = read(table(cells, separator))
    (note,) = reading.account.notes
    assert (note.doubt, cells[0] in note.text, reading.data["v"][0].as_py()) == (True, True, first)
    switched = read(table(cells, separator), **note.switch.model_dump())
    assert (switched.data["v"][0].as_py(), switched.account.notes) == (other, ())


def test_other_columns_settle_an_ambiguous_one(read):
    reading = read("a;b;c;d\n87.335;1.5;03/04/2026;12/31/2026\n6.188;2.25;05/06/2026;1/13/2026\n")
    assert reading.data.slice(0, 1).to_pylist() == [
        {"a": 87.335, "b": 1.5, "c": date(2026, 3, 4), "d": date(2026, 12, 31)}
    ]
    assert reading.account.notes == ()


def test_one_mistyped_cell_does_not_turn_thousands_into_fractions(read):
    reading = read("a\tb\n" + "1,234\t0.5\n" * 30 + "1,23\t0.5\n")
    assert reading.data["a"].to_pylist() == [1234] * 30 + [None]


def test_unparsed_cells_are_blank_listed_and_kept(read):
    reading = read(table(["<=5", "8", "NA", "9", "about 7", "10"]))
    assert reading.data["v"].to_pylist() == [None, 8, None, 9, None, 10]
    assert reading.as_typed["v"].to_pylist() == ["<=5", None, None, None, "about 7", None]
    assert reading.account.notes[0].details == ("Row 2, “v”: “<=5”", "Row 6, “v”: “about 7”")


def test_details_are_bounded_and_the_text_has_the_true_count(read):
    (note,) = read(table(["<5", "8"] * 1500)).account.notes
    assert "1,500 cells" in note.text
    assert len(note.details) == 200


def test_mixed_currencies_are_doubted(read):
    assert read(table(["$5", "€6"])).account.notes[0].doubt


def test_a_column_of_mixed_codes_stays_text_with_a_switch(read):
    reading = read(table([*map(str, range(100, 112)), "A/5", "PC 1", "B 2", "C 3", "D 4"]))
    assert reading.data["v"].type == pa.string()
    assert reading.account.notes[0].switch == ReadOptions(types={"v": "number"})


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        ("7", "2.5", 7.0, 2.5),
        ("7", "2,5", 7.0, 2.5),
        ("7", "pending", 7, None),
        ("94110", "02139", "94110", "02139"),
        ("", "3", None, 3),
        ("NA", "3", None, 3),
        ("1,250", "0,5", 1.25, 0.5),
        ("03/04/2026", "12/31/2026", date(2026, 3, 4), date(2026, 12, 31)),
        ("2026-01-02", "2026-01-02 10:00", datetime(2026, 1, 2), datetime(2026, 1, 2, 10)),
    ],
)
def test_one_late_cell_counts_for_the_whole_column(read_in_small_blocks, early, late, first, last):
    values = read_in_small_blocks(table([early] * 2501 + [late] + [early] * 600)).data["v"].to_pylist()
    assert (values[0], type(values[0]), values[2501]) == (first, type(first), last)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["007", "010"], "number", [7, 10]),
        (["x", "y", "3"], "number", [None, None, 3]),
        (["1.50", "2"], "text", ["1.50", "2"]),
        (["20240131", "2024-02", "Mar 2024"], "date", [date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 1)]),
        (["Yes", "n", "1", "maybe"], "boolean", [True, False, True, None]),
    ],
)
def test_a_stated_type_wins_and_a_missing_column_is_ignored(read, cells, kind, values):
    reading = read(table(cells), types={"v": kind, "absent": "text"})
    assert reading.data["v"].to_pylist() == values
    assert reading.account.used.types == {"v": kind}


def test_ambiguous_dates_are_guessed_the_way_that_gives_a_steady_series(read):
    reading = read(table([f"{month}/1/{year}" for year in (2023, 2024) for month in range(1, 13)]))
    assert reading.data["v"][1].as_py() == date(2023, 2, 1)
    assert reading.account.notes[0].switch == ReadOptions(day_first=True)
