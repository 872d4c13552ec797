"""Reads a tracker from GitHub: through GraphQL with a token, through REST without one."""

from collector.github.reader import fetch_thread

__all__ = ["fetch_thread"]
