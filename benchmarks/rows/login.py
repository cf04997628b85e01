"""Django's admin, given nothing but an account and a depth."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.measure import Row
from tests.support.django_admin import PASSWORD, USER, DjangoAdmin

_BROWSER = {"headless": True, "crawl_duration": "10m"}


def rows(bench: Bench) -> Iterator[Row]:
    for name, mode in (("Django admin", {}), ("Django admin, -hl for at most 10 min", _BROWSER)):
        with DjangoAdmin(bench.new_path()) as admin:
            before = admin.rows()
            run = bench.spider(admin.url, auto_login=f"{USER}:{PASSWORD}", depth=10, **mode)
            routes = f"{len(admin.routes_requested)} of {len(admin.routes)} routes"
            changed = "no row" if admin.rows() == before else "ROWS"
            yield Row(
                name, run, note=f"{routes}, {len(admin.requests)} requests, {changed} changed"
            )
