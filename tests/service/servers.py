"""Real S3, Redis and Scrapyd servers on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.service.sites import wait_until
from tests.support.crawls import ROOT

KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "not-a-real-key"}
PROGRAMS = Path(sys.executable).parent


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def launch(command, folder, port):
    def listens():
        assert process.poll() is None, (folder / "server.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (folder / "server.log").open("a") as log:
        process = subprocess.Popen(
            [str(word) for word in command], cwd=folder, stdout=log, stderr=log
        )
    wait_until(listens, pause=0.05)
    return process


def end(process):
    process.kill()
    process.wait()


class S3:
    def __init__(self, folder):
        boto3 = pytest.importorskip("boto3")
        path = os.pathsep.join([f"{ROOT}/.tools/seaweedfs/bin", str(PROGRAMS), os.environ["PATH"]])
        port, *others = free_ports(8)
        if weed := shutil.which("weed", path=path):
            command = self._seaweed(weed, folder, port, others)
        elif moto := shutil.which("moto_server", path=path):
            command = [moto, "-H", "127.0.0.1", "-p", port]
        else:
            pytest.skip("no S3 server: run scripts/install-s3-server.sh")
        self.process = launch(command, folder, port)
        self.environment = KEYS | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = boto3.client(
            "s3",
            region_name="us-east-1",
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            **{name.lower(): value for name, value in KEYS.items()},
        )
        self.client.create_bucket(Bucket="crawls")

    @staticmethod
    def _seaweed(weed, folder, port, other_ports):
        credentials = dict(zip(("accessKey", "secretKey"), KEYS.values(), strict=True))
        user = {"name": "tester", "credentials": [credentials], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        parts = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        ports = zip([*parts, "s3.port.grpc"], other_ports, strict=True)
        return [
            *(weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"),
            *(f"-s3.port={port}", "-s3.port.iceberg=0", "-s3.config=s3.json"),
            *("-master.volumeSizeLimitMB=16", "-volume.max=20", "-master.telemetry=false"),
            "-master.peers=none",
            *(f"-{name}={number}" for name, number in ports),
        ]

    def objects(self, prefix):
        listed = self.client.list_objects_v2(Bucket="crawls", Prefix=prefix).get("Contents", [])
        return {
            key: self.client.get_object(Bucket="crawls", Key=key)["Body"].read()
            for key in sorted(found["Key"] for found in listed)
        }


class Redis:
    def __init__(self, folder):
        self._library = pytest.importorskip("redis")
        if not shutil.which("redis-server"):
            pytest.skip("no redis-server")
        self._folder, (self.port,) = folder, free_ports(1)
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = self._library.Redis.from_url(self.url)
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", self.port]
        self.process = launch([*command, "--appendonly", "yes"], self._folder, self.port)
        wait_until(lambda: not self.client.info("persistence")["loading"])


class Scrapyd:
    def __init__(self, folder, items_dir):
        pytest.importorskip("scrapyd")
        self.folder, (port,) = folder, free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        (folder / "scrapyd.conf").write_text(
            f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\nitems_dir = {items_dir}\n"
        )
        self.process = launch([PROGRAMS / "scrapyd", "--pidfile="], folder, port)

    def deploy(self, scratch):
        """From a copy of the checkout, since `scrapyd-deploy` leaves build files behind."""
        shutil.copytree(ROOT / "katanapy", scratch / "katanapy", ignore=lambda *_: ["__pycache__"])
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, scratch)
        with (scratch / "katanapy/options/profiles/focused.yaml").open("a") as profile:
            profile.write("known_files: robotstxt  # Tells the egg from an installed copy.\n")
        config = (ROOT / "scrapy.cfg").read_text()
        (scratch / "scrapy.cfg").write_text(config.replace("http://127.0.0.1:6800", self.url))
        done = subprocess.run(
            [PROGRAMS / "scrapyd-deploy"], cwd=scratch, capture_output=True, text=True, check=False
        )
        assert '"spiders": 1' in done.stdout, done.stdout + done.stderr

    def ask(self, endpoint, **fields):
        query = urlencode({"project": "katanapy", **fields})
        if endpoint == "status":
            return json.load(urlopen(f"{self.url}/status.json?{query}"))
        return json.load(urlopen(f"{self.url}/{endpoint}.json", query.encode()))

    def schedule(self, **options):
        return self.ask("schedule", spider="site", **options)["jobid"]

    def log_when_finished(self, job):
        wait_until(lambda: self.ask("status", job=job)["currstate"] == "finished", pause=0.1)
        log = (self.folder / "logs/katanapy/site" / f"{job}.log").read_text()
        assert "Traceback" not in log, log
        return log


@contextmanager
def running(server):
    try:
        yield server
    finally:
        with suppress(ProcessLookupError):
            end(server.process)
