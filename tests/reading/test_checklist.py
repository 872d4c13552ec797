"""What counts as an item, and what its line says."""

import pytest

from collector.records.definition import Definition
from collector.records.reading import STATUS_MARKER
from collector.records.thread import Ref
from tests.support.threads import covered, holders, read


def labels(*arguments, **options):
    return [item.label for item in read(*arguments, **options).items]


@pytest.mark.parametrize(
    "body",
    [
        "Just a bug report.\n\n- one step\n- another step\n- a third",
        "```\n- [ ] fenced\n```",
        "text\n\n    - [ ] indented code",
        "<!--\n- [ ] hidden\n\n- [ ] still hidden\n-->",
        "<pre>\n- [ ] preformatted\n</pre>",
        "> - [ ] quoted",
        "- [x](https://example.org) is a link",
        "### Code of Conduct\n- [x] Agreed",
        "- [x] I have searched the existing issues",
        "| Symbol | Meaning |\n|-|-|\n| ✅ | done |\n| ❌ | not done |",
        "| Area | Total | Done |\n|-|-|-|\n| docs | 14 | 3 |\n| code | 9 | 2 |",
        "| Version | Time |\n|-|-|\n| old | slow |\n| new | fast |",
        "",
    ],
)
def test_these_hold_no_items(body):
    assert labels(body) == []


def test_a_reference_that_a_task_speaks_of_is_part_of_its_name():
    assert labels("- [ ] Revert #7 once it is safe\n- [ ] BERT (blocked by #8)") == [
        "Revert #7 once it is safe",
        "BERT",
    ]


def test_plain_boxes_after_for_example_are_items():
    body = "Some still need porting, for example:\n- [ ] Button\n\n## Others\n- [ ] `>=`"
    assert labels(body) == ["Button", ">="]


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("**`a_b.py`**", "a_b.py"),
        ("__init__.py", "__init__.py"),
        ("[guide.md](https://example.org/guide) @user-a", "guide.md"),
        ("<code>parse</code> (#12)", "parse"),
        ("`parse` / `E101`", "parse"),
        ("a.py needs a rewrite", "a.py"),
        ("🚧 Dialog WIP @user-a", "Dialog"),
        ("Dialog - done in #12", "Dialog"),
        ("Dialog: @user-a", "Dialog"),
        ("3. Dialog", "Dialog"),
        ("Docs: explain the flags", "Docs: explain the flags"),
        ("Add a command for review", "Add a command for review"),
        ("`@scope/package`", "@scope/package"),
        ("C++ &amp; C#", "C++ & C#"),
        ("#12", "#12"),
        ("other/repo#12", "other/repo#12"),
        ("#12 Faster start-up", "#12 Faster start-up"),
    ],
)
def test_a_label_is_the_name_without_markup_or_notes(line, label):
    assert labels(f"- [ ] {line}") == [label]


def test_every_kind_of_box_and_bullet_is_read():
    items = read("* [X] a\n+ [x] b\n1) [ ] c\n- [] d\n-   [\u00a0] e\n- ~~[ ] f~~").items
    assert [(item.checked, item.struck) for item in items] == [(True, False)] * 2 + [(False, False)] * 3 + [
        (False, True)
    ]


def test_an_item_knows_its_line_whatever_ends_the_lines():
    item = read("intro\r\n\r<details>\n<summary>Big (2)</summary>\n- [ ] a\r\n- [ ] b \n</details>").items[1]
    assert (item.line, item.source, item.group) == (5, "- [ ] b ", "Big")


def test_groups_are_headings_captions_and_bullets():
    body = "# One\n- [ ] a\n\n**Two**\n- [ ] b\n- three\n  - [ ] c\n- [ ] four\n  - [ ] d"
    assert [(item.group, item.parent) for item in read(body).items] == [
        ("One", False),
        ("Two", False),
        ("three", False),
        ("Two", True),
        ("four", False),
    ]


def test_bullets_marked_with_emoji_are_a_checklist_where_there_is_no_other():
    body = "- ✅ a\n- ❌ b\n- :white_check_mark: c\n"
    assert [(item.label, item.checked) for item in read(body).items] == [
        ("a", True),
        ("b", False),
        ("c", True),
    ]
    assert labels(body + "\n- [ ] d") == ["d"]


@pytest.mark.parametrize(
    ("cell", "checked"),
    [
        ("[x]", True),
        ("[ ]", False),
        ("Done", True),
        ("not done", False),
        ("✔️", True),
        ("🚧", False),
        ("", False),
    ],
)
def test_a_status_cell_ticks_a_row(cell, checked):
    assert read(f"| File | Status |\n|-|-|\n| a.py | {cell} |\n| b.py | |").items[0].checked is checked


def test_a_table_of_boxes_needs_no_known_heading_and_is_done_when_every_column_is():
    body = "| Model | Flax | Torch |\n|-|-|-|\n| BERT | [x] | [x] |\n| T5 | ✅ | ❌ |"
    assert [(item.label, item.checked) for item in read(body).items] == [("BERT", True), ("T5", False)]


def test_a_table_gives_groups_owners_and_pull_requests():
    body = (
        "| Area | Task | Reviewer | Owner | PR |\n|-|-|-|-|-|\n"
        "| UI | Menu | @maint-a | user-a | #10 |\n| | Tabs | @maint-a | TBD | |\n| IO | Zip | | @user-b | |"
    )
    reading = read(body, pulls=[{"body": ""}])
    assert [item.group for item in reading.items] == ["UI", "UI", "IO"]
    assert holders(reading) == {"Menu": {"user-a"}, "Zip": {"user-b"}}
    assert covered(reading) == {"Menu": {10}}


def test_a_table_that_repeats_the_task_list_adds_no_items():
    assert labels("- [ ] Menu\n- [x] Tabs\n\n| Task | Status |\n|-|-|\n| Menu | open |\n| Tabs | done |") == [
        "Menu",
        "Tabs",
    ]


@pytest.mark.parametrize(
    ("note", "owners"),
    [
        ("(@user-a, @user-b)", {"user-a", "user-b"}),
        ("~~@user-a~~ @user-b", {"user-b"}),
        ("(owner: `@nobody`)", None),
        ("(cc @user-a)", None),
        ("@user-a (mentor: @maint-a)", {"user-a"}),
        ("use `@property` here", None),
        ("ask @example/team", None),
        ("write to me@example.org", None),
        ("\n  - assigned to @user-a", {"user-a"}),
    ],
)
def test_owners_on_a_line(note, owners):
    assert holders(read(f"- [ ] `Menu` {note}")).get("Menu") == owners


def test_native_sub_issues_are_items_with_their_assignees():
    subs = [
        {"number": 5, "title": "Port the menu", "assignees": ["user-a"]},
        {"number": 6, "state": "closed"},
    ]
    reading = read("- [ ] #6", sub_issues=subs)
    assert [(item.label, item.issue) for item in reading.items] == [
        ("#6", Ref("example/project", 6)),
        ("#5 Port the menu", Ref("example/project", 5)),
    ]
    assert holders(reading) == {"#5": {"user-a"}}


@pytest.mark.parametrize(
    ("comment", "added"),
    [
        ("maint-a: The list continues:\n- [ ] `c`", ["c"]),
        ("maint-a: - [ ] `c`\n- [x] `d`", ["c", "d"]),
        ("maint-a: I missed one:\n- [x] `a`\n- [ ] `c`", ["c"]),
        ("maint-a: Remaining models (the body hit its limit):\n- [ ] `c`\n- [ ] `d`", ["c", "d"]),
        ("maint-a: Status:\n- [x] `a`\n- [ ] `b`", []),
        ("maint-a: Before the release:\n- [ ] write the release notes", []),
        ("user-a: The list continues:\n- [ ] `c`", []),
        (f"maint-a: {STATUS_MARKER}\nThe list continues:\n- [ ] `c`", []),
        ({"author": "maint-a", "body": "- [ ] `c`", "minimized": True}, []),
        ({"author": "helper[bot]", "association": "MEMBER", "body": "- [ ] `c`"}, []),
    ],
)
def test_only_a_maintainer_continues_the_list(comment, added):
    assert labels("- [ ] `a`\n- [ ] `b`", [comment]) == ["a", "b", *added]


def test_the_definition_names_further_maintainers():
    definition = Definition(maintainers=("User-A",))
    assert labels("- [ ] `a`", ["user-a: - [ ] `c`"], definition=definition) == ["a", "c"]


def test_keys_are_unique_and_survive_reordering():
    groups = ["## Flax\n- [ ] BERT\n- [ ] T5\n", "## Torch\n- [ ] BERT\n- [ ] X (new)\n- [ ] X (old)\n"]
    keys = [
        {(i.group, i.source): i.key for i in read("".join(order)).items} for order in (groups, groups[::-1])
    ]
    assert keys[0] == keys[1]
    assert len(set(keys[0].values())) == 5


def test_identical_lines_still_get_their_own_keys_and_names():
    items = read("- [ ] a\n- [ ] a\n- [ ] a (2)").items
    assert len({item.key for item in items}) == len({item.claim_name for item in items}) == 3
