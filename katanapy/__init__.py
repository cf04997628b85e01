"""Maps a web application for authorised testers: every page, script, form and API request."""

__version__ = "0.1.0"
