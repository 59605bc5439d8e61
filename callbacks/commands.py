"""The actions that go beyond editing the open analysis: opening, sharing, deleting, downloading."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal
from urllib.parse import urlencode

from ..components.controls import Action, do
from ..services.base.errors import InputError, SheetNeeded
from ..services.exports.sql import DIALECTS
from ..services.hosting.jobs import Pending
from ..services.hosting.storage.refused import Refused
from ..services.recipes.analysis import Analysis, Token, new_token
from ..services.workspace import opening
from ..services.workspace.editing.catalogue import call_checked, edited
from .session import Dialog, Session, Turn
from .web.downloads import Export, What, prepare

_SHEETS_OFFERED = 24


def perform(turn: Turn, action: dict[str, Any]) -> None:
    name, arguments = str(action.get("do")), {key: value for key, value in action.items() if key != "do"}
    if name == "start" or (turn.session.refused and name not in ("poll", "refresh")):
        _move_on(turn, arguments.get("upload"))
    if name in COMMANDS:
        call_checked(COMMANDS[name], turn, arguments)
    else:
        turn.change(analysis=edited(turn.scene, name, arguments))


def start(turn: Turn, draft: str | None = None, link: str | None = None) -> None:
    """The page has loaded, at an address that may name a draft or a link."""
    if link is not None:
        _begin(turn, turn.desk.links.open(link), address=f"s/{link}")
    elif draft is not None:
        resume(turn, draft)
    elif (analysis := opening.start_file(turn.desk)) is not None:
        _begin(turn, analysis)


def home(turn: Turn) -> None:
    turn.session = Session()


def resume(turn: Turn, draft: str) -> None:
    saved = turn.desk.drafts.load(draft)
    _begin(turn, saved.analysis, address=f"?analysis={draft}", continues=saved.revision)


def sample(turn: Turn, name: str) -> None:
    _begin(turn, opening.sample(turn.desk, name))


def open_upload(turn: Turn, upload: Token, anyway: bool = False) -> None:
    with _refusable(turn, upload):
        analysis = opening.fresh(turn.desk, upload)
        if not analysis.recipe.steps and not anyway:
            turn.offers = [("See how it was read", do("open_upload", upload=upload, anyway=True))]
            _ = turn.desk.open(analysis).table.measures  # raises, naming the columns
    _begin(turn, analysis)
    turn.change(dialog="reading" if anyway else None)


def next_file(turn: Turn, upload: Token, sheet: str | None = None) -> None:
    with _refusable(turn, upload), _offering_sheets(turn, do("next_file", upload=upload)):
        _begin(turn, opening.with_recipe_of(turn.desk, turn.scene, upload, sheet))


def use_recipe(turn: Turn, upload: Token, sheet: str | None = None) -> None:
    analysis = turn.scene.analysis
    with _refusable(turn, analysis.upload, upload), _offering_sheets(turn, do("use_recipe", upload=upload)):
        turn.change(analysis=opening.with_saved_recipe(turn.desk, analysis, upload, sheet), dialog=None)


def test_file(turn: Turn, upload: Token) -> None:
    with _refusable(turn, turn.scene.analysis.upload, upload):
        turn.change(analysis=opening.with_test_file(turn.scene, upload))


def restore(turn: Turn, analysis: Analysis) -> None:
    """Undo and redo: the page keeps the earlier values."""
    now = turn.scene.analysis
    turn.change(analysis=analysis.but(upload=now.upload, link=now.link).viewing(tab=now.view.tab, selected=()))


def poll(turn: Turn) -> None:
    """Asks again for slow work. Any message stays."""


def refresh(turn: Turn) -> None:
    """Changes nothing; the screen is drawn again."""


def cancel(turn: Turn, job: str) -> None:
    analysis = turn.scene.analysis
    turn.desk.bench.jobs.cancel(analysis.upload, job)
    turn.change(analysis=turn.session.settled or opening.without_slow_work(analysis))


def dialog(turn: Turn, name: Dialog | None = None) -> None:
    turn.change(dialog=name, subject=None)


def export_option(turn: Turn, name: Literal["exact", "standard", "dialect"], value: bool | str) -> None:
    if name == "dialect" and value not in DIALECTS:
        raise InputError(f"Choose a dialect from: {', '.join(DIALECTS)}.")
    turn.change(**{name: value})


def download(turn: Turn, what: What, format: str) -> None:
    """Any refusal comes here, as a message, and not as a broken download."""
    session = turn.session
    export = Export(what=what, format=format, exact=session.exact, standard=session.standard, dialect=session.dialect)
    prepare(turn.scene, export)
    try:
        turn.save()
    except (OSError, InputError):
        # On a full disk, work that was saved earlier can still be taken away.
        if not turn.desk.drafts.holds(turn.session.address.removeprefix("?analysis="), turn.scene.analysis):
            raise
    turn.download = f"download/{turn.session.address.removeprefix('?analysis=')}?{urlencode(export.model_dump())}"


def share(turn: Turn) -> None:
    turn.change(dialog="share", subject=turn.desk.links.share(turn.scene.analysis))


def revoke(turn: Turn, link: Token) -> None:
    turn.desk.links.revoke(turn.scene.analysis.upload, link)
    if turn.session.address == f"s/{link}":
        turn.save()


def ask_delete(turn: Turn, upload: Token) -> None:
    turn.change(dialog="delete", subject=upload)


def delete(turn: Turn, upload: Token) -> None:
    turn.desk.delete(upload)
    home(turn)


def forget(turn: Turn, upload: Token) -> None:
    turn.desk.drafts.remove(upload)


def _begin(turn: Turn, analysis: Analysis, address: str | None = None, continues: str | None = None) -> None:
    """Without an address, the analysis is new, and is saved once it has been drawn."""
    analysis = turn.desk.upgraded(analysis)
    turn.desk.open(analysis)
    turn.session = Session(analysis=analysis, address=address or "", draft=new_token(), continues=continues)
    turn.stored = analysis if address else None


@contextmanager
def _refusable(turn: Turn, upload: str, extra: str | None = None) -> Iterator[None]:
    """A file that cannot be used is deleted: at once, or if there is an offer to take up, when the user moves on."""
    refused = Refused(turn.desk.bench.uploads, turn.desk.visitor)
    try:
        yield
    except Pending:
        raise
    except Exception:
        refused.add(upload, extra)
        turn.change(refused=True)
        if not turn.offers:
            _move_on(turn, None)
        raise
    refused.take_back(upload, extra)


def _move_on(turn: Turn, wanted: object) -> None:
    for upload in Refused(turn.desk.bench.uploads, turn.desk.visitor).delete(but=wanted):
        turn.desk.bench.cache.forget(upload)
    turn.change(refused=False)


@contextmanager
def _offering_sheets(turn: Turn, action: Action) -> Iterator[None]:
    try:
        yield
    except SheetNeeded as error:
        turn.offers = [(f"Use “{sheet}”", {**action, "sheet": sheet}) for sheet in error.sheets[:_SHEETS_OFFERED]]
        raise


_COMMANDS: tuple[Callable[..., None], ...] = (
    *(start, home, resume, sample, open_upload, next_file, use_recipe, test_file, restore, poll, refresh, cancel),
    *(dialog, export_option, download, share, revoke, ask_delete, delete, forget),
)
COMMANDS = {command.__name__: command for command in _COMMANDS}
