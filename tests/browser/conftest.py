import numpy as np
import pandas as pd
import pytest

from tests.browser.driving import Analyst, Server, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "data") as running:
        yield running


@pytest.fixture
def arrive(browser, server):
    """Opens a tab in a browser profile of its own, or `beside` another tab. No tab may log an error."""
    tabs = []

    def open_tab(url=None, beside=None, **options):
        context = (
            beside.page.context
            if beside
            else browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        )
        tabs.append(Analyst(context, url or server.url))
        return tabs[-1]

    yield open_tab
    complaints = [complaint for tab in tabs for complaint in tab.complaints]
    for tab in tabs:
        tab.page.context.close()
    assert not complaints


@pytest.fixture
def analyst(arrive):
    return arrive().visit()


@pytest.fixture(scope="session")
def sales():
    """400 orders. Rows 11, 21 and 31 have a price a hundred times too high."""
    random = np.random.default_rng(0)
    units = random.normal(50, 8, 400).clip(30, 70).round()
    price = (units * 2 + random.normal(0, 5, 400)).round(2)
    price[[10, 20, 30]] *= 100
    days = pd.date_range("2026-01-01", periods=400)
    return pd.DataFrame({"day": days, "region": random.choice(["north", "south"], 400), "units": units, "price": price})


@pytest.fixture
def sales_file(sales, tmp_path):
    sales.to_csv(tmp_path / "sales.csv", index=False)
    return tmp_path / "sales.csv"


@pytest.fixture
def working(analyst, sales_file):
    return analyst.upload(sales_file)
