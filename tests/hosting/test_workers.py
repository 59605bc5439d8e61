"""The Dockerfile's gunicorn with two workers, which are killed and run out of disk."""

import subprocess
import sys
from contextlib import suppress

import numpy as np
import psutil
import pytest
import requests

from tests.browser.driving import Server
from tests.hosting.cases import PAY, SECRET, begun_part, files_in, large_csv, processes_of, until, working
from tests.hosting.visiting import Tab, csv_of, docker_command, gunicorn

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="gunicorn and prlimit need Linux")

MB = 2**20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    command = gunicorn(app="tests.hosting.rigged:create_server()")
    with Server(tmp_path_factory.mktemp("workers") / "store", command) as running:
        yield running


@pytest.fixture
def earlier(server):
    """Work from before the fault, which must still open after it."""
    tab = working(Tab.at(server))
    link, summary = tab.share(), tab.summary
    yield tab
    tab.http.close()
    assert tab.reloaded().summary == Tab.at(server).do("start", link=link).summary == summary
    assert tab.reloaded().result()["pay"].max() == 30
    log = server.log.read_text()
    assert not [word for word in (link, SECRET, "Traceback") if word in log], log


@pytest.fixture
def hold_fits(server):
    switch = server.data_dir.with_name("hold-fits")
    switch.touch()
    yield switch
    switch.unlink(missing_ok=True)


def worker_that(server, does):
    def find():
        with suppress(psutil.NoSuchProcess):
            return next(filter(does, processes_of(server)[1:]), None)

    return until(find)


def worker_writing(server, folder, suffix):
    return worker_that(server, lambda w: any(folder in f.path and f.path.endswith(suffix) for f in w.open_files()))


def kill(worker, tab):
    worker.kill()
    until(lambda: not worker.is_running())
    tab.http.close()


def kill_the_fit(server, tab):
    kill(worker_writing(server, f"{tab.upload_id}/results", ".lock"), tab)


def test_the_health_check_of_the_image_tells_up_from_down(server):
    _, *check = docker_command("HEALTHCHECK")
    for path, healthy in (("/healthz", True), ("/nowhere", False)):
        command = [part.replace("8050", str(server.port)).replace("/healthz", path) for part in check]
        assert (subprocess.run([sys.executable, *command]).returncode == 0) == healthy


def test_any_worker_answers_any_request(server, earlier):
    def alone(worker, work):
        others = [other for other in processes_of(server)[1:] if other != worker]
        earlier.http.close()
        try:
            [other.suspend() for other in others]
            return work()
        finally:
            [other.resume() for other in others]

    first, second = until(lambda: len(found := processes_of(server)[1:]) == 2 and found)
    claim = alone(first, lambda: earlier.begin(len(PAY)).json()["claim"])
    assert alone(second, lambda: earlier.part(claim, 0, PAY[:50]).json()) == {"upload": None}
    upload = alone(first, lambda: earlier.part(claim, 50, PAY[50:]).json())
    tab = alone(second, lambda: earlier.another().do("open_upload", **upload).do("method", value="mcd").settle())
    results = {path: path.stat().st_mtime_ns for path in server.data_dir.rglob("*.result")}
    assert alone(first, tab.reloaded).summary == tab.summary
    assert alone(first, tab.result)["is_outlier"].tolist() == [False] * 19 + [True]
    assert results and results == {path: path.stat().st_mtime_ns for path in results}


def test_an_upload_goes_on_after_its_worker_is_killed_during_a_part(server, earlier):
    content = large_csv(3)
    claim = earlier.begin(len(content)).json()["claim"]
    with begun_part(server, earlier, claim, len(content), content[: 2 * MB]) as connection:
        own = connection.getsockname()
        kill(worker_that(server, lambda worker: own in [c.raddr for c in worker.net_connections()]), earlier)
    upload = earlier.part(claim, 0, content).json()["upload"]
    assert (server.data_dir / "uploads" / upload / "original").read_bytes() == content
    assert list((server.data_dir / "incoming").iterdir()) == []


def test_a_fit_begins_again_when_its_worker_is_killed_and_says_so(server, earlier, hold_fits):
    tab = working(earlier.another()).do("method", value="mcd")
    kill_the_fit(server, tab)
    until(lambda: "The server stopped during the last try" in tab.do("poll").text("progress"))
    hold_fits.unlink()
    assert tab.settle().result()["is_outlier"].tolist() == [False] * 19 + [True]


def test_a_fit_that_takes_down_two_workers_is_given_up(server, earlier, hold_fits):
    tab = working(earlier.another())
    before = tab.summary
    kill_the_fit(server, tab.do("method", value="mcd"))
    kill_the_fit(server, tab.do("poll"))
    assert "The server stopped twice during this fit" in tab.do("poll").alert
    assert not tab.pending and tab.summary == tab.reloaded().summary == before


@pytest.mark.parametrize("save", [lambda tab: tab.threshold(3), Tab.share], ids=["draft", "link"])
def test_a_worker_killed_during_a_save_leaves_the_last_saved_state(server, earlier, save):
    tab = working(earlier.another())
    server.data_dir.with_name("die-on-saving").touch()
    with pytest.raises(requests.ConnectionError):
        save(tab)
    assert tab.reloaded().analysis == tab.analysis
    assert save(tab) and tab.alert == "" and tab.reloaded().analysis == tab.analysis


@pytest.fixture
def disk_holds(server):
    """Makes writes fail past a size, as a full disk does. It needs no rights, unlike a small file system."""
    workers = until(lambda: len(found := processes_of(server)[1:]) == 2 and found)

    def limit(size):
        for worker in workers:
            worker.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    yield limit
    limit(psutil.RLIM_INFINITY)


def test_a_full_disk_refuses_an_upload_or_its_table_and_keeps_no_part_of_it(server, earlier, disk_holds):
    before = files_in(server.data_dir)
    disk_holds(MB)
    refused = earlier.put(large_csv(1.1))
    earlier.http.close()
    assert refused.status_code == 507 and "The server's disk is full" in refused.text
    digits = csv_of(x=np.random.default_rng(0).integers(0, 9, 200_000))  # 2 bytes a cell as text, 8 in the table
    assert "The server's disk is full" in earlier.another().upload(digits).alert
    assert files_in(server.data_dir) == before


def test_on_a_full_disk_work_opens_and_goes_on_and_is_saved_once_there_is_room(server, earlier, disk_holds):
    tab = working(earlier.another())
    disk_holds(0)
    assert tab.reloaded().summary == tab.summary
    assert "The server's disk is full" in tab.do("create_link").alert
    assert "Your last change is not saved. The server's disk is full" in tab.threshold(3).alert
    assert "44.2" in tab.summary or "44.3" in tab.summary
    assert tab.reloaded().analysis != tab.analysis
    disk_holds(psutil.RLIM_INFINITY)
    assert tab.threshold(4).reloaded().analysis == tab.analysis


def test_on_a_full_disk_earlier_work_can_be_downloaded(server, earlier, disk_holds):
    disk_holds(0)
    assert earlier.reloaded().result()["pay"].max() == 30


def test_a_download_after_a_failed_save_is_of_what_the_page_shows(server, earlier, disk_holds):
    tab = working(earlier.another())
    disk_holds(0)
    tab.threshold(3)
    disk_holds(psutil.RLIM_INFINITY)
    assert tab.result()["pay"].max() == 15.75 + 3 * 9.5


def test_only_the_servers_own_user_can_read_the_store(server, earlier):
    assert server.data_dir.stat().st_mode & 0o077 == 0
    assert {path.stat().st_mode & 0o077 for path in files_in(server.data_dir / "uploads")} == {0}
