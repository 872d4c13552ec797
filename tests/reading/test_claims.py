"""Claims beyond their wording, which tests/cases/wording.txt covers."""

import pytest

from collector.records.definition import Definition, Ignore, Place
from collector.records.reading import STATUS_MARKER
from tests.support.threads import MODELS, holders, read

ASK = "user-a: May I take MPNet?"
NUMBERED = "\n".join(f"1. [ ] item_{letter}" for letter in "abcdefgh")


@pytest.mark.parametrize(
    ("comments", "asks", "acknowledged_by"),
    [
        (["user-a: Claiming MPNet"], False, None),
        (["user-a: I'd like to take MPNet."], False, None),
        ([ASK], True, None),
        (["user-a: I'll take MPNet, is that OK?"], True, None),
        (["user-a: Please assign MPNet to me"], True, None),
        ([ASK, "user-b: Sure, go ahead"], True, None),
        ([ASK, "maint-b: Go ahead"], False, "maint-b"),
        ([ASK, "maint-b: 👍"], False, "maint-b"),
        ([ASK, "user-b: hello", "maint-b: Thanks @user-a!"], False, "maint-b"),
        ([ASK, "user-b: hello", "maint-b: > May I take MPNet?\n\nYes"], False, "maint-b"),
        ([ASK, "user-b: hello", "maint-b: MPNet is yours"], False, "maint-b"),
        ([ASK, "user-b: hello", "maint-b: Thanks @user-b"], True, None),
        ([ASK, "maint-b: @user-a have you read the guide?"], False, None),
        ([ASK, "maint-b: The release is on Friday."], True, None),
    ],
)
def test_a_claim_waits_until_a_maintainer_answers(comments, asks, acknowledged_by):
    (claim,) = read(comments=comments).claims
    assert (claim.login, claim.asks_approval, claim.acknowledged_by) == ("user-a", asks, acknowledged_by)
    assert claim.url.endswith("#issuecomment-1")
    assert (claim.acknowledged_url or "").endswith(f"-{len(comments)}") == bool(acknowledged_by)


def test_the_trackers_author_speaks_as_a_maintainer_unless_deleted():
    for author, expected in (("user-z", "user-z"), ("ghost", None)):
        (claim,) = read(comments=[ASK, f"{author}: Go ahead"], author=author, association="NONE").claims
        assert claim.acknowledged_by == expected


@pytest.mark.parametrize(
    "attempt",
    ["Unassigning @user-a", "@user-a please don't", "Reassigning MPNet to @user-b", "@user-a MPNet is taken"],
)
def test_nobody_but_a_maintainer_can_take_a_claim_away(attempt):
    assert holders(read(comments=[ASK, f"user-c: {attempt}"])) == {"MPNet": {"user-a"}}
    assert "user-a" not in holders(read(comments=[ASK, f"maint-b: {attempt}"])).get("MPNet", ())


@pytest.mark.parametrize(
    "comment",
    [
        {"author": "helper[bot]", "body": "I'll take MPNet"},
        {"author": "user-a", "body": "I'll take MPNet", "minimized": True},
        {"author": "maint-a", "body": f"{STATUS_MARKER}\nI'll take MPNet"},
        {"author": "user-a", "body": "Thanks\n\nOn 3 May 2025, B <b@example.org> wrote:\nI'll take MPNet"},
    ],
)
def test_these_comments_are_not_read(comment):
    reading = read(comments=[comment])
    assert reading.claims == reading.cautions == reading.unplaced == ()


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("Taking 2", "b"),
        ("I'll do items 1, 3 and 5", "ace"),
        ("I'll take 2 to 4", "bcd"),
        ("#7 for me", "g"),
        ("Claiming No.2-3", "bc"),
        ("6, 8", "fh"),
        ("I'll take 3, it should need 2 days", "c"),
        ("I'll take 2 of these", ""),
        ("I'll take item_a in 2 weeks", "a"),
        ("I'll take 1-999999999", ""),
    ],
)
def test_row_numbers(text, letters):
    assert sorted(holders(read(NUMBERED, [f"user-a: {text}"]))) == [f"item_{letter}" for letter in letters]


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("take", []),
        ("Can I work on this issue?", []),
        ("I'll take ConvNeXt", []),
        ("I'll take GPT", ["gptneo", "gptneox"]),
        ("I'd like to help. Is MPNet free?", ["mpnet"]),
    ],
)
def test_a_claim_that_cannot_be_placed_is_listed_and_cautions_its_candidates(text, candidates):
    reading = read(comments=[f"user-a: {text}"])
    (unplaced,) = reading.unplaced
    assert (unplaced.login, unplaced.text, list(unplaced.candidates)) == ("user-a", text, candidates)
    assert [caution.item for caution in reading.cautions] == candidates
    assert reading.claims == ()


def test_the_half_of_a_claim_that_is_not_listed_is_not_dropped():
    reading = read(comments=["user-a: I'll take MPNet and ConvNeXt"])
    assert holders(reading) == {"MPNet": {"user-a"}}
    assert "ConvNeXt" in reading.unplaced[0].reason


def test_a_later_comment_or_a_pull_request_places_an_unclear_claim():
    body = "## Flax\n- [ ] BERT\n## Torch\n- [ ] BERT"
    by_comment = read(body, ["user-a: Taking BERT", "user-a: The Flax one"])
    by_pull = read(body, ["user-a: Taking BERT"], [{"author": "user-a", "title": "Flax BERT"}])
    for reading in (by_comment, by_pull):
        assert holders(reading) == {"BERT (Flax)": {"user-a"}}
        assert reading.unplaced == reading.cautions == ()


def test_an_item_named_in_unknown_words_carries_a_caution():
    (caution,) = read(comments=["user-a: > quoted\n\nMinä otan MPNet tehtäväkseni tänään"]).cautions
    assert (caution.item, caution.login, caution.text) == (
        "mpnet",
        "user-a",
        "Minä otan MPNet tehtäväkseni tänään",
    )


def test_a_claim_on_a_parent_cautions_what_is_under_it():
    reading = read("- [ ] Encoders\n  - [ ] MPNet\n  - [ ] RegNet\n- [ ] T5", ["user-a: I'll take Encoders"])
    assert holders(reading) == {"Encoders": {"user-a"}}
    assert [caution.item for caution in reading.cautions] == ["mpnet", "regnet"]


@pytest.mark.parametrize("text", ["Is anyone on MPNet?", "I'll take MPNet", "```\nMPNet failed\n```"])
def test_what_is_understood_carries_no_caution(text):
    assert read(comments=[f"user-a: {text}"]).cautions == ()


def test_an_owners_comment_dates_their_line_and_can_undo_it():
    body = MODELS + " @User-A"
    (claim,) = read(body, ["user-b: hello", "user-a: Taking T5"]).claims
    assert claim.url.endswith("#issuecomment-2")
    assert read(body, ["user-a: I have to drop T5"]).claims == ()


def test_the_definition_places_and_ignores_comments():
    definition = Definition(
        place=(
            Place(comment=1, items=("regnet", "nothing")),
            Place(comment=3, items=("T5",), login="user-z"),
        ),
        ignore=(Ignore(comment=2),),
    )
    reading = read(
        comments=["user-a: I'll take MPNet", "user-b: I'll take funnel", "user-c: hm"], definition=definition
    )
    assert holders(reading) == {"RegNet": {"user-a"}, "T5": {"user-z"}}
    assert "nothing" in reading.unplaced[0].reason


@pytest.mark.parametrize(
    ("comments", "held"),
    [
        (["I can pick up the second item."], ["io.load"]),
        (["Let me handle the first two"], ["io.dump", "io.load"]),
        (["I'll do the last one on the list"], ["plot.bar"]),
        (["Working on `io.*`"], ["io.dump", "io.load"]),
        (["I'll be away for the first two weeks"], []),
        (["Are plot.bar and io.load free?", "I'll take the first one"], []),
        (["> io.dump\n\nIs this needed?\n\n> plot.bar\n\nI'll take this."], ["plot.bar"]),
    ],
)
def test_items_given_by_place_wildcard_or_quotation(comments, held):
    body = "- [ ] io.dump\n- [ ] io.load\n- [ ] plot.bar"
    assert sorted(holders(read(body, [f"user-a: {text}" for text in comments]))) == held


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("I'll do pt-BR", ["Portuguese Brazilian"]),
        ("I'll do Brazilian Portuguese (most of it?) tonight", ["Portuguese Brazilian"]),
        ("I'll translate `uk`", ["Ukrainian"]),
    ],
)
def test_a_language_goes_by_its_code_and_by_its_words_in_any_order(text, held):
    names = ("Portuguese", "Portuguese Brazilian", "Ukrainian")
    body = "\n".join(f"- [ ] **{name}** - [task](https://example.org/{n})" for n, name in enumerate(names))
    assert sorted(holders(read(body, [f"user-a: {text}"]))) == held


def test_a_commitment_that_shares_one_word_with_a_task_is_a_hint():
    body = "- [ ] Modal dialogs should trap the focus\n- [ ] Charts need a text alternative"
    reading = read(body, ["user-a: Started on stopping Tab from escaping open modals."])
    assert (reading.claims, [hint.item for hint in reading.cautions]) == ((), [reading.items[0].key])


def test_a_name_in_a_discussion_is_no_claim():
    body = "- [ ] Make `Parser` report the column of an error\n- [ ] `Lexer`\n- [ ] #5"
    talk = [
        "user-a: I do think that splitting the module will make porting `Lexer` easier.",
        "user-b: I'm trying to get our users to call `Lexer` directly.",
        "user-c: Examples of porting `Lexer` would help.",
        "user-d: cc #5",
        "user-e: These are already closed.\n- #5",
        "user-f: Is the column of an error counted in bytes? `Lexer` seems to think so.",
        "user-f: Thanks, that explains it. That is how I'm doing it in my own crate.",
        "user-g: > Make `Parser` report the column of an error\n\nWe could go with offsets.",
        "user-h: How can I help with porting `Lexer`?",
    ]
    assert read(body, talk).claims == ()
