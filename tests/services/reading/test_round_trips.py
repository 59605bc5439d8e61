import csv
import io
import struct
from datetime import date

import pyarrow as pa
import pyarrow.csv
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from outlierlab.services.base.errors import InputError

many = settings(max_examples=100, suppress_health_check=list(HealthCheck))

WORDS = ["Lyon", "São Paulo", "Graz, Styria", 'say "hi"', "a;b", "x|y", "two\nlines", "NA", "it's", "#7", "Total Wine"]
CELLS = {
    "whole": st.integers(-(10**12), 10**12),
    "float": st.floats(allow_nan=False),
    "money": st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    "text": st.sampled_from(WORDS),
    "date": st.dates(date(1900, 1, 1), date(2100, 1, 1)),
    "boolean": st.booleans(),
}
# Each column opens with a cell that leaves no doubt about its type or convention.
FIRST = {"whole": 7, "float": 0.5, "money": 1234.5, "text": "Oslo", "date": date(2020, 12, 31), "boolean": True}


@st.composite
def tables(draw):
    kinds = draw(st.lists(st.sampled_from(sorted(CELLS)), min_size=1, max_size=5))
    rows = draw(st.integers(2, 12))
    columns = {"name": [f"item {chr(97 + row)}" for row in range(rows + 1)]}
    for index, kind in enumerate(kinds):
        cells = draw(st.lists(st.none() | CELLS[kind] | CELLS[kind], min_size=rows, max_size=rows))
        columns[f"{kind} {'abcde'[index]}"] = [FIRST[kind], *cells]
    return columns


def spelled(name, value, comma, date_format):
    if value is None or name.startswith(("name", "text")):
        return value
    if name.startswith("date"):
        return value.strftime(date_format)
    text = (f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}") if name.startswith("money") else str(value)
    return text.translate(str.maketrans(".,", ",.")) if comma else text


@many
@given(
    columns=tables(),
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    date_format=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from([[], [["Sales report"]], [["Sales report"], ["made today"], []]]),
    below=st.sampled_from([[], [[], ["Source: the ledger"]]]),
    trailing=st.sampled_from([[], [""]]),
)
def test_a_random_table_in_a_random_dialect_comes_back(
    read, columns, separator, comma, date_format, quoting, newline, encoding, above, below, trailing
):
    cells = [[spelled(name, value, comma, date_format) for value in values] for name, values in columns.items()]
    rows = [[*row, *trailing] for row in zip(*cells, strict=True)]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=newline)
    writer.writerows([*above, list(columns), *rows, *below])
    assert read(file.getvalue().encode(encoding)).data.to_pydict() == columns


@many
@given(columns=tables())
def test_what_arrow_wrote_reads_back_the_same(read, columns):
    file = io.BytesIO()
    pa.csv.write_csv(pa.table(columns), file)
    assert read(file.getvalue()).data.to_pydict() == columns


@given(values=st.lists(st.floats(allow_nan=False), min_size=1, max_size=50))
def test_floats_come_back_bit_for_bit(read, values):
    found = read("x\n0.5\n" + "\n".join(map(repr, values))).data["x"].to_pylist()[1:]
    assert struct.pack(f"{len(found)}d", *found) == struct.pack(f"{len(values)}d", *values)


PIECES = [
    *",,,;\t| \n\n\n\r\"'\\#:.-([]{}%$é\0\ufeff",
    "1",
    "23",
    "4.5",
    "1,000",
    "NA",
    "a",
    "Total",
    "2020",
    "1/2/2020",
]


@many
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=40), header_row=st.sampled_from([None, None, 0, 2]))
def test_any_text_gives_a_sound_table_or_an_input_error(read, pieces, header_row):
    assert is_sound_or_refused(read, "".join(pieces), header_row=header_row)


def is_sound_or_refused(read, content, **options):
    try:
        reading = read(content, **options)
    except InputError as error:
        return "\n" not in str(error)
    table = reading.data
    table.validate(full=True)
    names_are_sound = all(table.column_names) and len(set(table.column_names)) == table.num_columns
    return names_are_sound and table.num_rows > 0 and all(len(one) == len(table) for one in reading.as_typed.values())
