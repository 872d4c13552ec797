"""Which pull requests cover which items."""

import pytest

from collector.records.definition import Definition, Ignore, Place
from tests.support.threads import covered, read

FILES = [f"src/{letter}.py" for letter in "abcdef"]
LIST = "\n".join(f"- [ ] {path}" for path in FILES)
TITLE = "Add type hints to the parsers"


def test_a_title_that_names_a_file_which_it_leaves_alone_does_not_finish_it():
    def reading(title):
        pull = {"title": title, "files": ["README.md"]}
        return read("- [ ] src/beta.py", pulls=[pull], files=["src/beta.py", "README.md"])

    assert [cover.finishes for cover in reading("Document src/beta.py").covers] == [False]
    loose = reading("Speed up the beta parser")
    assert (loose.covers, [hint.kind for hint in loose.cautions]) == ((), ["pull"])


def test_among_a_few_tasks_a_pull_request_that_names_none_is_a_hint_on_each():
    tasks = "- [ ] Make each header compile on its own\n- [ ] Then enforce that in the nightly job"
    reading = read(tasks, pulls=[{"title": "Tidy includes", "body": "As suggested in #1"}])
    assert (reading.covers, len(reading.cautions)) == ((), 2)


def covers(checklist=LIST, comments=(), **pull):
    return sorted(covered(read(checklist, comments, [pull], FILES, TITLE)))


@pytest.mark.parametrize(
    "body",
    [
        "Part of #1",
        "Towards example/project#1",
        "xref https://github.com/example/project/issues/1#issuecomment-5",
        "Addresses [the tracker](https://github.com/example/project/issues/1)",
        "Partially fixes GH-1",
        "cc #1",
        "#1",
        "Found a typo on the way. Part of #1",
    ],
)
def test_a_pull_request_that_refers_to_the_tracker_covers_its_files(body):
    assert covers(title="Tidy things", body=body, files=[FILES[0], "tests/test_a.py"]) == FILES[:1]


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Fix a crash", "Unrelated to #1"),
        ("Fix a crash in a.py", "Noticed while working on #1"),
        ("Fix a crash", "People in #1 may want to rebase"),
        ("Fix a crash", ""),
        ("Fix a crash", "<!-- Part of #1 -->"),
        ("Type hints", "Part of #2, the twin of #1"),
        ("Bump the version", "See #1"),
    ],
)
def test_a_mere_mention_covers_nothing(title, body):
    assert covers(title=title, body=body, files=FILES[:1]) == []


def test_a_mention_is_enough_on_the_trackers_subject_or_from_the_claimant():
    assert covers(title="Type hints", body="", files=FILES[:1]) == FILES[:1]
    assert (
        covers(comments=["user-p: Taking a.py"], title="Tidy things", body="", files=FILES[:1]) == FILES[:1]
    )


def test_many_files_are_a_sweep_unless_it_says_that_it_does_the_work():
    assert covers(title="Rename the logger", body="Related to #1", files=FILES) == []
    assert covers(title="Rename the logger", body="", files=FILES) == []
    assert covers(title="Type hints everywhere", body="Related to #1", files=FILES) == FILES
    assert covers(title="The rest", body="Part of #1", files=FILES) == FILES


def test_files_outweigh_names():
    assert covers(title="Hints for b.py", body="Part of #1, like c.py", files=FILES[:1]) == FILES[:1]


def test_names_count_where_there_are_no_files():
    assert covers(title="Hints for b.py", files=[]) == [FILES[1]]
    assert covers(body="Part of #1. Does b.py; c.py is left for later.", files=[]) == [FILES[1]]


def test_a_forks_pull_request_covers_nothing_but_a_listed_repositorys_does():
    assert covers(repo="other/project", body="Part of example/project#1", files=FILES[:1]) == []
    assert covers("- [ ] example/plugin", repo="example/plugin", body="Part of example/project#1") == [
        "example/plugin"
    ]


def test_a_landed_pull_request_covers_like_any_other():
    assert covers(state="closed", landed=True, files=FILES[:1]) == FILES[:1]


def test_a_pull_request_on_the_line_counts_even_if_it_cannot_be_read():
    body = "- [ ] a https://github.com/example/project/pull/99\n- [ ] b (blocked by #10)\n- [ ] c ~~#10~~"
    reading = read(body, pulls=[{"body": "", "links_to_tracker": False}])
    assert [(cover.item, cover.pull.number, cover.how) for cover in reading.covers] == [("a", 99, "line")]


def test_closing_an_items_issue_covers_it_and_mentioning_it_does_not():
    pulls = [
        {"body": body, "links_to_tracker": False} for body in ("Closes #5", "Like #5", "See #5. Fixes #7")
    ]
    reading = read("- [ ] #5", pulls=pulls, issues=[{"number": 5}])
    assert [(cover.pull.number, cover.how) for cover in reading.covers] == [(10, "issue")]


def test_one_stray_translation_does_not_make_it_a_tracker_of_translations():
    files = ["docs/en/a.md", "docs/en/b.md", "docs/ja/a.md"]
    reading = read(
        "- [ ] docs/en/a.md\n- [ ] docs/en/b.md", pulls=[{"files": [f]} for f in files], files=files
    )
    assert covered(reading) == {"docs/en/a.md": {10}, "docs/en/b.md": {11}}


def test_the_definition_places_and_ignores_pull_requests():
    definition = Definition(place=(Place(pull=10, items=("b.py",)),), ignore=(Ignore(pull=11),))
    reading = read(LIST, pulls=[{"files": FILES[:1]}] * 2, files=FILES, definition=definition)
    assert covered(reading) == {FILES[1]: {10}}
