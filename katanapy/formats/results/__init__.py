"""What a finished crawl left, read back: its records, path templates and endpoints."""
