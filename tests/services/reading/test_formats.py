import base64
import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet
import pyarrow.parquet.encryption
import pytest
from pydantic import ValidationError

from outlierlab.services.base.errors import InputError
from outlierlab.services.reading.options import ReadLimits, ReadOptions
from outlierlab.services.reading.reader import read_file

TABLE = {"city": ["Zürich", "São Paulo", "Besançon"], "amount": [1.5, None, 3.25], "qty": [1, 2, 4]}
FRAME = pd.DataFrame(TABLE)
CSV = FRAME.to_csv(index=False).encode()


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(**members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def encrypted_column():
    encryption = pa.parquet.encryption

    class Keys(encryption.KmsClient):
        def wrap_key(self, key, _):
            return base64.b64encode(key)

    wanted = encryption.EncryptionConfiguration("footer", column_keys={"key": ["qty"]}, plaintext_footer=True)
    factory = encryption.CryptoFactory(lambda _: Keys())
    properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), wanted)
    return written(lambda file: pa.parquet.write_table(pa.table(TABLE), file, encryption_properties=properties))


FILES = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zstd": pa.compress(CSV, "zstd", asbytes=True),
    "zip": zipped(sales=CSV),
    "xlsx": written(lambda file: FRAME.to_excel(file, index=False, startrow=2, startcol=1)),
    "ods": written(lambda file: FRAME.to_excel(file, index=False, engine="odf")),
    "parquet": written(FRAME.to_parquet),
    "feather": written(FRAME.to_feather),
    "records": FRAME.to_json(orient="records").encode(),
    "columns": FRAME.to_json().encode(),
    "index": FRAME.to_json(orient="index").encode(),
    "split": FRAME.to_json(orient="split").encode(),
    "lists": json.dumps(TABLE).encode(),
    "envelope": FRAME.to_json(orient="table", index=False).encode(),
}
TEXTS = {
    "lines": FRAME.to_json(orient="records", lines=True).encode(),
    "fenced": b"```json\n// exported\n" + FILES["records"] + b"\n```",
    "rows": json.dumps([list(TABLE), *zip(*TABLE.values(), strict=True)]).encode(),
    "pasted": FRAME.to_csv(index=False, sep="\t", lineterminator="\r\n").encode(),
    "old mac": CSV.replace(b"\n", b"\r"),
    "padded": b'city, amount, qty\n"Z\xc3\xbcrich", 1.5, 1\n"S\xc3\xa3o Paulo", , 2\nBesan\xc3\xa7on, "3.25", 4\n',
    "aligned": 'city  amount qty\n Zürich   1.5  1\n"São Paulo" NA  2\nBesançon\t3.25 4 \n'.encode(),
    "single quotes": "'city','amount','qty'\n'Zürich',1.5,1\n'São Paulo',,2\n'Besançon',3.25,4\n".encode(),
    **{name: CSV.decode().encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
}


@pytest.mark.parametrize("name", FILES | TEXTS)
def test_the_format_comes_from_the_content(read, name):
    assert read((FILES | TEXTS)[name]).data.to_pydict() == TABLE


@pytest.mark.parametrize("name", FILES)
def test_a_truncated_file_has_its_cause_named(read, name):
    with pytest.raises(InputError, match=r"^Cannot read sales.csv: .*(incomplete|stops short|not valid)"):
        read(FILES[name][: len(FILES[name]) * 2 // 3])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n,,\n", "empty"),
        (b"a,b\n", "no rows of data"),
        (b"[]", "no records"),
        (b"%PDF-1.7", "PDF"),
        (b"<html><table>", "web page"),
        (bytes(range(256)) * 8, "neither text nor"),
        (b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "password"),
        (encrypted_column(), "it is encrypted"),
        (FILES["parquet"][:5] + bytes(40) + FILES["parquet"][45:], "damaged or incomplete Parquet"),
        (workbook(far=[[1], *[[]] * 11_000, {10_000: 2}]), "more than 100 million cells"),
        (b'[{"a": "x \\" y', "stops short"),
        (b'[{"a": 1 "b": 2}]', "is not valid"),
        (zipped(a=CSV, b=CSV), "2 files"),
        (b'a,b\n1,2\n3,"4\n5,6\n', "quotation mark in row 3 is never closed"),
        (b'a,b,c\n1,2,3\n"4,5,6\n7,8,9\n', "quotation mark in row 3 is never closed"),
        (b'{"a": 1}\n{"a": }\n', "line 2"),
        (b'[{"a": "\\ud800"}]', "broken character"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_late_row_that_is_longer_than_a_block_is_refused_for_its_cell(read_in_small_blocks):
    with pytest.raises(InputError, match=r"or after row [\d,]+ is over the limit of 2,000 characters"):
        read_in_small_blocks("a,b\n" + "1,2\n" * 5000 + "x" * 20_000 + ",2\n3,4\n")


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: no such file"):
        read_file(tmp_path / "absent.csv")


BIG = pa.table({"x": pa.repeat(0, 300_000)})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"1\n" * 2**20), "1 MB"),
        (zipped(sales=b"1\n" * 2**20), "1 MB"),
        (written(lambda file: pa.parquet.write_table(BIG, file)), "1 MB"),
        (written(lambda file: pa.feather.write_feather(BIG, file)), "1 MB"),
        (b"a,b,c,d,e\n1,2,3,4,5", "5 columns"),
        (b"a,b\n" + b"1,2\n" * 2000 + b"1,2,3,4,5", "5 columns"),
        (b'[{"a":1,"b":{"c":1,"d":1,"e":1,"f":1}}]', "5 columns"),
        (b"a,b\n" + b"1,2\n" * 2000 + b"x" * 101 + b",2", "row 2,002 is over the limit of 100 characters"),
        (b'[{"a":[[[[1]]]]}]', "3 levels"),
        (b"[" * 100_000, "3 levels"),
        (workbook(far=[[1], *[[]] * 20_000, {16_000: 2}]), "stray cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, ReadLimits(unpacked_mb=1, columns=4, cell_characters=100, json_depth=3))


@pytest.mark.parametrize(
    "options",
    [{"separator": "ab"}, {"separator": '"'}, {"encoding": "rot13"}, {"header_row": -1}, {"types": {"a": "list"}}],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(ValidationError):
        ReadOptions(**options)


def test_separator_and_encoding_can_be_stated(read):
    text = "miasto:v\nŁódź:1\n".encode("cp1250")
    assert read(text, separator=":", encoding="cp1250").data.to_pydict() == {"miasto": ["Łódź"], "v": [1]}
    with pytest.raises(InputError, match="not valid utf-8"):
        read(text, encoding="utf-8")


def test_an_accent_after_a_megabyte_is_decoded(read):
    assert read("city,v\n" + "Lyon,1\n" * 200_000 + "Huế,2\n").data["city"][-1].as_py() == "Huế"


def test_one_column_with_decimal_commas_is_not_split(read):
    assert read("x\n12,5\n13,7\n14\n").data.to_pydict() == {"x": [12.5, 13.7, 14]}
    assert read("name\nSmith, J\nBob\nAl\n").data.to_pydict() == {"name": ["Smith, J", "Bob", "Al"]}


def test_quotation_marks_that_swallow_rows_are_doubted_with_a_switch(read):
    text = 'size,v,w\na,1,2\n"5,2,3\nb,3,4\n6",4,5\n'
    switch = read(text).account.notes[0].switch
    assert read(text, **switch.model_dump()).data["size"].to_pylist() == ["a", '"5', "b", '6"']


def test_the_guard_before_formula_like_text_is_taken_off(read):
    reading = read('"\'=name",v\n"\'=SUM(1)",1\n"\'-x",-2\n\'tis,3\n="007",5\n')
    assert reading.data["=name"].to_pylist() == ["=SUM(1)", "-x", "'tis", "007"]


def test_the_first_sheet_with_a_table_is_read_and_another_can_be_chosen(read):
    content = workbook(Cover=[["Annual report"], ["Version", 2]], North=[["v"], [1], [2]], South=[["v"], [3], [5]])
    reading = read(content)
    assert (reading.account.used.sheet, reading.account.sheets) == ("North", ("Cover", "North", "South"))
    assert read(content, sheet="South").data.to_pydict() == {"v": [3, 5]}
    with pytest.raises(InputError, match=r"no sheet “West”.*“North”"):
        read(content, sheet="West")


def test_stored_numbers_are_never_taken_for_thousands(read):
    reading = read(workbook(S=[["a", "b", "c"], [1.234, "2,5", 1.234], ["1.000,5", "3,5", 7], ["#N/A", 1.125, 8.0]]))
    assert reading.data.to_pydict() == {"a": [1.234, 1000.5, None], "b": [2.5, 3.5, 1.125], "c": [1.234, 7, 8]}
    assert not any(note.doubt for note in reading.account.notes)


def test_nested_json_becomes_dotted_columns_and_every_record_is_kept(read):
    records = [
        {"k": "a", "n": {"x": 1}, "id": 10**20},
        {"k": "b", "n": {"x": 2}, "tags": [1]},
        {"k": "Total", "n.x": 3},
    ]
    assert read(json.dumps(records)).data.to_pydict() == {
        "k": ["a", "b", "Total"],
        "n.x": [1, 2, None],
        "id": [str(10**20), None, None],
        "tags": [None, "[1]", None],
        "n.x (2)": [None, None, 3],
    }


def test_parquet_keeps_its_types_unless_told_otherwise(read):
    table = pa.table(
        {
            "price": [Decimal("1.10"), None],
            "small": pa.array([float("nan"), 1.5], pa.float32()),
            "code": pa.array(["7", "x"]).dictionary_encode(),
            "day": [20240131, 20240201],
            "tags": [[1], []],
        }
    )
    content = written(lambda file: pa.parquet.write_table(table, file))
    kept = read(content).data
    assert kept.schema.types[:4] == [pa.decimal128(3, 2), pa.float32(), pa.string(), pa.int64()]
    assert kept["small"].to_pylist() == [None, 1.5]
    retyped = read(content, types={"code": "number", "day": "date"})
    assert (retyped.data["code"].to_pylist(), retyped.as_typed["code"].to_pylist()) == ([7, None], [None, "x"])
    assert retyped.data["day"][0].as_py() == date(2024, 1, 31)
    with pytest.raises(InputError, match="“tags”"):
        read(content, types={"tags": "number"})


def test_reading_a_csv_imports_nothing_heavy(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("Title\nk;day;v\na;13/04/2026;1,5 €\nb;;<2\nc;14/04/2026;2 €\nTotal;;3,5 €\n", encoding="utf-8")
    script = (
        "import sys, pathlib; from outlierlab.services.reading import reader;"
        "reader.read_file(pathlib.Path(sys.argv[1]));"
        "print({'pandas', 'numba', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"


@pytest.mark.parametrize("columns", [{"x": [1, None, 3, None]}, {"x": [None, 2, None], "y": [None, 1.5, None]}])
def test_blank_records_that_a_program_wrote_are_kept(read, columns):
    assert read(written(lambda file: pa.csv.write_csv(pa.table(columns), file))).data.to_pydict() == columns


def test_the_last_blank_of_a_single_column_from_pandas_is_kept(read):
    assert read(pd.DataFrame({"x": [1, 500, None]}).to_csv(index=False)).data.to_pydict() == {"x": [1, 500, None]}


def test_formulas_without_results_are_doubted(read):
    (note,) = read(workbook(S=[["a", "b"], [1, "=A2*2"], [2, "=A3*2"]])).account.notes
    assert note.doubt
    assert "Formulas" in note.text
