"""The page's callbacks, driven in this process, beside the values that they work on."""

import hashlib

from outlierlab.app import create_app
from outlierlab.services.engine.result import result_table
from outlierlab.services.frames.conversion import frame_of
from outlierlab.services.hosting.settings import Settings
from outlierlab.services.recipes.analysis import Analysis
from outlierlab.services.workspace.workspace import Workspace
from tests.hosting.visiting import Tab, text_of


class Page(Tab):
    def __init__(self, folder):
        settings = Settings(data_dir=folder / "data", user_header="X-User")
        super().__init__(create_app(settings).server.test_client(), headers={"X-User": "analyst"})
        self.workspace = Workspace(settings).for_visitor(hashlib.sha256(b"user:analyst").hexdigest()[:32])

    def store(self, table, beside=None):
        """A DataFrame goes up as Parquet, which keeps its types; text goes up as it is."""
        content = table.encode() if isinstance(table, str) else table.to_parquet(index=False)
        return self.workspace.store(content, "table", beside)

    def upload(self, table):
        return self.do("open_upload", upload=self.store(table))

    def attempt(self, move, **arguments):
        """The message that the move leads to; empty if there is none."""
        super().do(move, **arguments)
        while self.pending and not self.alert:
            super().do("poll")
        return self.alert

    def do(self, move, /, **arguments):
        assert self.attempt(move, **arguments) == ""
        return self

    def text(self, area):
        return self.alert if area == "alert" else text_of(self.areas.get(area), " ")

    @property
    def opened(self):
        return self.workspace.open(Analysis.checked(self.analysis))

    @property
    def recipe(self):
        return self.opened.analysis.recipe

    @property
    def result(self):
        return frame_of(result_table(self.opened.outcome))
