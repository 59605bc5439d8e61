"""Who can reach, change and remove what."""

import json
import time

import pytest

from outlierlab.services.detection import scoring
from tests.hosting.cases import NOT_AVAILABLE, OTHER, PAY, SECRET, SECRET_NAME, files_in, until, working
from tests.hosting.rigged import held_while
from tests.hosting.visiting import Tab, csv_of


def contents(store, upload):
    return {path: path.read_bytes() for path in files_in(store / "uploads" / upload)}


def shows_the_secret(text):
    return any(secret in text.replace(",", "") for secret in (SECRET, SECRET_NAME, "pay.csv"))


def viewer_of(app, link):
    return Tab.of(app).do("start", link=link)


def test_the_owner_is_shown_what_the_other_tests_look_for(app):
    owner = working(app)
    assert shows_the_secret(owner.reloaded().received) and shows_the_secret(owner.rows().text)
    assert owner.result()["pay"].max() == 30


@pytest.mark.parametrize("place", ["own", "analysis", "settled", "drawn", "subject"])
def test_no_action_gives_or_changes_anything_for_a_stranger_who_knows_every_id(app, store, place):
    owner = working(app).upload(PAY, "pay.csv", "test_file")
    owner.share()
    before, stranger = contents(store, owner.upload_id), working(app, OTHER, "other.csv")
    theirs, own = owner.analysis, stranger.session
    stores = {
        "own": {},
        "analysis": {"session": owner.session, "analysis": theirs | {"link": stranger.share()}},
        "settled": {"session": own | {"settled": theirs}},
        "drawn": {"drawn": owner.values["drawn.data"], "analysis": theirs},
        "subject": {"session": own | {"dialog": "delete", "subject": owner.upload_id}},
    }[place]
    ids = [theirs["upload"], theirs["test_file"], owner.session["draft"]]
    uses = [(control, 1, key) for control in stranger.controls() for key in (*ids, "result.csv", "export")]
    uses += [
        ("uploaded.data", given, purpose) for given in ids for purpose in ("open", "next_file", "recipe", "test_file")
    ]
    uses += [("address.data", {"origin": "", "draft": ids[2]}, None), ("rename.value", "mine", ids[2])]
    for use in uses:
        assert not shows_the_secret(stranger.another().holding(stranger, **stores).use(*use).draw().received), use
    assert contents(store, owner.upload_id) == before


def test_no_route_serves_a_stranger(app, store):
    owner, stranger = working(app), Tab.of(app)
    address = owner.address_of()
    assert stranger.get(address).status_code == 404
    assert json.loads(stranger.rows(owner.analysis).text)["response"]["grid"]["getRowsResponse"]["rowData"] == []
    assert stranger.put(OTHER, headers={"X-Beside": owner.upload_id}).status_code == 404
    assert not (store / "uploads" / owner.upload_id / "extras").exists()


def test_a_copied_address_gives_no_rights_and_the_list_holds_only_ones_own(app):
    owner, stranger = working(app), working(app, OTHER, "other.csv")
    stranger.do("start", draft=owner.session["draft"])
    assert NOT_AVAILABLE in stranger.alert
    assert "other.csv" in stranger.do("home").text("start") and "pay.csv" not in stranger.text("start")
    assert "pay.csv" in owner.do("home").text("start")


def test_a_link_is_frozen_and_opens_on_another_worker(app, host):
    owner = working(app).threshold(3).do("view", name="log", value=True)
    link, shared, summary = owner.share(), owner.analysis, owner.summary
    owner.threshold(1)
    viewer = viewer_of(host(), link)
    assert (viewer.analysis, viewer.summary) == (shared | {"link": link}, summary)
    assert viewer.result()["pay"].max() == 15.75 + 3 * 9.5


def test_a_viewer_cannot_change_revoke_or_delete_the_original(app, store):
    owner = working(app)
    link, upload = owner.share(), owner.upload_id
    before, viewer = contents(store, upload), viewer_of(app, link)
    viewer.session["draft"] = owner.session["draft"]
    assert viewer.threshold(2).result()["pay"].max() == 15.75 + 2 * 9.5
    for action, arguments in [("revoke", {"link": link}), ("delete", {"upload": upload})]:
        assert NOT_AVAILABLE in viewer.do(action, **arguments).alert
    viewer.do("open_upload", upload=upload).do("next_file", upload=upload)
    viewer.do("home").do("forget", draft=owner.session["draft"])
    assert contents(store, upload) == before
    assert viewer_of(app, link).summary == owner.reloaded().summary == owner.summary


def test_revoking_ends_the_link_the_copies_made_from_it_and_the_links_made_from_those(app):
    owner = working(app)
    link, kept = owner.share(), owner.threshold(2).share()
    viewer = viewer_of(app, link).threshold(4)
    passed_on, address = viewer.share(), viewer.address_of()
    assert viewer_of(app, passed_on).summary == viewer.summary
    owner.do("revoke", link=link)
    assert not shows_the_secret(viewer.rows().text)
    assert viewer.get(address).status_code == 404
    assert viewer.put(OTHER, headers={"X-Beside": owner.upload_id, "X-Link": link}).status_code == 404
    for tab in (viewer.reloaded(), viewer.threshold(5), viewer_of(app, link), viewer_of(app, passed_on)):
        assert NOT_AVAILABLE in tab.alert and tab.analysis is None and not shows_the_secret(tab.received)
    assert viewer_of(app, kept).summary == owner.summary


def test_revoked_and_mistyped_links_get_the_same_plain_page(app):
    owner = working(app)
    link = owner.share()
    assert Tab.of(app).get(f"s/{link}").status_code == 200
    owner.do("revoke", link=link)
    pages = [Tab.of(app).get(f"s/{given}") for given in (link, link[::-1], link[:-1], "*" * 24)]
    assert {(page.status_code, page.text) for page in pages} == {(404, pages[0].text)}
    assert NOT_AVAILABLE in pages[0].text


def test_a_test_file_is_lost_with_the_link_that_showed_it(app):
    owner = working(app, OTHER, "other.csv")
    plain, with_test_file = owner.share(), owner.upload(PAY, "pay.csv", "test_file").share()
    seen = viewer_of(app, with_test_file)
    assert len(seen.result()) == 40
    owner.do("revoke", link=with_test_file)
    seen.analysis["link"] = plain
    extra = seen.analysis["test_file"]
    assert NOT_AVAILABLE in seen.do("refresh").alert
    assert NOT_AVAILABLE in viewer_of(app, plain).do("test_file", upload=extra).alert


def test_the_owner_is_not_handed_a_viewers_own_file_but_can_open_a_link_to_it(app):
    owner = working(app, OTHER, "other.csv")
    link = viewer_of(app, owner.share()).upload(PAY, "pay.csv", "test_file").share()
    assert link not in owner.do("dialog", name="share").received
    assert len(owner.another().do("start", link=link).result()) == 40


def test_two_tabs_never_overwrite_each_other(app):
    first = working(app)
    second = first.reloaded().threshold(3)
    first.threshold(2)
    assert [tab.reloaded().result()["pay"].max() for tab in (first, second)] == [15.75 + 2 * 9.5, 15.75 + 3 * 9.5]


def test_deleting_leaves_nothing_on_disk_and_ends_every_link(app, store):
    owner = working(app).upload(PAY, "more.csv", "test_file").do("method", value="mcd").settle()
    viewer = viewer_of(app, owner.share()).do("setting", name="note", value="mine")
    owner.do("delete", upload=owner.upload_id)
    assert files_in(store) == [] and list((store / "uploads").iterdir()) == []
    assert NOT_AVAILABLE in viewer.do("refresh").alert


def test_deleting_during_a_fit_stops_it_and_leaves_nothing(app, store, tmp_path, monkeypatch):
    hold, ended = tmp_path / "hold-fits", []
    hold.touch()

    def fit(*arguments, progress):
        try:
            return held_while(hold)(*arguments, progress=progress)
        finally:
            ended.append(True)

    monkeypatch.setattr(scoring, "_fit", fit)
    owner = working(app).do("method", value="mcd")
    assert owner.pending
    owner.another().do("delete", upload=owner.upload_id)
    until(lambda: ended)
    assert NOT_AVAILABLE in owner.do("poll").alert
    assert files_in(store) == [] and list((store / "uploads").iterdir()) == []


def test_retention_is_shown_and_ends_access_at_once(host, monkeypatch):
    app = host(retention_days=7)
    owner = working(app)
    link, now = owner.share(), time.time()
    assert "deletes files after 7 days" in owner.another().do("start").text("start")
    monkeypatch.setattr(time, "time", lambda: now + 6.99 * 86_400)
    assert viewer_of(app, link).summary == owner.summary
    monkeypatch.setattr(time, "time", lambda: now + 7.01 * 86_400)
    assert NOT_AVAILABLE in viewer_of(app, link).alert and NOT_AVAILABLE in owner.reloaded().alert


def test_the_file_on_the_command_line_is_stored_once_per_browser_and_version(host, store, tmp_path):
    path = tmp_path / "pay.csv"
    path.write_bytes(PAY)
    tab = Tab.of(app := host(path)).do("start")
    assert tab.another().do("start").upload_id == tab.upload_id
    assert len(list((store / "uploads").iterdir())) == 1
    assert tab.another().do("home").text("start").count("Delete") == 1
    assert Tab.of(app).do("start").upload_id != tab.upload_id
    path.write_bytes(PAY.replace(b"1.5,a", b"2.5,a"))
    assert tab.another().do("start").result()["pay"][0] == 2.5
    path.unlink()
    assert "Cannot read pay.csv" in tab.another().do("start").alert


def test_a_file_that_cannot_be_read_is_not_kept(app, store):
    tab = Tab.of(app).upload(b"\0\1\2" * 100, "photo.csv")
    assert "photo.csv" in tab.alert and files_in(store) == []
    assert tab.upload(csv_of(x=[1.5, 2.5, 4.5])).alert == ""
