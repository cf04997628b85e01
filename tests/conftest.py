from itertools import count

import pytest
from hypothesis import settings

from tests.support.crawls import run_spider
from tests.support.server import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test reads the developer's Katana files, or writes to their state directory."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def serve():
    """`serve(routes)` starts a `Site`."""
    sites = []

    def start(routes=None, **details):
        sites.append(Site(routes, **details))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def crawl(tmp_path):
    """`crawl(site_or_domain, *scrapy_arguments, **options)` runs the spider to its end."""
    numbers = count()

    def run(domain, *extra, **options):
        folder = tmp_path / f"run{next(numbers)}"
        return run_spider(folder, *extra, domain=getattr(domain, "url", domain), **options)

    return run
