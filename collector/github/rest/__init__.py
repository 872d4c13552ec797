"""The reader for those who have no token: REST through PyGithub, within 60 requests an hour."""

from collector.github.rest.reader import fetch_without_token

__all__ = ["fetch_without_token"]
