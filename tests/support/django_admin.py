"""Django's admin with a few hundred rows, in a process of its own on loopback.

with DjangoAdmin(tmp_path) as admin:
    ...  # crawl admin.url as USER with PASSWORD
    admin.requests, admin.routes_requested, admin.rows()
"""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

USER, PASSWORD = "admin", "correct-horse-7-battery"

_EXTRA_APP = {
    "__init__.py": "",
    "models.py": "from django.db import models\n"
    "class Invoice(models.Model):\n"
    "    title = models.CharField(max_length=80)\n",
    "admin.py": "from django.contrib import admin\n"
    "from .models import Invoice\n"
    "admin.site.register(Invoice)\n",
}


class DjangoAdmin:
    """`extra_model` adds `/admin/billing/invoice/`. `port` lets two versions share an address."""

    def __init__(self, folder, *, extra_model=False, port=0):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        if extra_model:
            (self.folder / "billing").mkdir(exist_ok=True)
            for name, source in _EXTRA_APP.items():
                (self.folder / "billing" / name).write_text(source)
        command = [sys.executable, "-P", __file__, str(self.folder), str(port)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        started = json.loads(self._process.stdout.readline())
        self.port = started["port"]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/admin/"
        # The names of all the admin's routes.
        self.routes = set(started["routes"])
        # A `Cookie` header's value for a session that is already logged in.
        self.cookie = started["cookie"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    @property
    def requests(self):
        """Each has `method`, `path`, `status`, `route` and `logged_in`."""
        lines = (self.folder / "requests.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    @property
    def routes_requested(self):
        return {request["route"] for request in self.requests} & self.routes

    def rows(self):
        """Every table's content, apart from what logging in itself writes."""
        with closing(sqlite3.connect(self.folder / "db.sqlite")) as db:
            names = [
                name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type='table'")
            ]
            tables = {}
            for table in set(names) - {"django_session"}:
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
                listed = ", ".join(f'"{name}"' for name in columns if name != "last_login")
                tables[table] = db.execute(f"SELECT {listed} FROM {table}").fetchall()
        return tables


urlpatterns = []


def _configure(folder):
    import django
    from django.conf import settings

    contrib = "admin auth contenttypes sessions messages staticfiles sites flatpages redirects"
    extra = ["billing"] if (folder / "billing").exists() else []
    settings.configure(
        SECRET_KEY="only-for-tests",
        ALLOWED_HOSTS=["127.0.0.1", "localhost"],
        ROOT_URLCONF=__name__,
        SITE_ID=1,
        STATIC_URL="/static/",
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        DATABASES={
            "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "db.sqlite"}
        },
        INSTALLED_APPS=[f"django.contrib.{name}" for name in contrib.split()] + extra,
        MIDDLEWARE=[
            f"{__name__}._log_requests",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                        "django.contrib.messages.context_processors.messages",
                    ]
                },
            }
        ],
    )
    django.setup()


def _fill(host):
    from django.apps import apps
    from django.contrib.auth.models import Group, User
    from django.contrib.flatpages.models import FlatPage
    from django.contrib.redirects.models import Redirect
    from django.contrib.sites.models import Site
    from django.core.management import call_command

    call_command("migrate", run_syncdb=True, verbosity=0)
    Site.objects.update(domain=host, name="Test site")
    admin = User.objects.create_superuser(USER, "admin@example.org", PASSWORD)
    User.objects.bulk_create(
        User(username=f"user{n}", email=f"user{n}@example.org", is_staff=n % 3 == 0)
        for n in range(120)
    )
    Group.objects.bulk_create(Group(name=f"Group {n}") for n in range(5))
    Redirect.objects.bulk_create(
        Redirect(site_id=1, old_path=f"/old/{n}/", new_path=f"/new/{n}/") for n in range(50)
    )
    for n in range(30):
        FlatPage.objects.create(url=f"/page/{n}/", title=f"Page {n}", content="Text").sites.add(1)
    if apps.is_installed("billing"):
        apps.get_model("billing", "Invoice").objects.create(title="First")
    return admin


def _log_requests(get_response):
    def log(request):
        response = get_response(request)
        line = {
            "method": request.method,
            "path": request.get_full_path(),
            "status": response.status_code,
            "route": request.resolver_match and request.resolver_match.url_name,
            "logged_in": hasattr(request, "user") and request.user.is_authenticated,
        }
        with Path("requests.jsonl").open("a") as file:
            file.write(json.dumps(line) + "\n")
        return response

    return log


def _route_names(patterns):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from _route_names(pattern.url_patterns)
        elif pattern.name:
            yield pattern.name


def _serve(folder, port):
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    for name in ("db.sqlite", "requests.jsonl"):
        Path(name).write_bytes(b"")
    _configure(folder)

    import logging

    from django.contrib import admin
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application
    from django.test import Client
    from django.urls import path

    class Static(StaticFilesHandler):
        def get_response(self, request):
            return _log_requests(super().get_response)(request)

    logging.disable()
    urlpatterns.append(path("admin/", admin.site.urls))
    ThreadedWSGIServer.request_queue_size = 128
    server = ThreadedWSGIServer(("127.0.0.1", port), WSGIRequestHandler)
    server.set_app(Static(get_wsgi_application()))
    client = Client()
    client.force_login(_fill(f"127.0.0.1:{server.server_port}"))
    started = {
        "port": server.server_port,
        "routes": list(_route_names(urlpatterns)),
        "cookie": f"sessionid={client.cookies['sessionid'].value}",
    }
    print(json.dumps(started), flush=True)
    server.serve_forever()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]).absolute(), int(sys.argv[2]))
