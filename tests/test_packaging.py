import os
import pkgutil
import shutil
import subprocess
import sys
from importlib import import_module

import pytest

from tests.support.crawls import ROOT, Crawled, spider_command
from tests.support.server import links

PURE_PACKAGES = (
    *("options", "scope", "extract", "similarity", "forms"),
    *("traps", "knowledge", "dsl", "formats"),
)


def test_pure_packages_import_no_scrapy():
    packages = [import_module(f"katanapy.{name}") for name in PURE_PACKAGES]
    modules = [
        module.name
        for package in packages
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
    script = f"import sys, {', '.join(modules)}; print('scrapy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT) == b"False\n"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder that the project's wheel was installed into."""
    scratch = tmp_path_factory.mktemp("wheel")
    source = scratch / "source"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "katanapy", source / "katanapy", ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "import setuptools.build_meta as backend; backend.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    shutil.unpack_archive(next(source.glob("dist/*.whl")), scratch / "site", "zip")
    return source, scratch / "site"


def test_wheel_holds_every_file_of_the_package(installed):
    source, site = (
        {path.relative_to(folder) for path in folder.glob("katanapy/**/*")} for folder in installed
    )
    assert site == source


def test_spider_runs_from_the_wheel_outside_the_checkout(installed, serve, tmp_path):
    site = serve({"/": links("/a")})
    environment = {"PYTHONPATH": str(installed[1]), "SCRAPY_SETTINGS_MODULE": "katanapy.settings"}
    command = spider_command(domain=site.url, profile="focused")
    subprocess.run(command, cwd=tmp_path, env=os.environ | environment, check=True)
    (folder,) = (tmp_path / "output").iterdir()
    assert folder.name.startswith(f"127.0.0.1_{site.port}-")
    assert Crawled(folder).summary["stop_reason"] == "Empty Queue"
    assert site.paths == ["/", "/a"]


def test_practice_crawl_needs_no_extra(tmp_path, monkeypatch):
    for module in ("boto3", "botocore", "redis", "scrapyd", "kingfisher_sdk", "wappalyzer"):
        (tmp_path / f"{module}.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    command = [sys.executable, "examples/practice.py", "-a", f"output_dir={tmp_path / 'run'}"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    results = {(line.split()[0], line.split()[2].split("/", 3)[3]) for line in lines if "[" in line}
    assert {("200", "admin/"), ("write", "api/messages"), ("unsafe", "logout")} <= results
