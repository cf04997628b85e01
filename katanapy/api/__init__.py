"""The Python API.

Each crawl runs in a child process: Twisted's reactor starts only once in a process, and could not
share a thread with the caller's own event loop.
"""
