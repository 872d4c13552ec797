"""Failures that end in a message and an exit status. A message names the cause and the remedy."""


class PartofError(Exception):
    """The base of every failure that the user is told about."""

    exit_code = 3


class InputError(PartofError):
    """A mistake in the call, the definition or a file that the user named."""

    exit_code = 2


class NoSuchFile(InputError):
    """A revision has no file at the path that the user named."""


class GitHubError(PartofError):
    """GitHub could not be read or written."""


class GitError(PartofError):
    """The code could not be read through git."""


class StoreError(PartofError):
    """The database could not be read or written."""
