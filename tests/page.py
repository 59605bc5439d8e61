"""The screen callback, driven without a browser or a server."""

import json

from outlierlab.callbacks.screen import take_turn
from outlierlab.callbacks.session import Request, Session, Turn
from outlierlab.components.serialising import to_json
from outlierlab.services.engine.result import result_table
from outlierlab.services.frames.conversion import frame_of
from outlierlab.services.hosting.settings import Settings
from outlierlab.services.workspace.workspace import Desk, Workbench


class Page:
    def __init__(self, folder):
        self.desk, self.session = Desk(Workbench(Settings(data_dir=folder / "data")), "analyst"), Session()

    def store(self, table, beside=None):
        """A DataFrame goes up as Parquet, which keeps its types; text goes up as it is."""
        content = table.encode() if isinstance(table, str) else table.to_parquet(index=False)
        return self.desk.store(content, "table", beside)

    def upload(self, table):
        return self.do("open_upload", upload=self.store(table))

    def attempt(self, edit, **arguments):
        """The message that the action leads to; empty if there is none."""
        request = Request(turn=1, session=self.session, actions=[{"do": edit, **arguments}])
        turn = Turn(self.desk, request.session, "http://localhost/", request.session.analysis)
        self.drawing, self.session = take_turn(turn, request), turn.session
        return self.attempt("poll") if self.drawing.pending and not turn.problem else turn.problem

    def do(self, edit, **arguments):
        assert self.attempt(edit, **arguments) == ""
        return self

    @property
    def scene(self):
        return self.desk.open(self.session.analysis)

    @property
    def recipe(self):
        return self.session.analysis.recipe

    @property
    def result(self):
        return frame_of(result_table(self.scene.outcome))

    def text(self, area):
        return " ".join(_words(json.loads(to_json(self.drawing.props[area]))))


def _words(part):
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for item in part:
            yield from _words(item)
    elif isinstance(part, dict):
        yield from _words(part.get("props", part).get("children"))
