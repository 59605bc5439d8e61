"""Each kind of stored file, damaged in each way, and then opened by a newly started worker."""

import pytest

from tests.hosting.cases import OTHER, PAY, working
from tests.hosting.visiting import Tab


def change_a_digit(path):
    content = bytearray(path.read_bytes())
    middle = len(content) // 2
    place = next((i for i in range(middle, len(content)) if content[i] in b"12345678"), middle)
    content[place] ^= 1
    path.write_bytes(content)


HARMS = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "one digit": change_a_digit,
}


@pytest.fixture(params=HARMS)
def restart(request, host, store):
    def with_damage(tab, *patterns):
        for pattern in patterns:
            paths = list((store / "uploads" / tab.upload_id).glob(pattern))
            assert paths, pattern
            for path in paths:
                HARMS[request.param](path)
        again = Tab.of(host()).holding(tab)
        again.http.set_cookie("outlierlab_browser", tab.http.get_cookie("outlierlab_browser").value)
        return again

    return with_damage


@pytest.mark.parametrize("pattern", ["tables/*/table.json", "tables/*/*.arrow", "results/*.result"])
def test_what_was_computed_is_computed_again(app, restart, pattern):
    tab = working(app).do("method", value="mcd").settle()
    result = tab.result()
    again = restart(tab, pattern).reloaded().settle()
    assert (again.alert, again.summary) == ("", tab.summary)
    assert again.result().equals(result)


@pytest.mark.parametrize(
    ("patterns", "what"),
    [
        (["original", "tables/*/*.arrow"], "copy of pay.csv"),
        (["file.json"], "file"),
        (["drafts/*/*.json"], "analysis"),
        (["extras/*/original"], "copy of recipe.json"),
        (["extras/*/file.json"], "file"),
    ],
)
def test_what_cannot_be_computed_is_named_and_other_work_opens(app, restart, patterns, what):
    other = working(app, OTHER, "other.csv")
    tab = working(other.another()).upload(other.download("recipe", "json").data, "recipe.json", "use_recipe")
    again = restart(tab, *patterns).reloaded()
    assert f"The stored {what} is damaged" in again.alert and again.analysis is None
    assert "other.csv" in again.text("start")
    assert again.holding(other).reloaded().summary == other.summary


def test_the_data_of_a_damaged_analysis_can_still_be_found_and_deleted(app, restart, store):
    tab = working(app)
    again = restart(tab, "drafts/*/*.json").do("home")
    assert "pay.csv" in again.text("start")
    assert again.do("delete", upload=tab.upload_id).alert == "" and not list((store / "uploads").iterdir())


def test_a_damaged_link_opens_nothing_and_the_owner_can_share_again(app, restart):
    tab = working(app)
    link = tab.share()
    owner = restart(tab, "links/*.json")
    assert "The stored link is damaged" in Tab.of(app).get(f"s/{link}").text
    assert Tab.of(app).do("start", link=owner.share()).summary == tab.summary


def test_a_damaged_sign_in_key_is_replaced(host, store):
    host(password="open")
    (store / "sign-in" / "key").write_bytes(b"")
    tab = Tab.of(host(password="open"))
    assert tab.send("post", "", data={"password": "open"}).status_code == 303
    assert len((store / "sign-in" / "key").read_bytes()) == 32
    assert tab.upload(PAY).alert == ""
