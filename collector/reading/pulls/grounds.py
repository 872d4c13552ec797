"""The grounds on which a pull request is taken for an item's work, and what each is worth."""

from enum import Enum, auto

from msgspec import Struct

from collector.records.reading import How


class Worth(Enum):
    HINT = auto()
    STEP = auto()
    """It surely is for the item, but its merge does not show that nothing is left."""
    WHOLE = auto()


class Ground(Struct, frozen=True):
    id: str
    how: How
    worth: Worth


HINT, STEP, WHOLE = Worth

CLOSES_ISSUE = Ground("closes-its-issue", "issue", WHOLE)
PART_OF_ISSUE = Ground("part-of-its-issue", "issue", STEP)
CITES_ISSUE = Ground("cites-its-issue", "issue", HINT)

CHANGES_FILE = Ground("changes-its-file", "files", WHOLE)
CHANGES_PART = Ground("changes-its-folder", "files", STEP)
CLAIMED_FILE = Ground("changes-what-its-author-claimed", "files", STEP)

TITLE = Ground("title-names-it", "name", WHOLE)
TITLE_OF_TASK = Ground("title-names-the-task", "name", STEP)
DESCRIPTION = Ground("description-names-it", "name", STEP)
CLAIMED = Ground("its-author-claimed-it", "name", STEP)
SHARED_WORDS = Ground("shares-words", "name", HINT)

ON_LINE = Ground("on-its-line", "line", WHOLE)
PARTLY_ON_LINE = Ground("on-its-line-as-a-step", "line", STEP)
SEEN_ON_LINE = Ground("cited-on-its-line", "line", HINT)
OF_GROUP = Ground("under-its-heading", "line", STEP)

ANNOUNCED = Ground("announced-in-a-comment", "comment", WHOLE)
CITED = Ground("cited-in-a-comment", "comment", HINT)

HISTORY = Ground("git-history", "history", WHOLE)
PLACED = Ground("placed", "name", WHOLE)

# What is left of any ground above that rests on the word of the pull request's author alone.
ELSEWHERE = Ground("in-another-repository", "name", HINT)
AFTERWARDS = Ground("said-after-its-merge", "name", HINT)

# A pull request that names no item may be for any that is left.
CLOSES_TRACKER = Ground("closed-the-tracker", "name", HINT)
UNPLACED = Ground("one-of-the-few-left", "name", HINT)
