"""API descriptions. Each operation becomes a link with an example request."""
