"""Recorded traffic and API descriptions, read as seeds."""
