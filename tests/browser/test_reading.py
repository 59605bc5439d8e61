import pandas as pd


def test_a_doubt_is_named_and_switched_in_one_click(analyst, tmp_path):
    (tmp_path / "t.csv").write_text("name;amount\n" + "".join(f"n{i};{i + 10}.{100 + 7 * i}\n" for i in range(30)))
    first = float(analyst.upload(tmp_path / "t.csv").statistics()["All values"]["Min"].replace(",", ""))
    analyst.page.locator("#remarks .warns button").first.click()
    second = float(analyst.settle().visit(analyst.page.url).statistics()["All values"]["Min"].replace(",", ""))
    assert {first, second} == {10.1, 10_100}


def test_the_panel_lists_what_was_set_aside_and_nothing_is_lost(analyst, tmp_path):
    rows = "".join(f"n{i},{i % 9 + 1}\n" for i in range(27))
    (tmp_path / "t.csv").write_text(f"Monthly report\n\nname,amount\n{rows}odd,<=5\nTotal,135\n")
    analyst.upload(tmp_path / "t.csv").page.get_by_role("button", name="How this file was read").click()
    panel = analyst.settle().text("#dialog")
    assert all(part in panel for part in ("Monthly report", "Total", "<=5", "28 rows"))
    assert pd.read_csv(analyst.close_dialog().download())["amount"].iloc[-1] == "<=5"
    assert "28 rows · 2 set aside" in analyst.text("#title")
    assert pd.read_csv(analyst.download("removed"))["name"].tolist() == ["Monthly report", "Total"]


def test_the_download_is_as_typed_until_the_standard_form_is_switched_on(analyst, tmp_path):
    (tmp_path / "t.csv").write_bytes(typed := b"day;price\r\n25/03/47;1,10\r\n26/03/47;1,20\r\n27/03/47;1,15\r\n")
    assert analyst.upload(tmp_path / "t.csv").choose("handling", "cap").download().read_bytes() == typed
    analyst.click("Export").switch("Standard form").close_dialog()
    assert analyst.download().read_text().splitlines()[:2] == ["day,price", "2047-03-25,1.1"]


def test_a_header_of_two_rows_can_be_stated_and_typing_the_row_shown_changes_nothing(analyst, tmp_path):
    (tmp_path / "t.csv").write_text("Plan\n\nk,Sales,\n,1,2\na,10.5,20.5\nb,11.5,21.5\nc,12.5,22.5\n")
    analyst.upload(tmp_path / "t.csv").page.get_by_role("button", name="How this file was read").click()
    for control, value, rows in (
        ("read-option:header_row", 3, 3),
        ("read-option:header_rows", 1, 4),
        ("read-option:header_rows", 2, 3),
    ):
        analyst.settle().type(control, value)
        assert f"{rows} rows and 3 columns" in analyst.settle().text("#dialog")


def test_a_pasted_row_gets_a_message(analyst):
    analyst.page.evaluate("""() => { const data = new DataTransfer();
        data.setData("text/plain", "1\\t2\\t3\\r\\n");
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data, bubbles: true})); }""")
    assert analyst.page.wait_for_selector("#alert:has-text('a single row')")


def test_another_sheet_and_another_type_can_be_chosen(analyst, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"height": [1.5, 1.7, 1.6] * 9}).to_excel(book, sheet_name="People", index=False)
        pd.DataFrame({"mass": [3.5, 4.5, 9.1], "zip": [9, 7, 8]}).to_excel(book, sheet_name="Cats", index=False)
    analyst.upload(tmp_path / "book.xlsx").page.get_by_role("button", name="How this file was read").click()
    analyst.settle().choose("read-option:sheet", "Cats").unfold("Column types").choose(
        "column-type:zip", "text"
    ).close_dialog()
    assert analyst.page.locator("#columns .column").all_inner_texts() == ["mass"]


def test_cells_can_be_pasted_and_a_file_can_be_dropped(analyst):
    analyst.page.evaluate("""() => { const data = new DataTransfer();
        data.setData("text/plain", "pasted\\n1,5\\n2,5\\n9,5\\n");
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data, bubbles: true})); }""")
    analyst.page.wait_for_selector("#summary:has-text('3 values in pasted')")
    analyst.page.evaluate("""() => { const data = new DataTransfer();
        data.items.add(new File(["dropped\\n1.5\\n7\\n"], "d.csv"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: data, bubbles: true})); }""")
    analyst.page.wait_for_selector("#summary:has-text('2 values in dropped')")
    analyst.page.go_back()
    assert analyst.page.wait_for_selector("#summary:has-text('in pasted')")
