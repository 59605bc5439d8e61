"""Uploads in parts: over plain HTTP, and from the page in Chromium."""

import os
import time

import pytest

from outlierlab.services.hosting.settings import Settings
from outlierlab.services.hosting.storage.sweeping import sweep
from outlierlab.services.hosting.storage.uploads import Uploads
from tests.browser.driving import Analyst, Server, chromium
from tests.hosting.cases import PAY, files_in, large_csv, until, working
from tests.hosting.visiting import Tab

MB = 2**20
STOPPED = "The upload stopped before the end of the file. Try again."


def arriving(store):
    return list((store / "incoming").iterdir())


def idle_for(store, seconds):
    for path in (store / "incoming").rglob("*"):
        os.utime(path, (time.time(), path.stat().st_mtime - seconds))


def test_a_part_may_come_twice_and_the_file_appears_only_when_whole(app, store):
    tab = Tab.of(app)
    claim = tab.begin(len(PAY)).json["claim"]
    for start, stop in ((0, 20), (20, 50), (0, 20)):
        assert tab.part(claim, start, PAY[start:stop]).json == {"upload": None}
    assert files_in(store / "uploads") == []
    upload = tab.part(claim, 50, PAY[50:]).json["upload"]
    assert Uploads(Settings(data_dir=store)).original(upload).read_bytes() == PAY and arriving(store) == []


def test_an_empty_file_arrives_and_is_called_empty(app):
    assert "empty" in Tab.of(app).upload(b"").alert


@pytest.mark.parametrize(("offset", "size"), [(1, 5), (-1, 5), ("x", 5), (0, 11)])
def test_a_part_that_leaves_a_gap_or_passes_the_stated_size_ends_the_upload(app, store, offset, size):
    tab = Tab.of(app)
    assert tab.part(tab.begin(10).json["claim"], offset, bytes(size)).text == STOPPED
    assert arriving(store) == files_in(store) == []


@pytest.mark.parametrize("size", ["", "-1", "1.5"])
def test_an_upload_has_to_state_its_size(app, size):
    assert Tab.of(app).begin(size).text == "An upload has to state its size."


def test_only_the_owner_can_add_to_an_upload_or_cancel_it(app):
    owner, stranger = Tab.of(app), Tab.of(app)
    claim = owner.begin(len(PAY)).json["claim"]
    for named in (claim, "", "../uploads", "a" * 24 + "-5"):
        assert stranger.part(named, 0, PAY).text == STOPPED
        stranger.cancel(named)
    assert owner.part(claim, 0, PAY).json["upload"]


def test_a_link_that_is_revoked_during_an_upload_takes_no_more_of_it(app, store):
    owner, viewer = working(app), Tab.of(app)
    beside = {"X-Beside": owner.upload_id, "X-Link": owner.share()}
    claim = viewer.begin(len(PAY), headers=beside).json["claim"]
    owner.do("revoke", link=beside["X-Link"])
    assert viewer.part(claim, 0, PAY, beside).status_code == 404
    assert not (store / "uploads" / owner.upload_id / "extras").exists()


def test_each_part_keeps_an_upload_for_two_minutes_and_then_the_sweep_takes_it(app, store):
    tab, uploads = Tab.of(app), Uploads(Settings(data_dir=store))
    claim = tab.begin(10).json["claim"]
    for offset in range(3):
        idle_for(store, 100)
        sweep(uploads)
        assert tab.part(claim, offset, b"1").status_code == 200
    idle_for(store, 121)
    sweep(uploads)
    assert arriving(store) == [] and tab.part(claim, 3, b"1").text == STOPPED


def test_a_stalled_upload_gives_its_room_to_the_next(host, store):
    tab = Tab.of(host(max_disk_mb=3))
    assert [tab.begin(2 * MB).status_code for _ in range(2)] == [200, 507]
    idle_for(store, 121)
    assert tab.begin(2 * MB).status_code == 200


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    settings = {"max_request_mb": 1, "max_disk_mb": 30, "path_prefix": "/lab/"}
    with Server(tmp_path_factory.mktemp("parts") / "store", **settings) as server, chromium() as browser:
        yield server, browser


@pytest.fixture
def analyst(served):
    server, browser = served
    with browser.new_context() as context:
        yield Analyst(context, server.url).visit()


def file_of(content):
    return {"name": "large.csv", "mimeType": "text/csv", "buffer": content}


def methods_sent(analyst):
    sent = []
    analyst.page.on("request", lambda request: request.url.endswith("/uploads") and sent.append(request.method))
    return sent


def test_the_page_sends_a_file_in_several_parts(served, analyst):
    content, sent = b"n\n" + b"".join(b"%d.5\n" % n for n in range(400_000)), methods_sent(analyst)
    assert "400,000" in analyst.upload(file_of(content)).summary
    assert sent[0] == "POST" and set(sent[1:]) == {"PUT"} and len(sent) > 4
    assert content in [path.read_bytes() for path in served[0].data_dir.glob("uploads/*/original")]
    assert not analyst.complaints


def test_the_page_sends_nothing_of_a_file_that_there_is_no_room_for(analyst):
    sent = methods_sent(analyst)
    assert "30 MB disk limit" in analyst.upload(file_of(bytes(30 * MB))).alert
    assert sent == ["POST"]


@pytest.mark.parametrize("how", ["Cancel", "leaving"])
def test_the_page_shows_progress_and_an_upload_that_is_given_up_leaves_nothing(served, analyst, how):
    store, page = served[0].data_dir, analyst.page
    before, line = files_in(store), page.context.new_cdp_session(page)
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": MB // 4}
    line.send("Network.enable")
    line.send("Network.emulateNetworkConditions", slow)
    page.set_input_files("input[type=file]", file_of(large_csv(8)))
    page.wait_for_selector("#upload-progress progress:not([value='0'])")
    assert arriving(store)
    analyst.click("Cancel the upload") if how == "Cancel" else page.goto("about:blank")
    until(lambda: not arriving(store))
    assert files_in(store) == before and (how == "leaving" or analyst.alert == analyst.text("#upload-progress") == "")
