"""Downloader middlewares. Every request passes them, whoever made it."""
