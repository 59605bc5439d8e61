"""The empty page: a drop zone, examples, and this browser's earlier work."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ..services.base.wording import ago, counted, number
from ..services.hosting.settings import Settings
from ..services.workspace.examples import EXAMPLES
from ..services.workspace.workspace import EarlierAnalysis
from .controls import Children, button, do, hint

_LISTED = 50


def start_page(earlier: Sequence[EarlierAnalysis], settings: Settings) -> Children:
    kinds = f"CSV, Excel, ODS, Parquet, Feather or JSON, up to {settings.max_upload_mb:,.10g} MB."
    kept = (
        f" This server deletes files after {number(settings.retention_days)} days." if settings.retention_days else ""
    )
    zone = [
        html.P("Drop a table here", className="invitation"),
        button("Choose a file", do("choose_file", purpose="open"), "btn-primary"),
        hint(f"{kinds} You can also paste cells from a spreadsheet.{kept}"),
    ]
    examples = [
        button([html.Strong(example.label), example.about], do("example", name=name), "card-button")
        for name, example in EXAMPLES.items()
    ]
    parts = [
        html.P(
            "See what is unusual in your data, try a treatment, and watch what it does to the numbers.",
            className="lead",
        ),
        html.Div(zone, className="drop-zone"),
        html.H2("Or try an example"),
        html.Div(examples, className="cards"),
    ]
    if earlier:
        parts += [html.H2("My analyses"), html.Ul([_entry(entry) for entry in earlier[:_LISTED]], className="entries")]
    if len(earlier) > _LISTED:
        parts.append(
            hint(f"These are the latest {_LISTED} of {len(earlier):,}. Older ones appear as you delete these.")
        )
    return parts


def without_numbers() -> Children:
    cause = "No column of this table holds numbers, so there is nothing to check. If one should, change how it is read."
    return [
        html.P(cause, className="lead"),
        button("Change how it is read", do("dialog", name="reading"), "btn-primary"),
    ]


def _entry(entry: EarlierAnalysis) -> Component:
    analysis, name = entry.draft.analysis, entry.file.name
    about = [
        counted(len(analysis.recipe.steps), "step"),
        ago(entry.draft.saved),
        *([] if entry.owned else ["shared with you"]),
    ]
    if entry.owned:
        remove = button("Delete", do("ask_delete", upload=analysis.upload), "btn-quiet", aria_label=f"Delete {name}")
    else:
        remove = button(
            "Remove", do("forget", upload=analysis.upload), "btn-quiet", aria_label=f"Remove {name} from this list"
        )
    return html.Li([button(name, do("resume", draft=entry.draft_id), "btn-link"), hint(" · ".join(about)), remove])
