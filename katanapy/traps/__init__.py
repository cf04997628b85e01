"""Telling the families of URLs that never end from those that are merely large."""
