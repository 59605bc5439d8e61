"""Plays a browser over plain HTTP, against an app in this process or a real server. The load benchmark uses it too."""

import copy
import io
import json
import re
import sys
import time
from urllib.parse import quote

import pandas as pd
import requests

from tests.browser.driving import ROOT
from tests.hosting.moves import MOVES
from tests.hosting.renderer import Renderer

CALLBACK = "_dash-update-component"


def docker_command(instruction):
    """The arguments of the Dockerfile's CMD or HEALTHCHECK."""
    return json.loads(re.search(rf"^{instruction} .*?(\[.*\])$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])


def docker_server():
    """The Dockerfile's command, on loopback."""
    return [part.replace("0.0.0.0:8050", "127.0.0.1:{port}") for part in docker_command("CMD")]


def gunicorn(workers=2, app=None):
    *command, own_app = docker_server()
    return (sys.executable, "-m", *command, "--workers", str(workers), "--pythonpath", str(ROOT), app or own_app)


def csv_of(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def text_of(node, between=""):
    if isinstance(node, dict):
        return text_of(node.get("props", node).get("children"), between)
    if isinstance(node, list):
        return between.join(filter(None, (text_of(part, between) for part in node)))
    return "" if node is None else str(node)


class Tab(Renderer):
    """`http` holds the cookies: a Flask test client, or a requests session."""

    def __init__(self, http, url="/", headers=None, **options):
        super().__init__()
        self.http, self.url, self.headers, self.options = http, url, headers or {}, options

    @classmethod
    def of(cls, app, url="/", **headers):
        """A new browser that has loaded the page."""
        tab = cls(app.server.test_client(), url, headers)
        tab.get("")
        return tab

    @classmethod
    def at(cls, server, timeout=60):
        http = requests.Session()
        http.trust_env = False
        tab = cls(http, server.url, timeout=timeout)
        tab.get("")
        return tab

    def another(self):
        """A new tab of the same browser."""
        other = Tab(self.http, self.url, self.headers, **self.options)
        other._callbacks = self._callbacks
        return other

    def reloaded(self):
        return self.another().do("start", draft=self.session["address"].removeprefix("?analysis="))

    def send(self, method, path, headers=None, **options):
        return getattr(self.http, method)(
            self.url + path, headers=self.headers | (headers or {}), **self.options | options
        )

    def get(self, path, **options):
        return self.send("get", path, **options)

    def post(self, body, **options):
        return self.send("post", CALLBACK, json=body, **options)

    def do(self, action, /, **arguments):
        """One of the analyst's `MOVES`."""
        if action == "start":
            arguments["origin"] = self.url
        self.received = ""
        if action == "poll":
            return self.draw("poll.n_intervals")
        return self.draw() if action == "refresh" else self.use(*MOVES[action](**arguments))

    def settle(self):
        deadline = time.monotonic() + 120
        while self.pending:
            assert time.monotonic() < deadline, self.text("progress")
            self.do("poll")
        return self

    def begin(self, size, name="table.csv", headers=None):
        return self.send("post", "uploads", {"X-File-Name": quote(name), "X-File-Size": str(size)} | (headers or {}))

    def part(self, claim, offset, content, headers=None):
        return self.send("put", "uploads", {"X-Claim": claim, "X-Offset": str(offset)} | (headers or {}), data=content)

    def cancel(self, claim):
        return self.send("delete", "uploads", {"X-Claim": claim})

    def put(self, content, name="table.csv", headers=None):
        """Sends a file in parts. Returns the answer to the last, or the first refusal."""
        response = self.begin(len(content), name, headers)
        if response.status_code == 200:
            claim, size = (json.loads(response.text)[key] for key in ("claim", "part_bytes"))
            for offset in range(0, max(len(content), 1), size):
                response = self.part(claim, offset, content[offset : offset + size], headers)
                if response.status_code != 200:
                    break
        return response

    def upload(self, content, name="table.csv", then="open_upload"):
        beside = {}
        if then in ("test_file", "use_recipe"):
            beside = {"X-Beside": self.upload_id} | ({"X-Link": link} if (link := self.analysis["link"]) else {})
        response = self.put(content, name, beside)
        assert response.status_code == 200, response.text
        return self.do(then, **json.loads(response.text))

    def threshold(self, value):
        self.received, self.values["threshold.value"] = "", value
        return self.draw("threshold.value")

    def share(self):
        self.do("dialog", name="share").do("create_link")
        found = re.search(r'"id": ?"share-url".*?"value": ?"[^"]*?(\w+)"', json.dumps(self.areas, sort_keys=True))
        assert found, self.alert
        self.do("close")
        return found[1]

    def rows(self, analysis=None, **wanted):
        values = {"grid.getRowsRequest": {"startRow": 0, "endRow": 100} | wanted}
        return self.post(self.request("grid.getRowsRequest", values | {"analysis.data": analysis or self.analysis}))

    def address_of(self, what="result", format="csv"):
        self.values["download.data"] = None
        return self.do("download", what=what, format=format).values["download.data"]

    def download(self, what="result", format="csv"):
        address = self.address_of(what, format)
        assert address, self.alert
        return self.get(address)

    def result(self):
        return pd.read_csv(io.StringIO(self.download().text))

    def holding(self, other, session=None, **changes):
        """Takes on the stores of a tab that it never was. A change names a store."""
        self.values = copy.deepcopy(other.values | {f"{store}.data": held for store, held in changes.items()})
        self.values["drawn.data"] = self.values["drawn.data"] | {"digests": {}, "session": session or self.session}
        return self

    def text(self, area):
        return text_of(self.areas.get(area))

    @property
    def analysis(self):
        return self.values.get("analysis.data")

    @property
    def session(self):
        return self.values["drawn.data"]["session"]

    @property
    def pending(self):
        return self.values["drawn.data"]["pending"]

    @property
    def upload_id(self):
        return self.analysis["upload"]

    @property
    def summary(self):
        return self.text("summary")

    @property
    def alert(self):
        return text_of(self.values.get("alert.children"))
