"""Which parts a run has, given its options. A part that is off is never imported."""

from katanapy.options import Options


def crawl(options: Options) -> str:
    name = "frontier.redis.crawl:SharedCrawl" if options.is_shared else "engine.crawl:Crawl"
    return f"katanapy.{name}"


def stages(options: Options) -> list[str]:
    """In the order in which they see a visit."""
    return _wanted(
        ("stages.replay:Replay", options.resume),
        ("frontier.redis.crawl:LeaseCheck", options.is_shared),
        ("stages.seeds:HttpFallback", True),
        ("stages.seeds:SubdomainProbes", options.subdomain_probes),
        ("stages.imported:ImportedSeeds", options.seed_from),
        ("stages.app_shell:AppShell", True),
        ("stages.scripts:Scripts", options.js_crawl),
        ("stages.redirects:Redirects", True),
        ("stages.quotas:Lookalikes", options.ignore_query_params or options.filter_similar),
        ("stages.path_climb:PathClimb", options.path_climb),
        ("stages.similar_pages:SimilarPages", options.page_content_similar),
        ("stages.missing_page:MissingPage", options.classifies_pages),
        ("stages.session:Sessions", options.has_session),
        ("browser.stage:Headless", options.uses_browser),
        ("stages.forms:FormSending", options.automatic_form_fill),
        ("stages.traps:Traps", options.trap_control),
        ("stages.seeds:KnownFiles", options.known_files != "none"),
        ("stages.quotas:PageLimit", options.max_domain_pages),
    )


def inspectors(options: Options) -> list[str]:
    """Factories, called in each worker with the options, of `extract.analyse.Inspector`s."""
    return _wanted(
        ("browser.captcha.inspector:inspector", True),
        ("similarity.words:inspector", options.page_content_similar),
        ("knowledge.pages:inspector", options.classifies_pages),
        ("knowledge.secrets:inspector", options.kb_secrets),
        ("knowledge.technologies.detector:inspector", options.tech_detect),
        # Last, because it strips the scripts from the tree.
        ("traps.sketch:inspector", options.trap_control),
    )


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
        ("pipelines.duplicates.DuplicatePipeline", 10, not options.disable_unique_filter),
        ("pipelines.custom_fields.CustomFieldPipeline", 20, True),
        ("pipelines.knowledge.KnowledgePipeline", 30, options.gathers_knowledge),
        ("pipelines.jsonl.JsonlPipeline", 50, True),
        ("pipelines.files.ErrorLogPipeline", 52, options.error_log),
        ("pipelines.knowledge.PageTypePipeline", 58, options.filters_page_types),
        ("pipelines.shown.ShownPipeline", 60, True),
        ("pipelines.files.StoredFieldsPipeline", 62, options.store_field),
        ("pipelines.matching.MatchingPipeline", 64, options.filters_output),
        ("pipelines.files.StoredResponsesPipeline", 70, options.stores_responses),
        ("pipelines.files.OutputFilePipeline", 75, options.output),
        ("pipelines.feed_item.FeedItemPipeline", 90, True),
        ("pipelines.trimmed.TrimmedPipeline", 95, options.trims_records),
    )


def _wanted(*parts: tuple[str, object]) -> list[str]:
    return [f"katanapy.{name}" for name, wanted in parts if wanted]


def _numbered(*parts: tuple[str, int, object]) -> dict[str, int]:
    return {f"katanapy.{name}": number for name, number, wanted in parts if wanted}
