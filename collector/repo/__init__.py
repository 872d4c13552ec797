"""Git, and nothing else: files at a commit, history and pull request heads.

A repository on disk is only read, and none of its hooks, filters or drivers run. A remote one is kept as a
partial clone in the cache.
"""

from collector.repo.cache import with_clone
from collector.repo.local import Checkout, open_local, path_in_repo, read_file
from collector.repo.remote import Remote, is_url
from collector.repo.repository import MAX_BLOB_BYTES, Commit, Edit, Repository, TreeNotHeld, readable

__all__ = [
    "MAX_BLOB_BYTES",
    "Checkout",
    "Commit",
    "Edit",
    "Remote",
    "Repository",
    "TreeNotHeld",
    "is_url",
    "open_local",
    "path_in_repo",
    "read_file",
    "readable",
    "with_clone",
]
