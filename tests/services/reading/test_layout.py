import pytest

from outlierlab.services.base.errors import InputError
from outlierlab.services.reading.options import ReadOptions

HEADER = "city,amount,qty\n"
BODY = "Lyon,12.5,3\nOslo,7.25,4\nGraz,9,8\nBern,11,2\n"
TABLE = {"city": ["Lyon", "Oslo", "Graz", "Bern"], "amount": [12.5, 7.25, 9, 11], "qty": [3, 4, 8, 2]}


def doubts(reading):
    return [note for note in reading.account.notes if note.doubt]


def test_a_clean_file_has_no_notes(read):
    reading = read(HEADER + BODY)
    assert reading.data.to_pydict() == TABLE
    assert (reading.account.notes, reading.as_typed) == ((), {})
    assert reading.account.used == ReadOptions(
        header_row=1, header_rows=1, separator=",", encoding="utf-8", decimal="."
    )


@pytest.mark.parametrize(
    "above",
    [
        "Sales report\n",
        "Sales report,,\nby finance,,\n,,\n",
        "Report,Sales\nYear,2024\nCount,4\n",
        "Report:,Sales,final\nYear:,2024,1\n",
        "# exported today, by Ada\n# version 2\n",
        "sep=,\n",
    ],
)
def test_titles_are_set_aside_and_listed(read, above):
    reading = read(above + HEADER + BODY)
    assert reading.data.to_pydict() == TABLE
    assert reading.account.used.header_row == above.count("\n") + 1
    assert reading.account.notes[0].details[0].startswith("Row 1: ")


@pytest.mark.parametrize(
    "below",
    [
        "Source: the ledger\n",
        ",,\nFigures are provisional,,\n",
        "(4 rows)\n",
        "* rounded, where needed, to cents\n",
        "\nRows:,4\nExported,2024-01-01\n",
        "Total,39.75,17\n",
        "Summe,39.8,17\n\nQuelle: Amt\n",
        ",39.75,17\n",
        "Total,39.75,17\nMean,9.94,4.25\nMax,12.5,8\n",
        HEADER,
    ],
)
def test_notes_and_totals_below_are_set_aside_with_a_way_back(read, below):
    reading = read(HEADER + BODY + below)
    assert reading.data.to_pydict() == TABLE
    assert reading.as_typed == {}
    switches = {key: True for note in reading.account.notes for key in note.switch.model_dump(exclude_defaults=True)}
    lines = sum(bool(line.strip(",")) for line in below.splitlines())
    assert sum(len(note.details) for note in reading.account.notes) == lines
    assert read(HEADER + BODY + below, keep_all_rows=True).data.num_rows == 4 + lines
    assert read(HEADER + BODY + below, **switches).data.num_rows == 4 + lines


@pytest.mark.parametrize(
    "row",
    [
        "Total,5,1",
        "Nice,,",
        "Nice",
        "Nice,NA,NA",
        "Max,12.5,1",
        "Source water,9,",
        "Total Wine,30,1",
        "Saint Vincent and the Grenadines,,",
        "Rome,absent,sick",
        "#12,,",
        "# of shops,4,1",
    ],
)
@pytest.mark.parametrize("place", [0, 2, 4])
def test_data_that_resembles_a_total_or_note_is_kept(read, row, place):
    lines = BODY.splitlines()
    lines.insert(place, row)
    reading = read(HEADER + "\n".join(lines))
    assert reading.data["city"].to_pylist() == [line.split(",")[0] for line in lines]


def test_a_total_that_does_not_add_up_is_doubted_and_can_be_set_aside(read):
    text = HEADER + BODY + "Total,500,90\n"
    (doubt,) = doubts(read(text))
    assert "row 6" in doubt.text
    assert read(text, **doubt.switch.model_dump()).data.to_pydict() == TABLE


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("k,v\nTotal,7\na,1\nb,2\nc,4", [1, 2, 4]),
        ("year,v\n2020,1\n2021,2\n2022,4\nTotal,7", [1, 2, 4]),
        ("r,k,v\nN,a,1\nN,b,2\nN,Subtotal,3\nS,c,4\nS,d,6\nS,Subtotal,10\nGrand Total,,13", [1, 2, 4, 6]),
        ("k,v\na,1\nTotal Wine,20\nb,4\nTotal,25", [1, 20, 4]),
        ("k,v\nProtein,3\nTotal fat,5\nSalt,2\nTotal sugars,9", [3, 5, 2, 9]),
        ("k,v\na,1\nb,2\nc,3\n,6", [1, 2, 3, 6]),
        ("v\n1\n2\n4\n8\n16\n31", [1, 2, 4, 8, 16, 31]),
        ("sex,v\n" + "Male,1\nFemale,2\nTotal,3\n" * 10, [1, 2, 3] * 10),
    ],
)
def test_only_rows_that_sum_others_beyond_chance_are_totals(read, text, values):
    assert read(text).data["v"].to_pylist() == values


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("", ["Column 1", "Column 2", "Column 3"]),
        ("Title\n", ["Column 1", "Column 2", "Column 3"]),
        ("city,,qty\n", ["city", "Column 2", "qty"]),
        ("a,a,a (2)\n", ["a", "a (3)", "a (2)"]),
        ("city,amount,qty\n,EUR,pieces\n", ["city", "amount EUR", "qty pieces"]),
        ("city,Sales,\n,amount,qty\n", ["city", "Sales amount", "Sales qty"]),
        ("amount,qty\n", ["Column 1", "amount", "qty"]),
        ("city,2023,2024\n", ["city", "2023", "2024"]),
        ("city,Sales,\n,2023,2024\n", ["city", "Sales 2023", "Sales 2024"]),
        ("city,2024-01-01,2024-02-01\n", ["city", "2024-01-01", "2024-02-01"]),
        ('"city\nname",Na,Nd\n----,----,---\n', ["city name", "Na", "Nd"]),
    ],
)
def test_every_kind_of_header_gives_unique_names_and_the_same_rows(read, top, names):
    assert read(top + BODY).data.to_pydict() == dict(zip(names, TABLE.values(), strict=True))


def test_settings_above_bare_numbers_are_not_the_header(read):
    reading = read("Device,X1\nGain,2\nRate,50\nt,v\n0.1,2.5\n0.2,2.7\n0.3,2.9\n0.4,3\n")
    assert reading.data.to_pydict() == {"t": [0.1, 0.2, 0.3, 0.4], "v": [2.5, 2.7, 2.9, 3]}


def test_a_single_column_keeps_its_blanks_and_a_first_stray_word(read):
    assert read("x\npending\n1\n\n3\n4\n\n\n").data.to_pydict() == {"x": [None, 1, None, 3, 4]}


def test_a_table_of_text_is_still_read(read):
    assert read("Staff\n\nname,city\nBob,Lyon\nCy,\n").data.to_pydict() == {
        "name": ["Bob", "Cy"],
        "city": ["Lyon", None],
    }


@pytest.mark.parametrize("copies", [1, 700])
def test_a_second_table_is_left_out_and_offered(read_in_small_blocks, copies):
    text = HEADER + BODY * copies + "\nTable 2\nproduct,price\ntea,3\njam,4\n"
    reading = read_in_small_blocks(text)
    assert reading.data.to_pydict() == {name: cells * copies for name, cells in TABLE.items()}
    other = read_in_small_blocks(text, **doubts(reading)[0].switch.model_dump())
    assert other.data.to_pydict() == {"product": ["tea", "jam"], "price": [3, 4]}


def test_the_header_row_can_be_stated(read):
    assert read(HEADER + BODY, header_row=0).data.num_rows == 5
    assert read(HEADER + BODY, header_row=2).data.column_names == ["Lyon", "12.5", "3"]
    with pytest.raises(InputError, match="row 40 is blank or past the end"):
        read(HEADER + BODY, header_row=40)


def test_numbers_pushed_into_the_wrong_column_are_not_counted(read):
    reading = read(HEADER + BODY + "Rome,1,234.5,2\nPisa,1,2,checked\n")
    assert reading.data["amount"].to_pylist()[4:] == [None, 1]
    assert reading.as_typed["qty"].to_pylist()[4:] == ["234.5", None]
    assert "rows 6 and 7" in doubts(reading)[0].text


def test_rows_keep_their_place_and_number_across_blocks(read_in_small_blocks):
    lines = [f"c{row},{row},1" for row in range(2, 3001)]
    lines[1498], lines[2498], lines[2898] = "c1500,1500", '"two\nlines",2500,oops', ""
    reading = read_in_small_blocks(HEADER + "\n".join(lines) + "\n\nSource: the ledger")
    assert reading.data["amount"].to_pylist() == [row for row in range(2, 3001) if row != 2900]
    rows = {detail.split(":")[0].split(",")[0] for note in reading.account.notes for detail in note.details}
    assert rows == {"Row 1500", "Row 2500", "Row 2900", "Row 3002"}


def test_three_header_rows_are_joined(read):
    text = "Unit,Payroll,,,,Cost\n,Junior,,Senior,,\n,Heads,FTE,Heads,FTE,\nA,4,3.5,2,2,90\nB,7,6.5,1,1,80\n"
    groups = [f"Payroll {grade} {count}" for grade in ("Junior", "Senior") for count in ("Heads", "FTE")]
    assert read(text).data.column_names == ["Unit", *groups, "Cost"]


def test_a_supplier_called_total_whose_amount_adds_up_by_chance_is_kept(read):
    text = "item,supplier,v\na,Oslo,0.5\nb,,499.5\nc,Total Wine,500\n"
    assert read(text).data["v"].to_pylist() == [0.5, 499.5, 500]


@pytest.mark.parametrize("title", ["Sales by region, 2024", "Report date,2024-01-01"])
def test_a_title_as_wide_as_the_table_is_not_its_header(read, title):
    assert read(f"{title}\nregion,v\nN,1\nS,2\nE,5\n").data.to_pydict() == {"region": ["N", "S", "E"], "v": [1, 2, 5]}


def test_a_row_of_units_joins_the_names(read):
    assert read("Time,Temp,Hum\nhh:mm,°C,%\n10:00,21.5,40\n10:05,21.6,41\n").data["Temp °C"].to_pylist() == [21.5, 21.6]


def test_columns_set_apart_by_spaces_take_their_names_from_a_comment(read):
    reading = read("# see, the site, for more\n#\n# year value\n1958  315.7\n1959  317.45\n1960  -99.99\n")
    assert reading.data.to_pydict() == {"year": [1958, 1959, 1960], "value": [315.7, 317.45, -99.99]}
