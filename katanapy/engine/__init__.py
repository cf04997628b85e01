"""The crawl itself: from the frontier, through the downloader and the workers, to the pipelines."""
