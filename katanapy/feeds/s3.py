"""Feeds in S3, which replace no object but those of their own run."""

import logging
import os
import re
from itertools import count
from tempfile import TemporaryFile
from typing import IO, Any, Self

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import S3FeedStorage
from scrapy.utils.asyncio import run_in_thread

from katanapy.engine.run import Run
from katanapy.errors import UsageError
from katanapy.feeds.extension import StoreFailed

logger = logging.getLogger(__name__)

# S3 takes no more in one request, and boto3's upload in parts cannot be made conditional.
_LARGEST_PUT = 5 * 1000**3
_TAKEN = ("PreconditionFailed", "ConditionalRequestConflict")
_QUICK = Config(connect_timeout=3, read_timeout=5, retries={"total_max_attempts": 1})
_ERRORS = (BotoCoreError, ClientError, Boto3Error, OSError)


class S3Storage(S3FeedStorage):
    _run: Run

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None
    ) -> Self:
        storage = super().from_crawler(crawler, uri, feed_options=feed_options)
        storage._run = Run.of(crawler)
        # Scrapy builds one storage from each feed's template, to check it before the crawl.
        if crawler.spider and not crawler.settings.frozen:
            storage._check()
        return storage

    def _check(self) -> None:
        """Tell now what would otherwise be found out after the whole crawl."""
        client = boto3.client("s3", **self._client_kwargs | {"config": _QUICK})
        try:
            client.head_object(Bucket=self.bucketname, Key=self.keyname)
        except ClientError:
            # It is absent, or these credentials may only write.
            return
        except BotoCoreError as error:
            logger.warning("The upload to s3://%s is likely to fail: %s", self.bucketname, error)
            return
        if not self._may_replace(self.keyname):
            raise UsageError(
                f"the feed {self._uri(self.keyname)} exists already:"
                " put %(time)s in its name, or replace it with -O"
            )

    def open(self, spider: Spider) -> IO[bytes]:
        # Nameless and beside the records: a kill leaves no copy, and /tmp may be memory.
        return TemporaryFile(dir=spider.settings["FEED_TEMPDIR"] or self._run.folder.path)

    async def store(self, file: IO[bytes]) -> None:  # type: ignore[override]
        try:
            await run_in_thread(self._store_in_thread, file)
        except _ERRORS as error:
            folder = self._run.folder.path
            raise StoreFailed(
                f"cannot upload {self._uri(self.keyname)}: {error}."
                f" The records are in {folder}; resume it to upload them"
            ) from None

    def _store_in_thread(self, file: IO[bytes]) -> None:
        with file:
            for number in count(1):
                key = self.keyname if number == 1 else _numbered(self.keyname, number)
                if self._upload(file, key):
                    break
        if number > 1:
            logger.warning("Another run took %s; wrote %s", self.keyname, self._uri(key))

    def _upload(self, file: IO[bytes], key: str) -> bool:
        """False if another run has that key."""
        place = {"Bucket": self.bucketname, "Key": key}
        extra = {"ACL": self.acl} if self.acl else {}
        may_replace = self._may_replace(key)
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        # Marked first, since the server may complete an upload whose sender has been killed.
        mark = self._run.folder.feed_mark(self._uri(key))
        mark.touch(0o600)
        try:
            if may_replace or size > _LARGEST_PUT:
                self.s3_client.upload_fileobj(file, **place, ExtraArgs=extra)
            else:
                self.s3_client.put_object(Body=file, IfNoneMatch="*", **place, **extra)
        except _ERRORS as error:
            if not may_replace:
                mark.unlink()
            if isinstance(error, ClientError) and error.response["Error"]["Code"] in _TAKEN:
                return False
            raise
        return True

    def _may_replace(self, key: str) -> bool:
        return self._mode == "overwrite" or self._run.folder.feed_mark(self._uri(key)).exists()

    def _uri(self, key: str) -> str:
        return f"s3://{self.bucketname}/{key}"


def _numbered(key: str, number: int) -> str:
    """`a/b.jsonl.gz` gives `a/b-2.jsonl.gz`."""
    return re.sub(r"(\.\w+)?(\.gz)?$", rf"-{number}\g<0>", key, count=1)
