"""Headless mode: rendering pages in Chromium and exploring their states. See docs/headless.md."""
