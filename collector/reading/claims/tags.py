"""What a piece of a comment can be. The `[comments]` section of each language lists phrases by these tags."""

from enum import StrEnum, auto

from msgspec import Struct

from collector.reading.names.index import Mention
from collector.records.thread import Ref


class Tag(StrEnum):
    """Each comment gives an English phrase of the tag."""

    # Found without a phrase table
    NAME = auto()  # an item
    PLACE = auto()  # the heading or folder that tells like-named items apart
    PERSON = auto()  # @login
    STAFF = auto()  # a maintainer's @login
    LINK = auto()
    WORD = auto()  # any word that no table has
    ING = auto()  # … if it ends as "-ing" does
    CODE = auto()  # … if it is spelt like a name, and is no item
    FIGURE = auto()
    MARK = auto()
    STOP = auto()  # . ! ;
    QUERY = auto()  # ?
    COMMA = auto()
    COLON = auto()
    OPEN = auto()  # (
    CLOSE = auto()  # )
    ASKED = auto()  # ends each clause of a question
    SUPPOSED = auto()  # starts each clause of a sentence that has "if I …"

    # Who acts
    ME = auto()  # I
    MYSELF = auto()  # me
    INTENT = auto()  # I will
    ASK = auto()  # may I
    UNABLE = auto()  # I won't be able to
    CANNOT = auto()  # I can't
    PLAN = auto()  # going to
    MAYBE = auto()  # I might
    CAN = auto()
    YOU = auto()
    OTHERS = auto()  # someone
    NOBODY = auto()
    QUESTION = auto()  # who

    # Taking work on
    VERB = auto()  # take
    DOING = auto()  # taking
    LOOKING = auto()  # looking at: work, if the speaker says that they are
    ADDING = auto()  # adding: done to an item, or to the list
    CLAIM = auto()  # put me down for
    MINE = auto()
    SWITCH = auto()  # switching to
    RETHINK = auto()  # instead
    TAKEOVER = auto()  # over, inactive
    WITH = auto()  # together with
    APPROVAL = auto()  # is that OK
    IDLE = auto()  # review: a verb that takes nothing on
    HELP = auto()  # any hints

    # Giving it up
    WITHDRAW = auto()  # dropping
    NO_TIME = auto()  # I have no time for
    AWAY = auto()  # to someone else
    INSTEAD_OF = auto()
    HAND = auto()  # handing it over
    DELAY = auto()  # until
    ANYMORE = auto()
    CONCEDE = auto()  # I missed that

    # Answering others
    GRANT = auto()  # go ahead
    ASSIGN = auto()  # assigning, yours
    RELEASE = auto()  # unassigning
    REFUSE = auto()  # pick another
    SUGGEST = auto()  # how about
    APPROVE = auto()  # thanks
    ACCEPT = auto()  # sure
    NO = auto()
    SORRY = auto()

    # How an item stands
    TAKEN = auto()
    UNDERWAY = auto()  # in progress
    DONE = auto()
    MOOT = auto()  # not needed
    FREE = auto()
    SUMMARY = auto()  # so far
    LISTKEEPING = auto()  # to the list

    # Pointing at an item
    IT = auto()
    THEM = auto()
    EVERY = auto()  # both
    VAGUE = auto()  # some, this issue
    NUMBER = auto()  # "row", before a figure
    NUMBER_AFTER = auto()  # the same, after it
    RANGE = auto()  # through
    NOUN = auto()  # file
    NOUNS = auto()  # files
    PR = auto()

    # Grammar
    IS = auto()
    WAS = auto()
    BEHAVES = auto()  # fails
    HAVE = auto()
    MUST = auto()
    NOT = auto()
    AND = auto()
    BREAK = auto()  # but
    IF = auto()
    WHEN = auto()
    ASIDE = auto()  # similar to
    LIKENESS = auto()  # as an example
    THE = auto()
    BY = auto()  # by, to
    UNIT = auto()  # of, days
    ALREADY = auto()
    ONLY = auto()
    STILL = auto()
    ALSO = auto()
    THEN = auto()
    WROTE = auto()  # ends the header of an e-mail reply
    FILLER = auto()  # hello, please


class Piece(Struct, gc=False):
    tag: Tag
    text: str = ""
    mention: Mention | None = None
    ref: Ref | None = None


def tags(names: str) -> frozenset[Tag]:
    """`tags("me intent")`. A name that is no tag is an error."""
    return frozenset(map(Tag, names.split()))


UNKNOWN = tags("word ing code")
PEOPLE = tags("person staff")
