"""Moving bytes: the download handler, and what it needs to reach a host safely."""
