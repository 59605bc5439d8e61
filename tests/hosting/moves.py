"""What an analyst does, as the control's property that it changes, the new value, and the control's key."""

import json


def click(control, key=None):
    return f"{control}.n_clicks", 1, key


def enter(control, value, key=None):
    return f"{control}.value", value, key


def first(values):
    ((name, value),) = values.items()
    return str(value), name


def remedy(name, subject=None):
    return click("remedy", json.dumps([name, subject, 0]))


def uploaded(purpose):
    def move(upload, sheet=None):
        return click("use-sheet", json.dumps([purpose, upload, sheet])) if sheet else ("uploaded.data", upload, purpose)

    return move


MOVES = {
    "start": lambda **address: ("address.data", address),
    "home": lambda: click("home"),
    "open_upload": uploaded("open"),
    "next_file": uploaded("next_file"),
    "use_recipe": uploaded("recipe"),
    "test_file": uploaded("test_file"),
    "open_anyway": lambda upload: click("open-anyway", upload),
    "rename": lambda draft, name: enter("rename", name, draft),
    "forget": lambda draft: click("forget", draft),
    "delete": lambda upload: click("delete", upload),
    "dialog": lambda name: click("open-dialog", name),
    "close": lambda: ("modal.is_open", False),
    "cancel": lambda job: click("cancel", job),
    "create_link": lambda: click("create-link"),
    "revoke": lambda link: click("revoke", link),
    "export_option": lambda name, value: enter("export-option", value, name),
    "download": lambda what, format: click("export", f"{what}.{format}"),
    "reading": lambda name, value: enter("read-option", value, name),
    "other_reading": lambda note: click("other-reading", note),
    "column_type": lambda name, value: enter("column-type", value, name),
    "method": lambda value: enter("method", value),
    "use_rule": lambda value: click("use-rule", value),
    "params": lambda values: enter("parameter", *first(values)),
    "handling": lambda value: enter("handling", value),
    "options": lambda values: enter("option", *first(values)),
    "setting": lambda name, value: enter("setting", value, name),
    "group_by": lambda value, place=0: enter("group-by", value, place),
    "check_column": lambda name, value: enter("check-column", value, name),
    "check_columns": lambda which: click("check-columns", which),
    "add_step": lambda: click("add-step"),
    "move_step": lambda by: click("move-step", by),
    "remove_step": lambda: click("remove-step"),
    "show_step": lambda index: click("show-step", index),
    "show_column": lambda value: click("show-column", value),
    "view": lambda name, value: enter("view", value, name),
    "drag": lambda line, position: ("plot-distribution.relayoutData", {f"shapes[{line}].x0": position}),
    "split_kind": lambda value: enter("split", value),
    "split_setting": lambda name, value: enter("split-setting", value, name),
    "select": lambda rows: ("grid.selectedRows", [{"row": row} for row in rows]),
    "reason": lambda value: enter("reason", value),
    "decide": lambda verdict: click("decide", verdict),
    "refit": lambda: remedy("refit"),
    "keep_decisions": lambda: remedy("settle_decisions", True),
}
