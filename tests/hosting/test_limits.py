"""Each limit just past its value, on both real servers, which are killed if they pass a cap on memory."""

import gzip
import hashlib
import json
import sys
import threading
from contextlib import suppress

import psutil
import pytest

from tests.browser.driving import SERVE, Server
from tests.hosting.cases import PAY, begun_part, files_in, large_csv, processes_of, working
from tests.hosting.visiting import CALLBACK, Tab, csv_of, gunicorn

MB = 2**20
MOST_MEMORY, MOST_SECONDS = 700 * MB, 20
LIMITS = {
    "password": "open",
    "max_upload_mb": 4,
    "max_disk_mb": 12,
    "max_request_mb": 1,
    "max_steps": 3,
    "max_parameters": '{"window": 41, "bins": 20, "n_estimators": 120}',
    "max_unpacked_mb": 8,
    "max_columns": 30,
    "max_cell_characters": 1000,
    "max_json_depth": 5,
}


def cap_memory(server, ended):
    while not ended.wait(0.05):
        with suppress(psutil.NoSuchProcess):
            for process in processes_of(server):
                if process.memory_info().rss > MOST_MEMORY:
                    process.kill()


@pytest.fixture(scope="module", params=["waitress", "gunicorn"])
def server(request, tmp_path_factory):
    if request.param == "gunicorn" and sys.platform == "win32":
        pytest.skip("gunicorn does not run on Windows")
    command, ended = SERVE if request.param == "waitress" else gunicorn(), threading.Event()
    with Server(tmp_path_factory.mktemp("limits") / "store", command, **LIMITS) as running:
        threading.Thread(target=cap_memory, args=(running, ended), daemon=True).start()
        yield running
        ended.set()
    assert "Traceback" not in running.log.read_text() and "Fault" not in running.log.read_text()


@pytest.fixture
def tab(server):
    tab = Tab.at(server, MOST_SECONDS)
    tab.send("post", "", data={"password": "open"})
    yield tab
    tab.http.close()  # a server hangs up after refusing a body, and unlike a browser, requests does not try again
    for folder in (server.data_dir / "uploads").iterdir():
        tab.do("delete", upload=folder.name)
    tab.http.close()


def test_an_upload_at_the_limit_arrives_whole_and_one_byte_more_is_refused(server, tab):
    content = hashlib.shake_128(b"seed").digest(4 * MB)
    assert (server.data_dir / "uploads" / tab.put(content).json()["upload"] / "original").read_bytes() == content
    assert tab.put(content + b"1").text == "This file is larger than the 4 MB limit."


@pytest.mark.parametrize("size", [4 * MB + 1, 2**40])
def test_an_oversized_upload_is_refused_before_it_is_sent(tab, size):
    refused = tab.begin(size)
    assert (refused.status_code, refused.text) == (400, "This file is larger than the 4 MB limit.")


def test_an_upload_without_sign_in_is_refused_before_it_is_sent(server):
    assert Tab.at(server).begin(4 * MB).status_code == 401
    assert files_in(server.data_dir / "incoming") == []


def test_an_upload_cancelled_in_the_middle_of_a_part_leaves_nothing(server, tab):
    working(tab)
    before, claim = files_in(server.data_dir), tab.begin(4 * MB).json()["claim"]
    with begun_part(server, tab, claim, MB, bytes(MB // 2)):
        assert tab.cancel(claim).status_code == 200
    assert list((server.data_dir / "incoming").iterdir()) == []
    assert files_in(server.data_dir) == before and tab.reloaded().summary == tab.summary


def test_the_disk_limit_counts_uploads_that_are_still_arriving(tab):
    claims = [tab.begin(4 * MB).json()["claim"] for _ in range(2)]
    refused = tab.begin(4 * MB)
    assert refused.status_code == 507 and "12 MB disk limit" in refused.text
    for claim in claims:
        tab.cancel(claim)
    assert tab.put(bytes(4 * MB)).status_code == 200


def test_the_disk_limit_counts_tables_and_deleting_makes_room(server, tab):
    first = tab.another().upload(large_csv(3))  # 3 MB, and 5 MB as a table
    assert "12 MB disk limit" in tab.upload(large_csv(3)).alert
    assert first.threshold(3).alert == ""
    first.do("delete", upload=first.upload_id)
    assert tab.upload(large_csv(3)).alert == ""


def test_a_request_past_the_limit_is_refused_whether_or_not_it_states_its_size(tab):
    sent = tab.post(tab.request("home.n_clicks", {"home.n_clicks": 1})).request.body
    options = {"headers": {"Content-Type": "application/json"}}
    assert tab.send("post", CALLBACK, data=sent.ljust(MB), **options).status_code == 200
    for body in (sent.ljust(MB + 1), iter([sent.ljust(MB + 1)])):
        refused = tab.send("post", CALLBACK, data=body, **options)
        tab.http.close()
        assert (refused.status_code, refused.text) == (413, "This request is larger than the 1 MB limit.")


def test_steps(tab):
    assert working(tab).do("add_step").do("add_step").alert == ""
    assert "limit of 3 steps" in tab.do("add_step").alert
    assert len(tab.reloaded().analysis["recipe"]["steps"]) == 3


def test_parameters_of_methods_and_handlings(tab):
    assert working(tab).do("handling", value="discretise").do("options", values={"bins": 20}).alert == ""
    assert "bins is 21, above this server's limit of 20" in tab.do("options", values={"bins": 21}).alert
    step = {"columns": ["pay"], "method": "iforest", "params": {"n_estimators": 121}}
    assert "limit of 120" in tab.holding(tab, analysis=tab.analysis | {"recipe": {"steps": [step]}}).draw().alert


def test_a_saved_recipe_is_held_to_the_limits(tab):
    recipe = working(tab).download("recipe", "json").json()
    recipe["steps"] *= 4
    recipe["recipe"]["steps"] *= 4
    extra = tab.put(json.dumps(recipe).encode(), headers={"X-Beside": tab.upload_id}).json()
    assert "limit of 3 steps" in tab.holding(tab, analysis=tab.analysis | {"frozen": extra["upload"]}).draw().alert
    assert "limit of 3 steps" in tab.do("use_recipe", **extra).alert


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (gzip.compress(large_csv(8.01), 1), "limit of 8 MB"),
        (gzip.compress(large_csv(4)) * 250, "limit of 8 MB"),
        (csv_of(**{f"c{n}": [1.5, 2.5] for n in range(31)}), "limit is 30"),
        (PAY + b"5," + b"x" * 1001 + b"\n", "limit of 1,000"),
        (b'[{"x": 1, "y":' + b'{"y":' * 5 + b"1" + b"}" * 6 + b"]", "more than 5 levels"),
    ],
    ids=["unpacked", "unpacks to 1 GB", "columns", "cell", "depth"],
)
def test_limits_on_reading(server, tab, content, limit):
    assert limit in tab.upload(content).alert
    assert files_in(server.data_dir / "uploads") == list((server.data_dir / "outlierlab-scratch").iterdir()) == []
