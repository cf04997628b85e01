"""`make bench`: time and memory of whole processes, beside the peers."""
