"""The reader for those who have no token, and so 60 requests an hour."""

from collector.github.rest.reader import fetch

__all__ = ["fetch"]
