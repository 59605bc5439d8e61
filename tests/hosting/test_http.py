"""Sign-in, proxies, headers, and what failures give away."""

import gzip
import json
import mimetypes
import re
import time
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlierlab.callbacks.web import downloads
from outlierlab.services.workspace.editing import steps
from tests.hosting.cases import PAY, SECRET, files_in, working
from tests.hosting.visiting import CALLBACK, Tab

PASSWORD = "pässword 1"


def every_route(app):
    for rule in app.server.url_map.iter_rules():
        for method in rule.methods:
            yield method.lower(), re.sub(r"<.*?>", "x", rule.rule)[1:]


def arrival(tab):
    return tab.request("address.data", {"address.data": {"origin": "/"}})


def sign_in(tab, password=PASSWORD, path="", **options):
    return tab.send("post", path, data={"password": password}, **options)


@pytest.mark.parametrize("setting", [{"password": PASSWORD}, {"user_header": "X-User"}])
def test_sign_in_covers_every_route_but_the_health_check(host, store, setting):
    app = host(**setting)
    tab, routes = Tab.of(app), [*every_route(app), ("get", "assets/screen.js"), ("get", "healthz/../_dash-layout")]
    assert len(routes) > 30
    assert {tab.send(method, path, data=PAY).status_code for method, path in routes} == {401}
    assert tab.get("healthz").text == "OK"
    assert list((store / "uploads").iterdir()) == []


def test_a_password_leads_back_to_the_link_holds_on_other_workers_and_ends_when_changed(host):
    owner = Tab.of(host(password=PASSWORD))
    assert sign_in(owner, "wrong").status_code == 401
    assert sign_in(owner).status_code == sign_in(owner).status_code == 303  # a second tab's form still works
    link = working(owner).share()
    viewer = Tab.of(host(password=PASSWORD))
    assert sign_in(viewer, path=f"s/{link}").location == f"/s/{link}"
    assert "pay.csv" not in viewer.do("start").text("start")
    for password, status in ((PASSWORD, 200), ("changed", 401)):
        other = Tab.of(host(password=password))
        other.http.set_cookie("outlierlab_session", viewer.http.get_cookie("outlierlab_session").value)
        assert other.get("").status_code == status


@pytest.mark.parametrize("path", ["/elsewhere.invalid", "%5Celsewhere.invalid", "%09/elsewhere.invalid", "a%0Ab"])
def test_signing_in_never_leads_to_another_site(host, path):
    client = host(password=PASSWORD).server.test_client()
    response = client.post(data={"password": PASSWORD}, environ_overrides={"PATH_INFO": "/" + unquote(path)})
    assert re.fullmatch(r"/[\w%][\w%./]*", response.location)


def test_wrong_passwords_are_limited_per_address_across_workers_for_a_while(host, monkeypatch):
    first, second = (Tab.of(host(password=PASSWORD, max_sign_ins=3)) for _ in range(2))
    assert [sign_in(tab, "wrong").status_code for tab in (first, second, first)] == [401] * 3
    refused = sign_in(second, headers={"X-Forwarded-For": "127.0.0.9"})
    assert refused.status_code == 429 and "limit is 3 wrong passwords" in refused.text
    assert sign_in(first, environ_overrides={"REMOTE_ADDR": "127.0.0.2"}).status_code == 303
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert sign_in(second).status_code == 303


def test_with_a_user_header_work_belongs_to_the_person_and_not_to_the_browser(host):
    app = host(user_header="X-User")
    first = working(Tab.of(app, **{"X-User": "one"}))
    assert "pay.csv" in Tab.of(app, **{"X-User": "one"}).do("start").text("start")
    assert "pay.csv" not in Tab(first.http, headers={"X-User": "two"}).do("start").text("start")


@pytest.mark.parametrize("url", ["/lab/", "/"], ids=["passed on", "stripped"])
def test_under_a_path_prefix_every_address_on_the_page_has_it_and_answers(host, url):
    app = host(path_prefix="lab", user_header="X-User")
    tab = Tab.of(app, url, **{"X-User": "one"})
    page = tab.get(f"s/{working(tab).share()}").text
    addresses = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(addresses) > 10 and all(address.startswith("/lab/") for address in addresses)
    assert {tab.get(address.removeprefix("/lab/"), buffered=True).status_code for address in addresses} == {200}
    assert tab.result()["pay"].max() == 30 and tab.get("healthz").status_code == 200


def test_visiting_the_prefix_without_its_last_slash_keeps_ones_work(host):
    tab = working(Tab.of(host(path_prefix="/lab/"), "/lab/"))
    assert tab.http.get("/lab").status_code == 200
    assert tab.reloaded().summary == tab.summary


@pytest.mark.parametrize("proxies", [0, 1])
def test_cookies_are_safe_and_forwarded_headers_count_only_behind_a_proxy(host, proxies):
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "lab.invalid"}
    tab = Tab(host(password=PASSWORD, proxies=proxies).server.test_client(), headers=forwarded)
    cookies = sign_in(tab).headers.getlist("Set-Cookie")
    assert len(cookies) == 2
    assert all("HttpOnly" in c and "SameSite=Lax" in c and ("Secure" in c) == bool(proxies) for c in cookies)
    assert sign_in(tab, headers={"Origin": "https://lab.invalid"}).status_code == (303 if proxies else 403)


@pytest.mark.parametrize(
    ("setting", "name", "status"),
    [
        *(({}, name, 200) for name in ("localhost:8050", "127.0.0.1:8050", "[::1]:8050", "LOCALHOST")),
        *(({}, name, 400) for name in ("rebound.invalid", "localhost.rebound.invalid", "[broken", "")),
        ({"allowed_hosts": "a.invalid, Lab.invalid"}, "lab.invalid:443", 200),
        ({"allowed_hosts": "lab.invalid", "proxies": 1}, "rebound.invalid", 400),
    ],
)
def test_only_the_servers_own_names_are_answered(host, setting, name, status):
    assert host(**setting).server.test_client().get(environ_overrides={"HTTP_HOST": name}).status_code == status


def test_writes_from_another_origin_are_refused(app, store):
    tab = Tab.of(app)
    foreign = [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")]
    foreign += [{"Origin": origin} for origin in ("http://localhost:9", "http://elsewhere.invalid", "null", "http://[")]
    for headers in foreign:
        assert tab.put(PAY, headers=headers).status_code == tab.post(arrival(tab), headers=headers).status_code == 403
    assert files_in(store) == []
    for headers in ({"Sec-Fetch-Site": "same-origin"}, {"Origin": "http://localhost"}):
        assert tab.put(PAY, headers=headers).status_code == 200


def test_every_response_has_the_protective_headers(app):
    tab = working(app)
    for response in (tab.get(""), tab.get("nowhere"), tab.post(arrival(tab)), tab.download("report", "html")):
        policy = dict(part.split(" ", 1) for part in response.headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == "'self'" and policy["frame-ancestors"] == "'none'"
        assert re.fullmatch(r"'self'( 'sha256-[\w+/=]+')*", policy["script-src"])
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert (response.headers["X-Content-Type-Options"], response.headers["Cache-Control"]) == (
            "nosniff",
            "no-store",
        )


@pytest.mark.parametrize(
    ("name", "saved_as"),
    [
        ("данные 2026.csv", "данные 2026-cleaned.csv"),
        ("売上.csv.gz", "売上-cleaned.csv"),
        ('..\\..\\a";b\r\nX: 1.csv', "a_;bX_ 1-cleaned.csv"),
        ("../.profile", "profile-cleaned.csv"),
        ("a\u202egnp.exe", "agnp-cleaned.csv"),
        ("", "table-cleaned.csv"),
    ],
    ids=range(6),
)
def test_download_names_keep_their_letters_and_nothing_harmful(app, name, saved_as):
    header = working(app, name=name).download().headers["Content-Disposition"]
    found = re.fullmatch(r"attachment; filename=\"[\w.-]+\.csv\"; filename\*=UTF-8''([\w.%~-]+)", header, re.ASCII)
    assert unquote(found[1]) == saved_as


def test_unknown_addresses_are_not_found(app, caplog):
    tab = Tab.of(app)
    for path in ("nowhere", "_mcp", "s/", "assets/../app.py", "_dash-component-suites/os/path.py", "download/x"):
        assert tab.get(path).status_code == 404, path
    assert caplog.text == ""


def test_a_fault_shows_a_reference_and_logs_neither_cells_nor_links(app, caplog, monkeypatch):
    tab = working(app)
    link = tab.share()

    def broken(*_, **__):
        raise KeyError(SECRET, link)

    def breaks_later(*_, **__):
        yield b"pay\n"
        broken()

    address = tab.address_of()
    monkeypatch.setattr(downloads.Download, "pieces", breaks_later)
    with pytest.raises(RuntimeError, match="cut short") as raised:
        tab.get(address, buffered=True)
    assert raised.value.__suppress_context__
    monkeypatch.setattr(downloads.Download, "pieces", lambda *_, **__: map(broken, [1]))
    monkeypatch.setattr(steps, "params", broken)
    for shown in (tab.get(address).text, tab.threshold(2).alert):
        assert f"Fault {re.search(r'reference (.{8})', shown)[1]}: KeyError" in caplog.text
        assert not re.search(f"Traceback|KeyError|{SECRET}", shown)
    assert SECRET not in caplog.text and link not in caplog.text


def test_malformed_requests_are_refused_and_are_no_fault(app, caplog):
    tab = Tab.of(app)
    good = arrival(tab)
    bodies = [b"", b"{", b"[]", b"null", b"\xff", b"[" * 100_000, {}, good | {"streamCancel": {}}]
    bodies += [good | {part: value} for part in good for value in (None, 1, "x", [1], [{}], {})]
    bodies += [good | {"outputs": good["outputs"][::-1]}]
    stores = [1, {"\ud800": 1}, {"upload": "../x", "recipe": {"steps": []}}]
    for store in ("analysis.data", "drawn.data"):
        bodies += [tab.request("home.n_clicks", {"home.n_clicks": 1, store: held}) for held in stores]
    for body in bodies:
        data = body if isinstance(body, bytes) else json.dumps(body)
        response = tab.send("post", CALLBACK, data=data, content_type="application/json")
        assert (response.status_code, response.mimetype) == (400, "text/plain"), data[:300]
    packed = {"data": gzip.compress(json.dumps(good).encode()), "content_type": "application/json"}
    assert tab.send("post", CALLBACK, {"Content-Encoding": "gzip"}, **packed).status_code == 415
    assert caplog.text == ""


def test_malformed_requests_for_rows_are_no_fault(app, caplog):
    tab = working(app)
    for wanted in ({"startRow": None}, {"endRow": "x"}, {"endRow": 10**9}, {"sortModel": [1]}, {"sortModel": 5}):
        assert tab.rows(**wanted).status_code in (200, 400), wanted
    assert tab.post(tab.request("grid.getRowsRequest", {})).status_code == 200
    assert caplog.text == ""


def test_any_control_with_any_value_gets_an_answer_and_no_fault(app, caplog):
    tab = working(app)
    words = ["", "pay", "who", "lower", "tab", "sheet", "iqr", "open", "a" * 24, "../x", "\0", "result.csv"]
    atoms = st.sampled_from([None, True, -1, 0, 2.5, 10**30, *words])
    names = st.sampled_from(["threshold", "shapes[1].x0", "xaxis.range[0]", "points", "range", "row", "customdata"])
    values = st.recursive(
        atoms, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner), max_leaves=4
    )

    @settings(max_examples=400)
    @given(st.sampled_from(tab.controls()), values, atoms)
    def answered(control, value, key):
        other = tab.another().holding(tab).use(control, value, key)
        assert "reference" not in other.alert + other.draw().alert + other.text("panel"), caplog.text

    answered()


def test_scripts_and_styles_keep_their_types_whatever_the_system_says(host, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    tab = Tab.of(host())
    served = {tab.get(path, buffered=True).mimetype for path in re.findall(r'="/([^"]+\.(?:js|css))', tab.get("").text)}
    assert served <= {"text/javascript", "application/javascript", "text/css"} and len(served) > 1
