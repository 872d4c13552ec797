"""The reader for those who have a token: GraphQL through httpx."""

from collector.github.graphql.reader import fetch_with_token

__all__ = ["fetch_with_token"]
