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
from .session import Dialog, Reply, Session
from .web.downloads import Export, What, prepare

_SHEETS_OFFERED = 24


def perform(reply: Reply, action: dict[str, Any]) -> None:
    name, arguments = str(action.get("do")), {key: value for key, value in action.items() if key != "do"}
    if name == "start" or (reply.session.refused and name not in ("poll", "refresh")):
        _move_on(reply, arguments.get("upload"))
    if name in COMMANDS:
        call_checked(COMMANDS[name], reply, arguments)
    else:
        reply.change(analysis=edited(reply.opened, name, arguments))


def start(reply: Reply, draft: str | None = None, link: str | None = None) -> None:
    """The page has loaded, at an address that may name a draft or a link."""
    if link is not None:
        _begin(reply, reply.workspace.links.open(link), address=f"s/{link}")
    elif draft is not None:
        resume(reply, draft)
    elif (analysis := opening.start_file(reply.workspace)) is not None:
        _begin(reply, analysis)


def home(reply: Reply) -> None:
    reply.session = Session()


def resume(reply: Reply, draft: str) -> None:
    saved = reply.workspace.drafts.load(draft)
    _begin(reply, saved.analysis, address=f"?analysis={draft}", continues=saved.revision)


def example(reply: Reply, name: str) -> None:
    _begin(reply, opening.example(reply.workspace, name))


def open_upload(reply: Reply, upload: Token, anyway: bool = False) -> None:
    with _refusable(reply, upload):
        analysis = opening.fresh(reply.workspace, upload)
        if not analysis.recipe.steps and not anyway:
            reply.offers = [("See how it was read", do("open_upload", upload=upload, anyway=True))]
            _ = reply.workspace.open(analysis).table.measures  # raises, naming the columns
    _begin(reply, analysis)
    reply.change(dialog="reading" if anyway else None)


def next_file(reply: Reply, upload: Token, sheet: str | None = None) -> None:
    with _refusable(reply, upload), _offering_sheets(reply, do("next_file", upload=upload)):
        _begin(reply, opening.with_recipe_of(reply.workspace, reply.opened, upload, sheet))


def use_recipe(reply: Reply, upload: Token, sheet: str | None = None) -> None:
    analysis = reply.opened.analysis
    with _refusable(reply, analysis.upload, upload), _offering_sheets(reply, do("use_recipe", upload=upload)):
        reply.change(analysis=opening.with_saved_recipe(reply.workspace, analysis, upload, sheet), dialog=None)


def test_file(reply: Reply, upload: Token) -> None:
    with _refusable(reply, reply.opened.analysis.upload, upload):
        reply.change(analysis=opening.with_test_file(reply.opened, upload))


def restore(reply: Reply, analysis: Analysis) -> None:
    """Undo and redo: the page keeps the earlier values."""
    now = reply.opened.analysis
    reply.change(analysis=analysis.but(upload=now.upload, link=now.link).viewing(tab=now.view.tab, selected=()))


def poll(reply: Reply) -> None:
    """Asks again for slow work. Any message stays."""


def refresh(reply: Reply) -> None:
    """Changes nothing; the screen is drawn again."""


def cancel(reply: Reply, job: str) -> None:
    analysis = reply.opened.analysis
    reply.workspace.jobs.cancel(analysis.upload, job)
    reply.change(analysis=reply.session.settled or opening.without_slow_work(analysis))


def dialog(reply: Reply, name: Dialog | None = None) -> None:
    reply.change(dialog=name, subject=None)


def export_option(
    reply: Reply, name: Literal["exact", "standard", "dialect", "table", "quoted"], value: bool | str
) -> None:
    if name == "dialect" and value not in DIALECTS:
        raise InputError(f"Choose a dialect from: {', '.join(DIALECTS)}.")
    reply.change(**{name: value})


def download(reply: Reply, what: What, format: str) -> None:
    """Any refusal comes here, as a message, and not as a broken download."""
    export = Export(what=what, format=format, **reply.session.model_dump(include=set(Export.model_fields)))
    prepare(reply.opened, export)
    try:
        reply.save()
    except (OSError, InputError):
        # On a full disk, work that was saved earlier can still be taken away.
        if not reply.workspace.drafts.holds(reply.session.address.removeprefix("?analysis="), reply.opened.analysis):
            raise
    reply.download = f"download/{reply.session.address.removeprefix('?analysis=')}?{urlencode(export.model_dump())}"


def share(reply: Reply) -> None:
    reply.change(dialog="share", subject=reply.workspace.links.share(reply.opened.analysis))


def revoke(reply: Reply, link: Token) -> None:
    reply.workspace.links.revoke(reply.opened.analysis.upload, link)
    if reply.session.address == f"s/{link}":
        reply.save()


def ask_delete(reply: Reply, upload: Token) -> None:
    reply.change(dialog="delete", subject=upload)


def delete(reply: Reply, upload: Token) -> None:
    reply.workspace.delete(upload)
    home(reply)


def forget(reply: Reply, upload: Token) -> None:
    reply.workspace.drafts.remove(upload)


def _begin(reply: Reply, analysis: Analysis, address: str | None = None, continues: str | None = None) -> None:
    """Without an address, the analysis is new, and is saved once it has been drawn."""
    analysis = reply.workspace.upgraded(analysis)
    reply.workspace.open(analysis)
    reply.session = Session(analysis=analysis, address=address or "", draft=new_token(), continues=continues)
    reply.stored = analysis if address else None


@contextmanager
def _refusable(reply: Reply, upload: str, extra: str | None = None) -> Iterator[None]:
    """A file that cannot be used is deleted: at once, or if there is an offer to take up, when the user moves on."""
    refused = Refused(reply.workspace.uploads, reply.workspace.visitor)
    try:
        yield
    except Pending:
        raise
    except Exception:
        refused.add(upload, extra)
        reply.change(refused=True)
        if not reply.offers:
            _move_on(reply, None)
        raise
    refused.take_back(upload, extra)


def _move_on(reply: Reply, wanted: object) -> None:
    for upload in Refused(reply.workspace.uploads, reply.workspace.visitor).delete(but=wanted):
        reply.workspace.cache.forget(upload)
    reply.change(refused=False)


@contextmanager
def _offering_sheets(reply: Reply, action: Action) -> Iterator[None]:
    try:
        yield
    except SheetNeeded as error:
        reply.offers = [(f"Use “{sheet}”", {**action, "sheet": sheet}) for sheet in error.sheets[:_SHEETS_OFFERED]]
        raise


_COMMANDS: tuple[Callable[..., None], ...] = (
    *(start, home, resume, example, open_upload, next_file, use_recipe, test_file, restore, poll, refresh, cancel),
    *(dialog, export_option, download, share, revoke, ask_delete, delete, forget),
)
COMMANDS = {command.__name__: command for command in _COMMANDS}
