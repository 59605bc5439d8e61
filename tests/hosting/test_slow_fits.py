"""What a page sees of a slow fit, and what other pages do not."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from outlierlab.services.detection import scoring
from outlierlab.services.hosting.jobs import Jobs
from tests.hosting.cases import OTHER, until, working
from tests.hosting.rigged import held_while


@pytest.fixture
def hold_fits(tmp_path, monkeypatch):
    (switch := tmp_path / "hold-fits").touch()
    monkeypatch.setattr(scoring, "_fit", held_while(switch))
    yield switch
    switch.unlink(missing_ok=True)


def test_cancel_goes_back_to_the_last_result_which_a_late_fit_does_not_replace(app, store, hold_fits):
    tab = working(app)
    before = tab.analysis, tab.summary
    assert tab.do("method", value="mcd").pending
    assert tab.address_of() is None
    assert "still being fitted" in tab.alert
    tab.do("cancel", job=next(store.rglob("*.wanted")).stem)
    hold_fits.unlink()
    until(lambda: not list(store.rglob("*.status")))
    for shown in (tab.do("refresh"), tab.reloaded()):
        assert (shown.analysis, shown.summary) == before and not shown.pending


def test_a_request_that_waits_for_a_fit_holds_up_nobody_else(app, monkeypatch):
    fitting, other, waiting, go_on = working(app), working(app, OTHER), threading.Event(), threading.Event()
    run = Jobs.run

    def run_later(*arguments):
        waiting.set()
        go_on.wait()
        return run(*arguments)

    monkeypatch.setattr(Jobs, "run", run_later)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(fitting.do, "method", value="mcd")
        try:
            assert waiting.wait(30)
            assert pool.submit(lambda: other.threshold(3).result()).result(30)["pay"].max() == 15.5 + 3 * 9.5
        finally:
            go_on.set()


@pytest.mark.parametrize("arrival", ["reload", "next file"])
def test_cancel_works_where_there_is_no_result_to_go_back_to(app, store, hold_fits, monkeypatch, arrival):
    tab = working(app).do("method", value="mcd")
    if arrival == "reload":
        tab = tab.reloaded()
    else:
        hold_fits.unlink()
        tab.settle()
        monkeypatch.setattr(scoring, "_score", held_while(hold_fits, scoring._score))
        hold_fits.touch()
        tab.upload(OTHER, "other.csv", "next_file")
    assert tab.do("poll").pending
    job = next(store.glob(f"uploads/{tab.upload_id}/**/*.wanted")).stem
    assert not tab.do("cancel", job=job).pending and "switched off" in tab.summary
