"""Filling forms, and turning them into the requests that a browser would send."""
