"""What a crawl has seen, queued and done."""
