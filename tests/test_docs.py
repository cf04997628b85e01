"""The manual's examples, run against a local site in place of example.com."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.crawls import ROOT
from tests.support.server import links

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Each page's first example of these languages runs as it stands.
RUNNABLE = [
    ("README.md", "sh"),
    ("README.md", "python"),
    ("docs/crawling.md", "sh"),
    ("docs/cli.md", "sh"),
    ("docs/python.md", "python"),
    ("docs/knowledge-base.md", "sh"),
]


@pytest.mark.parametrize(("page", "language"), RUNNABLE)
def test_example_runs(serve, tmp_path, page, language):
    site = serve({"/": links("/a?b=1"), "/a": "a page"})
    example = re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]
    example = re.sub(r"(https://)?example\.com", site.url, example).replace("| jq .", "# ")
    (tmp_path / "hosts.txt").write_text(site.url)
    environment = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "SCRAPY_SETTINGS_MODULE": "katanapy.settings",
    }
    command = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
    subprocess.run(
        [*command, example],
        cwd=tmp_path,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        check=True,
    )
    assert "/a?b=1" in site.paths


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs
