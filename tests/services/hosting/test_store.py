import errno
import gc
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from outlierlab.services.base.errors import InputError
from outlierlab.services.hosting.settings import MB, Settings
from outlierlab.services.hosting.storage import records
from outlierlab.services.hosting.storage.attempts import Attempts
from outlierlab.services.hosting.storage.records import Damaged, Link, NotAvailable, read_record
from outlierlab.services.hosting.storage.space import NoRoom, bytes_in
from outlierlab.services.reading.options import ReadOptions
from outlierlab.services.recipes.analysis import new_token
from outlierlab.services.workspace import opening
from outlierlab.services.workspace.workspace import Workspace
from tests.hosting.cases import PAY, files_in


@pytest.fixture
def workspace_with(tmp_path):
    return lambda **settings: Workspace(Settings(data_dir=tmp_path, **settings)).for_visitor("owner")


def saved(workspace):
    analysis = opening.fresh(workspace, workspace.store(PAY, "pay.csv"))
    workspace.drafts.save(new_token(), analysis, None)
    return analysis


def days_later(monkeypatch, days):
    later = time.time() + days * 86_400
    monkeypatch.setattr(time, "time", lambda: later)


def test_a_change_to_any_byte_of_a_record_is_noticed(workspace_with, tmp_path):
    workspace = workspace_with()
    link = workspace.links.share(saved(workspace))
    path = next(tmp_path.rglob(f"{link}.json"))
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(Damaged):
            read_record(path, Link, "link")


def test_a_record_of_a_newer_format_is_not_called_damaged(tmp_path):
    (tmp_path / "link.json").write_bytes(records._seal(b'{"format":2}'))
    with pytest.raises(InputError, match="stored by a newer OutlierLab"):
        read_record(tmp_path / "link.json", Link, "link")


@pytest.mark.parametrize("given", ["", "..", "../uploads", "*" * 24, "A" * 24, "a" * 24 + "\n", "a" * 23 + "\0"])
def test_only_a_token_becomes_part_of_a_path(workspace_with, given):
    workspace = workspace_with()
    workspace.links.share(analysis := saved(workspace))
    for use in (workspace.links.open, workspace.drafts.load, workspace.drafts.remove, workspace.delete):
        with pytest.raises(NotAvailable):
            use(given)
    assert workspace.open(analysis).table.size == 20


def test_uploads_at_the_same_moment_cannot_pass_the_disk_limit_together(workspace_with, tmp_path):
    def store(workspace):
        with suppress(NoRoom):
            return workspace.store(bytes(MB), "zeros")

    with ThreadPoolExecutor(8) as pool:
        stored = list(filter(None, pool.map(store, [workspace_with(max_disk_mb=3.5) for _ in range(8)])))
    assert 1 <= len(stored) <= 3 and bytes_in(tmp_path) <= 3.5 * MB


@pytest.mark.parametrize("kind", ["drafts", "links"])
def test_analyses_and_links_count_towards_the_disk_limit(workspace_with, tmp_path, kind):
    workspace = workspace_with(max_disk_mb=0.02)
    analysis, own = saved(workspace), new_token()
    workspace.drafts.save(own, analysis.viewing(page=1), None)
    with pytest.raises(NoRoom, match=r"0\.02 MB disk limit"):
        for page in range(100):
            changed = analysis.viewing(page=page)
            workspace.links.share(changed) if kind == "links" else workspace.drafts.save(new_token(), changed, None)
    assert 0.018 * MB < bytes_in(tmp_path) <= 0.02 * MB
    workspace.drafts.save(own, analysis.viewing(page=2), None)
    assert workspace.drafts.load(own).analysis.view.page == 2


def test_an_upload_that_the_disk_cannot_hold_is_refused_before_it_is_read(workspace_with, tmp_path, monkeypatch):
    uploads, usage = workspace_with().uploads, shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=100 * MB))
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        uploads.receive(None, 99 * MB, "large.csv", "owner")


def test_few_ways_of_reading_stay_on_disk_and_a_dropped_one_is_read_again(workspace_with, tmp_path):
    workspace = workspace_with()
    analysis = saved(workspace)
    unread = workspace_with().open(analysis).table
    for row in range(1, 8):
        workspace.table(analysis, ReadOptions(header_row=row), None)
    assert len(list(tmp_path.rglob("table.json"))) == 4
    assert unread["pay"].values[:2].tolist() == [1.5, 2.5]


def test_by_default_nothing_that_was_opened_expires(workspace_with, tmp_path, monkeypatch):
    workspace = workspace_with()
    saved(workspace)
    before = files_in(tmp_path)
    workspace.store(PAY, "never opened.csv")
    days_later(monkeypatch, 10_000)
    workspace.sweep()
    assert files_in(tmp_path) == before and len(workspace.earlier()) == 1


def test_retention_removes_an_upload_even_when_its_record_is_damaged(workspace_with, tmp_path, monkeypatch):
    workspace = workspace_with(retention_days=2)
    saved(workspace)
    (workspace.uploads.folder(saved(workspace).upload) / "file.json").write_bytes(b"{")
    for days, left in ((1.9, 2), (0.2, 0)):
        days_later(monkeypatch, days)
        workspace.sweep()
        assert len(list((tmp_path / "uploads").iterdir())) == left


def test_what_killed_processes_left_is_swept_but_not_what_is_in_use(workspace_with, tmp_path, monkeypatch):
    workspace = workspace_with()
    folder, before = f"uploads/{saved(workspace).upload}", files_in(tmp_path)
    at_once = [
        f"leaving/{new_token()}/original",
        f"incoming/{new_token()}-5/original",
        f"uploads/{new_token()}/results/a.status",
    ]
    when_old = [
        "outlierlab-scratch/a/unpacked",
        "outlierlab-scratch/b",
        f"{folder}/drafts/owner/.0123456789abcdef.part",
    ]
    when_old += [f"{folder}/results/a.{suffix}" for suffix in ("lock", "status", "wanted")]
    for name in at_once + when_old:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("cells")
    with workspace.uploads.space.claim(5) as arriving:
        workspace_with().sweep()
        assert files_in(tmp_path) == sorted([*before, *(tmp_path / name for name in when_old)])
        days_later(monkeypatch, 0.1)
        workspace_with().sweep()
        assert files_in(tmp_path) == before and arriving.exists()


def test_files_that_were_in_the_data_folder_before_are_left_alone(workspace_with, tmp_path, monkeypatch):
    theirs = [tmp_path / name / "2026-01" / ".a.part" for name in ("incoming", "leaving", "scratch", "uploads")]
    for path in theirs:
        path.parent.mkdir(parents=True)
        path.write_text("not OutlierLab's")
    saved(workspace := workspace_with(retention_days=1))
    days_later(monkeypatch, 2)
    workspace.sweep()
    assert files_in(tmp_path) == theirs


def test_a_late_write_cannot_bring_deleted_data_back(workspace_with, tmp_path):
    workspace, other = workspace_with(), workspace_with()
    analysis = saved(workspace)
    unread = other.open(analysis).table
    workspace.delete(analysis.upload)
    for write in (
        lambda: other.drafts.save(new_token(), analysis, None),
        lambda: other.links.share(analysis),
        lambda: other.store(PAY, "test.csv", analysis.upload),
        lambda: unread["who"].cells(),
    ):
        with pytest.raises(NotAvailable):
            write()
    assert files_in(tmp_path) == list((tmp_path / "uploads").iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory maps")
def test_another_worker_lets_go_of_deleted_data(workspace_with, tmp_path):
    def mapped():
        gc.collect()
        return [part.path for part in psutil.Process().memory_maps() if part.path.startswith(str(tmp_path))]

    workspace, other = workspace_with(), workspace_with()
    analysis = saved(workspace)
    assert other.open(analysis).outcome.parts[0].stages[0].flagged_count == 1
    workspace.delete(analysis.upload)
    assert mapped()
    other.forget_deleted()
    assert not mapped() and other.cache.used_bytes == 0


def test_sign_in_attempts_count_per_ipv6_network(tmp_path):
    settings = Settings(data_dir=tmp_path, max_sign_ins=1)
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8:1::1", "192.0.2.1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"]
    assert [Attempts(settings, address).take() for address in addresses] == [True, False, True, True, False, True]
