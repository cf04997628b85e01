"""Scrapy's settings for the project. What depends on a crawl's options is in the add-on."""

BOT_NAME = "katanapy"
SPIDER_MODULES = ["katanapy.spiders"]
COMMANDS_MODULE = "katanapy.commands"
ADDONS = {"katanapy.addon.Addon": 0}

ASYNCIO_EVENT_LOOP = "uvloop.Loop"
FEED_EXPORT_ENCODING = "utf-8"
# Only lets `-o x.jsonl.gz` past Scrapy's command line; `feeds.plan` then reads the real format.
FEED_EXPORTERS = {"gz": "scrapy.exporters.JsonLinesItemExporter"}
FEED_MODE = "append"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
