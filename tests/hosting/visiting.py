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


def envelope(output, **values):
    """What Dash's renderer sends. `values` maps `inputs` and `state` to (id, property, value)."""
    target, prop = output.split(".")
    parts = {part: [dict(zip(("id", "property", "value"), given, strict=True))] for part, given in values.items()}
    changed = [".".join(values["inputs"][:2])]
    return {"output": output, "outputs": {"id": target, "property": prop}, "changedPropIds": changed, **parts}


def text_of(node):
    if isinstance(node, dict):
        return text_of(node.get("props", node).get("children"))
    return "".join(map(text_of, node)) if isinstance(node, list) else "" if node is None else str(node)


class Tab:
    """`http` holds the cookies: a Flask test client, or a requests session."""

    def __init__(self, http, url="/", headers=None, **options):
        self.http, self.url, self.headers, self.options = http, url, headers or {}, options
        self.session, self.areas, self.reply = {}, {}, {"shown": {}}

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
        return Tab(self.http, self.url, self.headers, **self.options)

    def reloaded(self):
        return self.another().do("start", draft=self.session["address"].removeprefix("?analysis="))

    def send(self, method, path, headers=None, **options):
        return getattr(self.http, method)(
            self.url + path, headers=self.headers | (headers or {}), **self.options | options
        )

    def get(self, path, **options):
        return self.send("get", path, **options)

    def post(self, request, **options):
        return self.send("post", CALLBACK, json=envelope("reply.data", inputs=("request", "data", request)), **options)

    def do(self, action, /, **arguments):
        sent = {"number": 1, "session": self.session, "shown": self.reply["shown"], "origin": self.url}
        response = self.post(sent | {"actions": [{"do": action, **arguments}]})
        assert response.status_code == 200, response.text
        self.received, answer = response.text, json.loads(response.text)
        self.reply = answer["response"]["reply"]["data"]
        self.session = self.reply["session"]
        self.areas |= answer.get("sideUpdate", {})
        return self

    def settle(self):
        deadline = time.monotonic() + 120
        while self.reply["pending"]:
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
        return self.do("params", values={"threshold": value})

    def share(self):
        link = self.do("share").session["subject"]
        self.do("dialog")
        return link

    def rows(self, analysis=None, **wanted):
        asked = ("grid", "getRowsRequest", {"startRow": 0, "endRow": 100} | wanted)
        reply = ("reply", "data", {"session": {"analysis": analysis or self.analysis}})
        return self.send("post", CALLBACK, json=envelope("grid.getRowsResponse", inputs=asked, state=reply))

    def download(self, what="result", format="csv"):
        address = self.do("download", what=what, format=format).reply["download"]
        assert address, self.alert
        return self.get(address)

    def result(self):
        return pd.read_csv(io.StringIO(self.download().text))

    def holding(self, session):
        """Takes on a session that this tab was never given."""
        self.session = copy.deepcopy(session)
        return self

    def text(self, area):
        return text_of(self.areas.get(area))

    @property
    def analysis(self):
        return self.session["analysis"]

    @property
    def upload_id(self):
        return self.analysis["upload"]

    @property
    def summary(self):
        return self.text("summary")

    @property
    def alert(self):
        return self.text("alert")
