"""Who speaks for the project."""

from collector.records.definition import Definition
from collector.records.thread import GHOST, MAINTAINER_ASSOCIATIONS, Comment, Pull, Review, Thread, is_bot


def maintainers(thread: Thread, definition: Definition) -> frozenset[str]:
    """Logins in lower case. GitHub shows a private member as a contributor, so association is not enough."""
    at_home = [pull for pull in thread.pulls if pull.ref.repo == thread.issue.ref.repo]
    written: list[Comment | Pull | Review] = [*thread.comments, *at_home]
    for pull in at_home:
        written += (*pull.comments, *pull.reviews)
    members = (one.author for one in written if one.association in MAINTAINER_ASSOCIATIONS)
    proven = (login for login in (thread.issue.author, *thread.pushers, *members) if not is_bot(login))
    return frozenset(map(str.lower, (*proven, *definition.maintainers))) - {GHOST}
