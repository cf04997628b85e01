from functools import partial

import pytest


@pytest.fixture
def explore(crawl):
    """A headless crawl. The long timeout is for loaded machines; no test waits for it."""
    return partial(crawl, headless=True, tabs=2, timeout=40, known_files="none")
