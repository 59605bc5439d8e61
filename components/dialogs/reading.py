"""How this file was read, and the controls to read it another way."""

from collections.abc import Mapping

from dash import html
from dash.development.base_component import Component

from ...services.base.kinds import Kind
from ...services.base.wording import counted
from ...services.reading.account import Account, Note
from ...services.reading.options import ReadOptions
from ..controls import Children, button, columns_as_choices, field, hint, number_box, select
from ..ids import Id

_TYPES = {"number": "Number", "text": "Text", "date": "Date", "boolean": "True or false"}
_TYPES_LISTED = 200
_CHOICES = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "day_first": ("Dates", {"True": "Day first (31/12)", "False": "Month first (12/31)"}),
    "percent": ("Percentages", {"printed": "28% is 28", "fraction": "28% is 0.28"}),
    "row_labels": ("First column", {"True": "Has no name", "False": "Has a name"}),
    "keep_all_rows": ("Totals and footnotes", {"True": "Read them as data", "False": "Set them aside"}),
    "keep_totals": ("Totals", {"True": "Read them as data", "False": "Set them aside"}),
    "keep_notes": ("Footnotes", {"True": "Read them as data", "False": "Set them aside"}),
    "plain_quotes": ("Quotation marks", {"True": "Ordinary characters", "False": "Enclose cells"}),
    "encoding": (
        "Encoding",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western European (cp1252)",
            "cp1250": "Central European (cp1250)",
            "iso-8859-2": "Central European (ISO 8859-2)",
            "cp1251": "Cyrillic (cp1251)",
            "cp1253": "Greek (cp1253)",
            "iso-8859-7": "Greek (ISO 8859-7)",
            "cp1254": "Turkish (cp1254)",
            "mac-roman": "Western, old Mac",
            "cp932": "Japanese (Shift JIS)",
            "gb18030": "Simplified Chinese (GB18030)",
            "big5": "Traditional Chinese (Big5)",
            "cp949": "Korean (cp949)",
        },
    ),
}


def reading_dialog(account: Account, chosen: ReadOptions, rows: int, kinds: Mapping[str, Kind]) -> Children:
    found = f"Read as {account.format}: {counted(rows, 'row')} and {counted(len(kinds), 'column')}."
    clean = "" if account.notes else " Nothing was set aside, and every cell was understood."
    types = [select(Id.COLUMN_TYPE.of(name), name, _TYPES, kinds[name]) for name in list(kinds)[:_TYPES_LISTED]]
    rest = [hint(f"These are the first {_TYPES_LISTED} columns.")] if len(kinds) > _TYPES_LISTED else []
    return [
        html.P(found + clean),
        html.Div([_note(index, note) for index, note in enumerate(account.notes)], className="notes"),
        html.Div(_overrides(account, chosen), className="field-grid"),
        html.Details([html.Summary("Column types"), html.Div(types, className="field-grid"), *rest]),
    ]


def _note(index: int, note: Note) -> Component:
    switch: Children = [" ", button(note.switch_label, Id.OTHER_READING.of(index), "btn-link")] if note.switch else []
    listed = (
        [html.Ul([html.Li(detail) for detail in note.details], className="details", tabIndex=0)] if note.details else []
    )
    return html.Div([note.text, *switch, *listed], className="remark warns" if note.doubt else "remark")


def _overrides(account: Account, chosen: ReadOptions) -> Children:
    used, fields, option = account.used, [], Id.READ_OPTION.of
    if len(account.sheets) > 1:
        fields.append(select(option("sheet"), "Sheet", columns_as_choices(account.sheets), used.sheet))
    if used.header_row is not None:
        box = number_box(option("header_row"), chosen.header_row, f"Worked out: {used.header_row or 'none'}")
        fields.append(field("Header row", box, "0 for none."))
    if used.header_row:
        box = number_box(option("header_rows"), chosen.header_rows, f"Worked out: {used.header_rows}")
        fields.append(field("Rows in the header", box, "Their names are joined."))
    for name, (label, choices) in _CHOICES.items():
        found, own = getattr(used, name), getattr(chosen, name)
        if found is not None or own is not None:
            automatic = "Work it out" if own is not None else f"Worked out: {choices.get(str(found), found)}"
            offered = {"": automatic} | choices | ({} if own is None or str(own) in choices else {str(own): str(own)})
            fields.append(select(option(name), label, offered, "" if own is None else str(own)))
    return fields
