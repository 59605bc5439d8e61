import errno
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from outlierlab.services.base import cluster
from outlierlab.services.base.cache import Cache, CacheScope
from outlierlab.services.base.errors import InputError
from outlierlab.services.base.parallel import no_progress
from outlierlab.services.detection import scoring
from outlierlab.services.hosting.jobs import Jobs, Pending, Status, progress, running, state
from outlierlab.services.hosting.settings import Settings
from outlierlab.services.hosting.storage.uploads import Uploads
from outlierlab.services.recipes.recipe import Step
from tests.hosting.cases import until


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(progress, "QUICK", 0.1)
    monkeypatch.setattr(running, "_FIRST_WAIT", 0.02)
    monkeypatch.setattr(running, "_LATER_WAIT", 0.02)
    monkeypatch.setattr(state, "_AFTER_CANCEL", 0.3)


class Worker:
    """One server process, with a cache of its own."""

    def __init__(self, folder, cache_bytes=2**30, **settings):
        settings = Settings(data_dir=folder, **settings)
        uploads, self.cache = Uploads(settings), Cache(cache_bytes)
        self.jobs, stored = Jobs(uploads, settings), [path.name for path in uploads.root.iterdir()]
        self.upload = stored[0] if stored else uploads.receive(BytesIO(b"x"), 1, "x", "owner")

    def ask(self, key, work):
        """The result's note, or the Pending."""
        try:
            return self.jobs.run(CacheScope(self.cache, self.upload, key), "Fitting", work, Status).note
        except Pending as pending:
            return pending

    def answer(self, key, work):
        return until(lambda: isinstance(found := self.ask(key, work), str) and found)

    def told(self, key, work, words):
        return until(lambda: words in self.ask(key, work).status.note)


class Slow:
    """Work that goes on until it is let go."""

    def __init__(self, note="slow"):
        self.note, self.let_go, self.starts, self.ends = note, threading.Event(), 0, 0

    def __call__(self, progress):
        self.starts += 1
        self.began = time.monotonic()
        try:
            while not self.let_go.wait(0.005):
                progress(0.4)
                self.worked = time.monotonic() - self.began
            return Status(note=self.note)
        finally:
            self.ends += 1


def quick(progress):
    progress(0.5)
    return Status(note="quick")


def holding_a_place(worker, key):
    work = Slow(key)
    until(lambda: worker.ask(key, work) and getattr(work, "worked", 0) > 0.4)
    return work


def test_two_workers_share_one_run_its_progress_and_its_result(tmp_path):
    first, second, work = Worker(tmp_path), Worker(tmp_path), Slow()
    first.ask("a", work)
    until(lambda: second.ask("a", work).status.done == 0.4)
    work.let_go.set()
    assert second.answer("a", work) == first.answer("a", work) == Worker(tmp_path).ask("a", work) == "slow"
    assert work.starts == 1


def test_slow_work_past_the_limit_waits_its_turn_and_quick_work_does_not(tmp_path):
    first, second, waiting = Worker(tmp_path, max_fits=1), Worker(tmp_path, max_fits=1), Slow()
    placed = holding_a_place(first, "a")
    second.told("b", waiting, "the limit on slow fits is 1 at a time")
    waiting.let_go.set()
    assert second.answer("c", quick) == "quick"
    assert waiting.ends == 0
    placed.let_go.set()
    assert second.answer("b", waiting) == "slow"


def test_small_work_is_not_held_up_for_a_long_import(tmp_path):
    worker = Worker(tmp_path, max_fits=1)
    placed = holding_a_place(worker, "a")

    def imports_first(progress):
        time.sleep(0.2)
        return quick(progress)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(progress, "_LONGEST_STEP", 0.02)
        assert worker.answer("b", imports_first) == "quick" and placed.ends == 0
    placed.let_go.set()


def test_a_full_queue_refuses_slow_work_only(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "WAITING_PER_SLOT", 1)
    worker, waiting = Worker(tmp_path, max_fits=1), Slow()
    placed = holding_a_place(worker, "a")
    worker.told("b", waiting, "Waiting its turn")
    with pytest.raises(InputError, match="the limit is 1 at a time"):
        worker.answer("c", Slow())
    assert worker.answer("d", quick) == "quick"
    waiting.let_go.set()
    placed.let_go.set()


def test_cancelling_on_any_worker_ends_the_work_and_frees_its_place(tmp_path):
    first, second = Worker(tmp_path, max_fits=1), Worker(tmp_path, max_fits=1)
    work = holding_a_place(first, "a")
    second.jobs.cancel(second.upload, "Status-a")
    until(lambda: work.ends, seconds=state.UNWANTED_AFTER - 1)
    holding_a_place(second, "b").let_go.set()
    assert "stopped" not in first.ask("a", work).status.note
    work.let_go.set()
    assert first.answer("a", work) == "a"


def test_cancelling_leaves_work_that_another_page_still_asks_for(tmp_path):
    worker = Worker(tmp_path)
    work = holding_a_place(worker, "a")
    worker.jobs.cancel(worker.upload, "Status-a")
    until(lambda: worker.ask("a", work) and work.worked > 1.1)
    work.let_go.set()
    assert work.starts == 1


def test_work_that_nobody_asks_for_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "UNWANTED_AFTER", 0.2)
    Worker(tmp_path).ask("a", work := Slow())
    assert until(lambda: work.ends) and not list(tmp_path.rglob("*.result"))


def test_a_process_that_ends_stops_its_work_and_leaves_no_sign_of_a_crash(tmp_path):
    script = f"""
from tests.services.hosting.test_jobs import Slow, Worker, state
state.UNWANTED_AFTER = 1000
Worker({str(tmp_path)!r}).ask("a", Slow())
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=True, timeout=60)
    assert list(tmp_path.rglob("*.wanted")) and not list(tmp_path.rglob("*.status"))


def test_a_late_result_is_never_given_for_newer_settings(tmp_path):
    worker, old, new = Worker(tmp_path), Slow("old"), Slow("new")
    worker.ask("a", old)
    worker.ask("b", new)
    old.let_go.set()
    assert worker.answer("a", old) == "old" and isinstance(worker.ask("b", new), Pending)
    new.let_go.set()
    assert worker.answer("b", new) == "new"


def refusing(progress):
    raise InputError("Too few rows.")


def full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("disk_full", [False, True])
def test_a_failure_is_told_once_and_then_the_work_is_tried_again(tmp_path, monkeypatch, disk_full):
    worker = Worker(tmp_path)
    if disk_full:
        monkeypatch.setattr(state, "write_private", full)
    with pytest.raises(InputError, match="Too few rows"):
        worker.answer("a", refusing)
    assert worker.answer("a", quick) == "quick"


def test_a_failure_that_nobody_stayed_for_is_not_told_later(tmp_path):
    worker = Worker(tmp_path)
    job = state.Job(tmp_path / "uploads" / worker.upload / "results" / "Status-a")
    job.path.parent.mkdir()
    job.report(Status(failure="No scheduler answers."))
    assert worker.answer("a", quick) == "quick"


def test_a_result_too_large_for_the_cache_comes_from_disk_and_with_no_room_there_either_it_says_so(tmp_path):
    assert Worker(tmp_path, cache_bytes=1).answer("a", quick) == "quick"
    with pytest.raises(InputError, match="disk limit"):
        Worker(tmp_path, cache_bytes=1, max_disk_mb=1e-6).answer("b", quick)
    assert Worker(tmp_path, max_disk_mb=1e-6).answer("c", quick) == "quick"
    assert [path.stem for path in tmp_path.rglob("*.result")] == ["Status-a"]


def test_only_the_latest_results_stay_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "_RESULTS_KEPT", 2)
    worker = Worker(tmp_path)
    for key in "abcd":
        worker.answer(key, quick)
        until(lambda key=key: list(tmp_path.rglob(f"*-{key}.result")))
    assert sorted(path.stem for path in tmp_path.rglob("*.result")) == ["Status-c", "Status-d"]


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local:
        yield local.scheduler_address


def remote(hold, progress):
    """Lasts while the file `hold` does, and leaves a mark when it ends on a Dask worker."""
    from distributed import get_worker

    where = "here"
    with suppress(ValueError):
        where = get_worker() and "cluster"
    try:
        while Path(hold).exists():
            progress(0.7 if where == "cluster" else 0.1)
            time.sleep(0.005)
        return Status(note=where)
    finally:
        Path(hold).with_name(f"ended-{where}").touch()


def test_slow_work_goes_to_the_cluster_with_progress_and_quick_work_stays(tmp_path, scheduler):
    worker, hold = Worker(tmp_path / "store", scheduler=scheduler), tmp_path / "hold"
    assert worker.answer("a", partial(remote, hold)) == "here"
    hold.touch()
    until(lambda: worker.ask("b", partial(remote, hold)).status.done == 0.7)
    hold.unlink()
    assert worker.answer("b", partial(remote, hold)) == "cluster"


def test_cancelling_stops_the_work_on_the_cluster(tmp_path, scheduler):
    worker, hold = Worker(tmp_path / "store", scheduler=scheduler), tmp_path / "hold"
    hold.touch()
    until(lambda: worker.ask("a", partial(remote, hold)).status.done == 0.7)
    worker.jobs.cancel(worker.upload, "Status-a")
    assert until((tmp_path / "ended-cluster").exists)


def test_a_fit_on_the_cluster_equals_the_fit_here_and_its_refusals_keep_their_words(scheduler):
    columns = dict(zip("xy", np.random.default_rng(0).normal(size=(2, 300)), strict=True))
    step = Step(columns=("x", "y"), method="mcd")
    work = partial(scoring._fit, step.detector.model, step, step.params, columns, None)
    there = cluster.run_on_cluster(scheduler, work, no_progress)
    assert there.model_dump_json() == work(progress=no_progress).model_dump_json()
    with pytest.raises(InputError, match="Too few rows"):
        cluster.run_on_cluster(scheduler, refusing, no_progress)


def test_a_missing_scheduler_or_extra_is_named(monkeypatch):
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.socket() as silent:  # bound, so that the port is ours, but not listening
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            cluster.run_on_cluster(address, quick, no_progress)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match=r"\[dask\]"):
            cluster.run_on_cluster(address, quick, no_progress)
