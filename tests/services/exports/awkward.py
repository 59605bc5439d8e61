"""Random tables of awkward cells, as CSV in any dialect or as a workbook, made without the code under test."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

import openpyxl


@dataclass(frozen=True)
class Amounts:
    """How a number column is written under a decimal point, what its cells look like, and how to read one back."""

    spell: Callable[[float], str]
    looks: str
    scale: float = 1
    centre: float = 500


def _money(value):
    return f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}"


AMOUNTS = {
    "plain": Amounts(lambda v: repr(round(v, 3)), r"-?\d+\.\d+"),
    "count": Amounts(lambda v: str(round(v)), r"-?\d+(\.\d+)?"),
    "price": Amounts(lambda v: f"{v:.2f}", r"-?\d+\.\d\d+"),
    "money": Amounts(_money, r"\$\d{1,3}(,\d{3})*\.\d\d+|\(\$\d{1,3}(,\d{3})*\.\d\d+\)", centre=1200),
    "euros": Amounts(lambda v: f"{v:.2f} €", r"-?\d+\.\d\d+ €"),
    "share": Amounts(lambda v: f"{v:.1f}%", r"-?\d+\.\d+%"),
    "padded amount": Amounts(lambda v: f"{v:011.2f}", r"-?\d{7,8}\.\d\d+"),
    "tiny": Amounts(lambda v: f"{v * 1e-9:.4e}", r"-?\d\.\d{4,}e[-+]\d\d", scale=1e-9),
}
WORDS = {
    "version": ["1.1", "1.10", "1.2", "1.20", "2.0"],
    "diagnosis": ["038.9", "250.00", "250.0", "008.45", "V10.3"],
    "zip": ["02139", "94110", "00501"],
    "born": ["25/03/47", "14/11/62", "30/06/85"],
    "when": ["2024-03-01T00:30:00+09:00", "2024-03-02T01:15:00-05:00"],
    "ref": ["9007199254740993", "9007199254740997.0", "12345678901234567890"],
    "paid": ["$12.50", "€11.00", "£9.75"],
    "yes": ["TRUE", "false", "True"],
    "remark": ["São Paulo", "a,b;c|d", 'say "hi"', "two\nlines", "tab\there", "NA", " padded ", "", "it's", '5" pipe'],
    "risky": ["=1+1", "'=1+1", "@home", "- see note", "-5", "fine", "-"],
}
ODD_AMOUNTS = ["", "ND", "NA", "<5", "?"]


def number_in(text, comma):
    """None for a blank."""
    text = text.translate(str.maketrans(".,", ",.")) if comma else text
    digits = re.search(r"\d[\d,]*\.?\d*(e[-+]\d+)?", text)
    return digits and float(digits[0].replace(",", "")) * (-1 if re.match(r"\s*[-(]", text) else 1)


def _values(random, rows, centre):
    values = [random.gauss(centre, centre / 5) for _ in range(rows)]
    for row, factor in zip(random.sample(range(rows), 3), (40, -9, 6), strict=True):
        values[row] = centre * (factor + random.random())
    return values


@dataclass
class Awkward:
    """`lines` are all rows of the file. `data` holds the position among them of each row of the table."""

    names: list[str]
    amounts: list[str]
    lines: list[list] = field(default_factory=list)
    data: list[int] = field(default_factory=list)

    def lay_out(self, random, columns, plain):
        above = [] if plain else random.choice([[], [], [["Sales report"], []], [["Sales report"]]])
        below = [] if plain else random.choice([[], [], [[], ["Source: the ledger"]]])
        self.lines = [*above, list(self.names)]
        for row in zip(*columns, strict=True):
            self.lines += [[]] * (not plain and len(self.data) > 5 and random.random() < 0.01)
            self.data.append(len(self.lines))
            self.lines.append(list(row))
        self.lines += below


class AwkwardCsv(Awkward):
    """One in four is `plain` enough for pandas to read."""

    def __init__(self, random):
        plain, rows = random.random() < 0.25, random.randint(30, 60)
        amounts = random.sample(list(AMOUNTS)[: 3 if plain else None], random.randint(2, 3))
        words = ["zip"] if plain else random.sample(list(WORDS), random.randint(0, 4))
        names = random.sample([*amounts, *words], len(amounts) + len(words))
        super().__init__(["name", *names], amounts)
        self.comma = not plain and random.random() < 0.4
        self.encoding = random.choice(["utf-8", "utf-8-sig", *([] if plain else ["utf-16", "utf-16-be", "cp1252"])])
        self.dialect = {
            "delimiter": "," if plain else random.choice(",;\t|"),
            "lineterminator": random.choice(["\n", "\r\n", *([] if plain else ["\r"])]),
            "quoting": random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        }
        if self.dialect["lineterminator"] == "\r":  # or the writer would leave a line feed in a cell unquoted
            self.dialect["quoting"] = csv.QUOTE_ALL
        self.unfinished = random.random() < 0.3
        columns = [[f"item {row}" for row in range(rows)], *(self._column(random, n, rows, plain) for n in names)]
        self.lay_out(random, columns, plain)

    def _column(self, random, name, rows, plain):
        if name in WORDS:
            return [random.choice(WORDS[name]) for _ in range(rows)]
        cells = [AMOUNTS[name].spell(value) for value in _values(random, rows, AMOUNTS[name].centre)]
        for row in random.sample(range(1, rows), 2):
            cells[row] = "" if plain else random.choice(ODD_AMOUNTS)
        return [cell.translate(str.maketrans(".,", ",.")) if self.comma else cell for cell in cells]

    @property
    def content(self):
        file = io.StringIO()
        csv.writer(file, **self.dialect).writerows(self.lines)
        text = file.getvalue().rstrip("\r\n") if self.unfinished else file.getvalue()
        return ("\ufeff" * (self.encoding == "utf-16-be") + text).encode(self.encoding)

    def text_of(self, content):
        return content.decode(self.encoding).removeprefix("\ufeff" * (self.encoding == "utf-16-be"))

    def cells_of(self, content):
        return list(csv.reader(io.StringIO(self.text_of(content), newline=""), delimiter=self.dialect["delimiter"]))


STORED_AMOUNTS = {
    "plain": (lambda v: v, "General"),
    "money": (lambda v: round(v, 2), '"$"#,##0.00'),
    "share": (lambda v: round(v / 1000, 4), "0.0%"),
    "count": (round, "#,##0"),
    "elapsed": (lambda v: timedelta(minutes=round(abs(v))), "[h]:mm:ss"),
    "typed": (lambda v: f"{v:.2f} €", "@"),
}
STORED_WORDS = {
    "zip": ([2139, 94110, 501], "00000"),
    "section": (["1.1", "1.10", "2E4"], "@"),
    "day": ([date(2024, 2, 29), date(1999, 12, 31)], "dd/mm/yy"),
    "moment": ([datetime(2024, 5, 6, 7, 8, 9), datetime(2024, 5, 6)], "d mmm yyyy hh:mm"),
    "clock": ([time(8, 1), time(23, 59, 30)], "h:mm:ss"),
    "mixed": ([True, 7, "seven", "#N/A", None, 2.5, " <b>& "], "General"),
}


class AwkwardWorkbook(Awkward):
    """A cell is its value and its number format."""

    def __init__(self, random):
        rows, amounts = random.randint(30, 60), random.sample(list(STORED_AMOUNTS), random.randint(2, 3))
        names = [*amounts, *random.sample(list(STORED_WORDS), random.randint(0, 4))]
        super().__init__(["name", *random.sample(names, len(names))], amounts)
        columns = [[f"item {row}" for row in range(rows)], *(self._column(random, n, rows) for n in self.names[1:])]
        self.lay_out(random, columns, plain=False)
        book = openpyxl.Workbook()
        book.active.title = "Q1 & Q2"
        for row, line in enumerate(self.lines):
            for index, value in enumerate(line):
                cell = book.active.cell(row + 1, index + 1, value)
                if row in self.data and index:
                    cell.number_format = (STORED_AMOUNTS | STORED_WORDS)[self.names[index]][1]
        book.save(file := io.BytesIO())
        self.content = file.getvalue()

    @staticmethod
    def _column(random, name, rows):
        if name in STORED_WORDS:
            return [random.choice(STORED_WORDS[name][0]) for _ in range(rows)]
        cells = [STORED_AMOUNTS[name][0](value) for value in _values(random, rows, 500)]
        cells[random.randrange(1, rows)] = random.choice([None, "ND", "#DIV/0!"])
        return cells

    @staticmethod
    def cells_of(content):
        sheet = openpyxl.load_workbook(io.BytesIO(content))["Q1 & Q2"]
        return [[(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
