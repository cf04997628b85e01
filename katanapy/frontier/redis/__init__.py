"""One crawl that workers on many machines share through Redis."""
