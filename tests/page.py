"""The screen callback, driven without a browser or a server."""

import json

from outlierlab.callbacks.screen import respond
from outlierlab.callbacks.session import Reply, Request, Session
from outlierlab.components.serialising import to_json
from outlierlab.services.engine.result import result_table
from outlierlab.services.frames.conversion import frame_of
from outlierlab.services.hosting.settings import Settings
from outlierlab.services.workspace.workspace import Workspace


class Page:
    def __init__(self, folder):
        self.workspace, self.session = Workspace(Settings(data_dir=folder / "data")).for_visitor("analyst"), Session()

    def store(self, table, beside=None):
        """A DataFrame goes up as Parquet, which keeps its types; text goes up as it is."""
        content = table.encode() if isinstance(table, str) else table.to_parquet(index=False)
        return self.workspace.store(content, "table", beside)

    def upload(self, table):
        return self.do("open_upload", upload=self.store(table))

    def attempt(self, edit, **arguments):
        """The message that the action leads to; empty if there is none."""
        request = Request(number=1, session=self.session, actions=[{"do": edit, **arguments}])
        reply = Reply(self.workspace, request.session, "http://localhost/", request.session.analysis)
        self.drawing, self.session = respond(reply, request), reply.session
        return self.attempt("poll") if self.drawing.pending and not reply.problem else reply.problem

    def do(self, edit, **arguments):
        assert self.attempt(edit, **arguments) == ""
        return self

    @property
    def opened(self):
        return self.workspace.open(self.session.analysis)

    @property
    def recipe(self):
        return self.session.analysis.recipe

    @property
    def result(self):
        return frame_of(result_table(self.opened.outcome))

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
