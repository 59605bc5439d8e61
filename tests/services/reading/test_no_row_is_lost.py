import random

import numpy as np
import pytest

LABELS = ["Total", "Average", "Max", "All", "SD", "Min", "Mean", "Sum", "Count", "All Saints", "Total Wine", "Median"]
VALUES = [
    lambda draw: draw.randint(1, 5),
    lambda draw: draw.randint(-5, 5),
    lambda draw: draw.randint(0, 200),
    lambda draw: draw.choice([0, 0, 0, 1, 2]),
    lambda draw: draw.choice([50, 100, 150, 250]),
    lambda draw: f"{draw.gauss(100, 0.2):.2f}",
    lambda draw: f"{draw.gauss(0, 1):.1f}",
    lambda draw: f"{draw.lognormvariate(3, 1):.2f}",
]


def table_with_such_labels(seed):
    draw = random.Random(seed)
    size, kinds = draw.choice([5, 8, 13, 25, 40]), draw.choices(VALUES, k=draw.randint(1, 3))
    labels = [f"item {row}" for row in range(size)]
    if draw.random() < 0.3:
        labels = draw.choices(["Good", "Poor", *draw.sample(LABELS, 2)], k=size)
    for row in draw.sample([0, -1, -1, -1, -2, draw.randrange(size), draw.randrange(size)], draw.randint(1, 3)):
        labels[row] = draw.choice(LABELS)
    lines = [["label", *(f"v{index}" for index in range(len(kinds)))]]
    lines += [[label, *(str(value(draw)) for value in kinds)] for label in labels]
    return labels, "".join(",".join(line) + "\n" for line in lines)


@pytest.mark.parametrize("first", range(0, 2000, 500))
def test_data_rows_labelled_like_summaries_stay(read, first):
    for seed in range(first, first + 500):
        labels, text = table_with_such_labels(seed)
        assert read(text).data["label"].to_pylist() == labels, text


@pytest.mark.parametrize("seed", range(40))
def test_a_true_total_is_set_aside_and_one_that_misses_in_a_column_is_doubted(read, seed):
    draw = random.Random(seed)
    rows = [(draw.randint(100, 99_999), draw.randint(1, 40)) for _ in range(draw.choice([4, 12, 300]))]
    body = "k,cents,n\n" + "".join(f"r{i},{cents / 100:.2f},{n}\n" for i, (cents, n) in enumerate(rows))
    amount, count = sum(cents for cents, _ in rows) / 100, sum(n for _, n in rows)
    assert read(f"{body}Total,{amount:.2f},{count}\n").data.num_rows == len(rows)
    near = read(f"{body}Total,{amount * 1.003 + 0.011:.2f},{count}\n")
    assert (near.data.num_rows, near.account.notes[0].doubt) == (len(rows) + 1, True)


def test_totals_of_rounded_parts_and_closing_statistics_are_set_aside(read):
    body = "k,a,b,rate\np,1204,310,0.5\nq,877,95,0.7\nr,3050,412,0.2\ns,640,188,0.6\n"
    assert read(body + "Total,5772,1005,0.5\n").data.num_rows == 4
    assert read(body + "Mean,1442.75,251.25,0.50\nSD,1096.2,138.7,0.216\n").data.num_rows == 4
    assert read(body + "Total,5772,1006,\n").data.num_rows == 5


def test_subtotals_at_two_levels_are_set_aside(read):
    lines = ["a,10.5", "b,21.25", "Subtotal,31.75", "c,7.5", "d,40", "Subtotal,47.5", "Total North,79.25"]
    lines += ["e,3.25", "f,9", "Subtotal,12.25", "Grand total,91.5"]
    assert read("k,v\n" + "\n".join(lines)).data["k"].to_pylist() == list("abcdef")


def test_a_row_that_adds_up_by_accident_stays_and_does_not_hide_the_total(read):
    reading = read("school,n\nOak,120\nRiver,95\nAll Saints,215\nHill,188\nPark,140\nTotal,758\n")
    assert reading.data["n"].to_pylist() == [120, 95, 215, 188, 140]


@pytest.mark.parametrize(
    "title",
    [
        "Mission: Impossible",
        "Source Code",
        "Notes on a Scandal",
        "End of Watch",
        "*batteries not included",
        "(500) Days of Summer",
        "Dr. Strangelove or: How I Learned to Stop Worrying and Love the Bomb",
    ],
)
@pytest.mark.parametrize("rest", [",,", "", ",Drama,"])
def test_a_last_row_without_figures_stays(read, title, rest):
    body = "title,genre,gross\n" + "".join(f"Film {row},Comedy,{row}.5\n" for row in range(9))
    assert read(body + title + rest).data["title"][-1].as_py() == title


def test_a_sentence_straight_below_the_table_is_doubted_and_can_be_set_aside(read):
    text = "k,v\na,1\nb,2\nc,4\nAll figures are provisional and may yet be revised,\n"
    (doubt,) = read(text).account.notes
    assert doubt.doubt
    assert read(text, **doubt.switch.model_dump()).data.num_rows == 3


BELOW = "".join(f"s{row},{400 + row * 7.25},{90 + row * row},{510.5 - row},{60 + 3 * row}\n" for row in range(8))


@pytest.mark.parametrize(
    ("top", "second"),
    [
        ("Store,Actual,Budget,Plan,Risk\n,2024,2025,2026,2027\n", "Actual 2024"),
        ("Store,Actual,Budget,Plan,Risk\n,2024,2024,2025,2025\n", "Actual 2024"),
        ("Store,Actual,Budget,Plan,Risk\nYear,2024,2024,2024,2024\n", "Actual 2024"),
        ("Store,Sales,,Cost,\n,1,2,1,2\n", "Sales 1"),
        ("Store,Sales,Sales,Sales,Sales\n,1,2,3,4\n", "Sales 1"),
        (",Sales,Cost,Tax,Net\nStore,EUR,EUR,EUR,EUR\n", "Sales EUR"),
        ("sample,400,410,420,430\n", "400"),
    ],
)
def test_years_quarters_and_units_are_part_of_the_header(read, top, second):
    reading = read("Report\n\n" + top + BELOW)
    assert (reading.data.num_rows, reading.data.column_names[1]) == (8, second)
    used = reading.account.used
    for stated in ({"header_row": used.header_row}, {"header_row": used.header_row, "header_rows": used.header_rows}):
        assert read("Report\n\n" + top + BELOW, **stated).data == reading.data


@pytest.mark.parametrize("first", ["Ann,1,2,3", ",1,2,3", "Ann,1990,1991,1992"])
def test_a_first_record_that_happens_to_count_up_stays(read, first):
    assert read(f"name,a,b,c\n{first}\nBo,4,2,2\nCy,1,5,3\nDi,3,3,1\n").data.num_rows == 4


def test_a_header_of_several_rows_can_be_stated(read):
    reading = read("name,size,size\nwho,7,9\nAnn,4,5\nBo,6,8\n", header_rows=2)
    assert reading.data.to_pydict() == {"name who": ["Ann", "Bo"], "size 7": [4, 6], "size 9": [5, 8]}


def test_lines_of_settings_above_bare_records_are_no_header(read):
    reading = read("36,0.5,Model X\n1.5,2.5,3.5,4.5,5.5\n20\n" + "".join(f"{i}.5,{i * i}.25,1\n" for i in range(20)))
    assert (reading.data.shape, reading.account.notes[0].doubt) == ((20, 3), True)


@pytest.mark.parametrize("long_from", [0, 4])
def test_a_cell_too_many_in_many_rows_moves_and_blanks_nothing(read, long_from):
    text = "id,price\n" + "".join(f"{row},{row * 100 + 7}{f',{row % 3}' * (row >= long_from)}\n" for row in range(10))
    assert read(text).data["price"].to_pylist() == [row * 100 + 7 for row in range(10)]


@pytest.mark.parametrize(
    "text", ["Revenue, USD\n1,200\n1,350\n2,100\n", "Revenue,USD\n1,200\n950\n2,100\n", "1,20,000\n1,35,000\n2,100\n"]
)
def test_a_comma_in_its_heading_or_lakhs_do_not_split_a_column(read, text):
    assert (read(text).data.num_columns, read(text).data[0][-1].as_py()) == (1, 2100)


def test_two_columns_that_look_like_thousands_stay_two(read):
    assert read("id,n\n1,200\n2,350\n3,100\n").data.to_pydict() == {"id": [1, 2, 3], "n": [200, 350, 100]}


def test_a_pasted_column_of_thousands_is_one_column(read):
    assert read("1,200\n13,400\n2,950\n").data.to_pydict() == {"Column 1": [1200, 13400, 2950]}


def test_the_fence_around_a_table_copied_from_a_chat_is_no_row(read):
    assert read("```csv\nk,v\na,1\nb,2\nc,4\n```\n").data["k"].to_pylist() == ["a", "b", "c"]


TOWNS = "region,town,people,area\n" + "".join(f"R{row},c{row},{row}2,{row}5\n" for row in range(1, 9))


@pytest.mark.parametrize(
    "below",
    ["Other (please specify):,,4,\n", "North,Leeds,,\n,York,,\n,Hull,,\n", "\nWest,,,\n", "https://a.org/x,,,\n"],
)
def test_last_rows_that_could_be_records_stay(read, below):
    assert read(TOWNS + below).data.num_rows == 8 + len(below.strip().splitlines())


def test_each_kind_of_row_comes_back_by_itself(read):
    text = TOWNS + "Total,,376,400\n\nSource: the census\n"
    notes, totals = (note.switch.model_dump() for note in read(text).account.notes if note.switch)
    assert read(text, **notes).data["region"].to_pylist()[8:] == ["Source: the census"]
    assert read(text, **totals).data["region"].to_pylist()[8:] == ["Total"]


@pytest.mark.parametrize(
    "derived", [lambda a, b: f"{b / a:.3f}", lambda a, b: f"{100 * (a - b) / a:.1f}%", lambda a, b: f"{a / b - 1:.2f}"]
)
@pytest.mark.parametrize(("last", "rows"), [((3010, 1290), 4), ((3010, 1000), 5)])
def test_a_total_may_work_out_a_ratio_from_its_sums(read, derived, last, rows):
    parts = {"a": (2000, 400), "b": (310, 290), "c": (250, 200), "d": (450, 400)}
    body = "".join(f"{name},{a},{b},{derived(a, b)}\n" for name, (a, b) in parts.items())
    assert read(f"k,sales,cost,rate\n{body}Total,3010,1290,{derived(*last)}\n").data.num_rows == rows


def test_statistics_are_found_although_one_is_also_a_state(read):
    values = np.random.default_rng(0).normal(200, 40, (6, 2)).round()
    lines = dict(zip(["ND", "SD", "NE", "KS", "OK", "TX"], values, strict=True)).items()
    candidate_rows = {"Mean": values.mean(0), "SD": values.std(0, ddof=1), "Min": values.min(0), "Max": values.max(0)}
    text = "".join(f"{name},{a:.2f},{b:.2f}\n" for name, (a, b) in (*lines, *candidate_rows.items()))
    assert read("state,a,b\n" + text).data.num_rows == 6


@pytest.mark.parametrize(
    ("top", "second"),
    [
        ("Store,2023,,2024,\n,1,2,1,2\n", "2023 1"),
        (",2023,,2024,\nStore,1,2,1,2\n", "2023 1"),
        (",2023,2023,2024,2024\nStore,3,4,1,2\n", "2023 3"),
        ("Store,Quarter,,,\n,1,2,3,4\n", "Quarter 1"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"header_rows": 2}])
def test_quarter_numbers_under_spanning_cells_are_a_header(read, top, second, options):
    data = read(
        top + "".join(f"R{i},{100 + 7 * i},{140 + i * i},{90 - i},{70 + i}\n" for i in range(6)), **options
    ).data
    assert (data.num_rows, data.column_names[:2]) == (6, ["Store", second])


def test_a_stated_number_of_header_rows_counts_where_no_header_is_seen(read):
    assert read("7,19\n3,2\n5,8\n4,11\n", header_rows=2).data.to_pydict() == {"7 3": [5, 4], "19 2": [8, 11]}


def test_a_table_from_r_may_have_commas_in_its_text(read):
    rows = "".join(f'"{i}" "road" "1990, July" {i * i} "7 to {i}"\n' for i in range(1, 9))
    assert read('"type" "date" "cars" "place"\n' + rows).data["cars"].to_pylist() == [i * i for i in range(1, 9)]
