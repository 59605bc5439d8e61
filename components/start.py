"""The empty page: a drop zone, examples, and this browser's earlier work."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ..services.base.wording import ago, counted, number
from ..services.hosting.settings import Settings
from ..services.recipes.analysis import LONGEST_NAME
from ..services.summaries.sentences import step_title
from ..services.workspace.examples import EXAMPLES
from ..services.workspace.workspace import EarlierAnalysis
from .controls import Children, button, field, hint, text_box
from .ids import Id

_LISTED = 50


def start_page(earlier: Sequence[EarlierAnalysis], settings: Settings) -> Children:
    kinds = f"CSV, Excel, ODS, Parquet, Feather or JSON, up to {settings.max_upload_mb:,.10g} MB."
    kept = (
        f" This server deletes files after {number(settings.retention_days)} days." if settings.retention_days else ""
    )
    zone = [
        html.P("Drop a table here", className="invitation"),
        button("Choose a file", Id.CHOOSE_FILE.of("open"), "btn-primary"),
        hint(f"{kinds} You can also paste cells from a spreadsheet.{kept}"),
    ]
    examples = [
        button([html.Strong(example.label), example.about], Id.EXAMPLE.of(name), "card-button")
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
        parts += [
            html.H2("My analyses"),
            html.Ul([_entry(entry) for entry in earlier[:_LISTED]], className="entries analyses"),
        ]
    if len(earlier) > _LISTED:
        parts.append(
            hint(f"These are the latest {_LISTED} of {len(earlier):,}. Older ones appear as you delete these.")
        )
    return parts


def without_numbers(steps: int) -> Children:
    cause = "No column of this table holds numbers, so there is nothing to check. If one should, change how it is read."
    kept = f" Your {counted(steps, 'step')} will be back once it has numbers." * bool(steps)
    change = button("Change how it is read", Id.CHANGE_READING, "btn-primary")
    return [html.P(cause + kept, className="lead"), change]


def _entry(entry: EarlierAnalysis) -> Component:
    analysis, name, draft = entry.draft.analysis, entry.file.name, entry.draft_id
    recipe = analysis.recipe
    about = [
        *[f"sheet {recipe.reading.sheet}"] * bool(recipe.reading.sheet),
        *map(step_title, recipe.steps[:2]),
        *[counted(len(recipe.steps) - 2, "more step")] * (len(recipe.steps) > 2),
        *[counted(len(recipe.decisions), "row decision")] * bool(recipe.decisions),
        ago(entry.draft.saved),
        *["shared with you"] * (not entry.owned),
    ]
    box = text_box(Id.RENAME.of(draft), analysis.name, "Add a name", maxlength=LONGEST_NAME)
    if entry.owned:
        remove = button("Delete", Id.ASK_DELETE.of(draft), "btn-quiet", aria_label=f"Delete {name}")
    else:
        remove = button("Remove", Id.FORGET.of(draft), "btn-quiet", aria_label=f"Remove {name} from this list")
    named = html.Div(field(f"Name of this analysis of {name}", box), className="unlabelled rename")
    return html.Li([button(name, Id.RESUME.of(draft), "btn-link"), named, remove, hint(" · ".join(about))])
