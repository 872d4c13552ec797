"""The reader for those who have a token."""

from collector.github.graphql.reader import fetch

__all__ = ["fetch"]
