"""Which parts a run has, given its options. A part that is off is never imported."""

from katanapy.options import Options


def stages(options: Options) -> list[str]:
    """In the order in which they see a visit."""
    return _wanted(
        ("stages.replay:Replay", options.resume),
        ("stages.seeds:HttpFallback", True),
        ("stages.seeds:SubdomainProbes", options.subdomain_probes),
        ("stages.app_shell:AppShell", True),
        ("stages.redirects:Redirects", True),
        ("stages.seeds:KnownFiles", options.known_files != "none"),
    )


def inspectors(options: Options) -> list[str]:
    """Factories, called in each worker with the options, of `extract.analyse.Inspector`s."""
    return _wanted()


def downloader_middlewares(options: Options) -> dict[str, int]:
    return _numbered(
        ("middlewares.scope.HostScopeMiddleware", 10, True),
        ("middlewares.scope.CrawlDepthMiddleware", 20, True),
        ("middlewares.scope.PathDepthMiddleware", 30, options.max_path_depth),
        ("middlewares.scope.ExtensionMiddleware", 40, True),
        ("middlewares.scope.AddressMiddleware", 50, True),
        ("middlewares.robots.RobotsMiddleware", 100, options.obey_robots),
        ("middlewares.retry.RetryMiddleware", 550, options.retry),
        ("middlewares.too_many_requests.TooManyRequestsMiddleware", 650, True),
        ("middlewares.credentials.CredentialsMiddleware", 700, True),
    )


def pipelines(options: Options) -> dict[str, int]:
    """All below 100, so that users' own pipelines come after them and get plain dicts."""
    return _numbered(
        ("pipelines.duplicates.DuplicatePipeline", 10, True),
        ("pipelines.custom_fields.CustomFieldPipeline", 20, True),
        ("pipelines.jsonl.JsonlPipeline", 50, True),
        ("pipelines.shown.ShownPipeline", 60, True),
        ("pipelines.feed_item.FeedItemPipeline", 90, True),
    )


def _wanted(*parts: tuple[str, object]) -> list[str]:
    return [f"katanapy.{name}" for name, wanted in parts if wanted]


def _numbered(*parts: tuple[str, int, object]) -> dict[str, int]:
    return {f"katanapy.{name}": number for name, number, wanted in parts if wanted}
