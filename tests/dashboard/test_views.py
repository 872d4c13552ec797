"""What each view says, drawn without a browser."""

import json
import re
from datetime import timedelta

import pytest
from msgspec.structs import replace

from collector.board import moves
from collector.records.code import Finding, HistoryPoint, Match, Verdict
from collector.records.definition import CheckSettings, Definition
from collector.usecases.loading import snapshot_board
from dashboard import charts, plot, tables
from dashboard.scene import Scene
from tests.support.boards import code_of, write_db
from tests.support.pages import (
    AS_OF,
    DECODER,
    FIXED_UNTICKED,
    FREE,
    HINTED,
    PATCH,
    UNLISTED,
    names,
    said,
    table,
    tracker,
    write_diffusers,
)

VIEWS = ("overview", "find", "triage", "item")
GITHUB = "https://github.com/huggingface/diffusers"
PATTERN = Definition(check=CheckSettings(regex="var "))


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(write_diffusers(tmp_path_factory.mktemp("scene") / "db"))


def to_copy(app):
    return [block.value for block in app.code]


def test_the_overview_counts_and_links_the_old_scripts_and_what_moved_them(draw, diffusers_db):
    app = draw(diffusers_db)
    page = said(app)
    assert app.header[0].value == "12 of 25 scripts still have the old pattern"
    assert "shows **11** of 23 lines unticked, and omits **2** of the old ones." in page
    assert "&show=Crashes) crashes today" in page
    lines = dict(zip(names(app), table(app), strict=True))
    assert {FREE, DECODER, *UNLISTED} <= set(lines)
    assert FIXED_UNTICKED not in lines
    for words in ("#issuecomment-5350916841)", "/pull/14542) not ready", f"{DECODER}#L3)", "In review"):
        assert words in lines[DECODER]
    assert [name for name, line in lines.items() if "Crashes today" in line] == [UNLISTED[1]]
    assert f"item={FIXED_UNTICKED}): fixed, in [bbbbbbbb]({GITHUB}/commit/{'b' * 40})" in page
    assert "the backlog is not shrinking" in page
    assert "added cogvideo/train_cogvideox_lora.py, with the old pattern" in page
    assert "Commit bbbbbbbb" not in page, "that was not this week"
    assert "Commit bbbbbbbb" in said(draw(diffusers_db, since="2025-05-19"))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("VQGAN", [UNLISTED[1]]),
        ("@ShoutOutUoadi325", [DECODER]),
        ("@shoutoutuoadi32", []),
        ("PR 14542", [DECODER]),
        ("pull request #14542", [DECODER]),
        ("PR 1454", []),
        (f"{GITHUB}/pull/14542/files#diff-1", [DECODER]),
        ("https://github.com/other/repo/pull/14542", []),
        (f"{GITHUB}/issues/8384#issuecomment-5350916841", [DECODER]),
        (f"{GITHUB}/blob/main/{FREE}#L7", [FREE]),
        (f"http://localhost:8501/item?tracker=a/b%231&item={FREE}", [FREE]),
        ("[(*", []),
    ],
)
def test_search_understands_what_people_type_and_paste(scene, query, expected):
    assert [row.name for row in tables.searched(scene, scene.rows, query)] == expected


@pytest.mark.parametrize(
    ("query", "expected", "words"),
    [
        ({"folder": "textual_inversion", "show": "Done"}, [FIXED_UNTICKED], "1 of 25 scripts"),
        ({"folder": "kandinsky2_2", "standing": "In review"}, [DECODER], "1 of 25 scripts"),
        ({"show": "Crashes"}, [UNLISTED[1]], "1 of 25 scripts"),
        ({"q": "PR 14542", "show": "Done"}, [], "[1 match is under another tab](./?tracker="),
        ({"q": "vqgan", "show": "x", "folder": "gone"}, [UNLISTED[1]], "asked for folder “gone”"),
        ({"standing": "Stale claim", "since": "soon"}, [], "asked for since “soon”"),
    ],
    ids=["done", "status", "crashes", "another-tab", "nonsense", "no-date"],
)
def test_filters_are_read_from_the_url(draw, diffusers_db, query, expected, words):
    app = draw(diffusers_db, **query)
    assert names(app) == expected
    assert words in said(app)


def test_overview_and_find_count_one_way_and_offer_what_the_check_cannot_judge(draw, tmp_path):
    scenario = tracker("- [ ] a.js\n- [ ] gone.js")
    code = code_of(scenario, {"a.js": "old", "b.js": "unknown", "c.js": "old"})
    write_db(tmp_path / "db", scenario, definition=PATTERN, code=code)
    app = draw(tmp_path / "db", show="Unknown")
    assert {one.label: one.value for one in app.metric} == {"Free": "1", "Ask first": "3"}
    assert "could not judge [1 file]" in said(app)
    assert "no code to check for [1 file]" in said(app)
    assert names(app) == ["gone.js", "b.js"]
    app = draw(tmp_path / "db", "find")
    assert "**1** free to take, and **3** to ask about first" in said(app)
    assert names(app) == ["a.js", "gone.js", "c.js", "b.js"]


def test_a_long_list_grows_on_request(draw, tmp_path):
    write_db(tmp_path / "db", tracker("\n".join(f"- [ ] part{n}" for n in range(20))))
    app = draw(tmp_path / "db", rows="x")
    assert len(names(app)) == 15
    assert len(names(app.button(key="more").click().run())) == 20
    assert app.query_params["rows"] == "20"


def test_the_burn_down_shows_what_is_left_and_each_change(scene):
    chart = charts.burn_down(scene.tracker.code, moves(scene.board), AS_OF)
    lines, marks = (layer.data for layer in chart.layer)
    assert lines.groupby("series")["files"].apply(list).to_dict() == {
        charts.OLD: [12, 11, 12, 12],
        charts.FIXED: [0, 1, 1],
        charts.ADDED: [0, 1, 1],
    }
    assert list(marks["change"]) == [f"{FIXED_UNTICKED} (bbbbbbbb)", f"{UNLISTED[0]} (cccccccc)"]


def test_find_chooses_nothing_for_the_visitor_and_points_to_matches_that_are_taken(draw, diffusers_db):
    app = draw(diffusers_db, "find", offer="decoder")
    assert names(app) == [FREE.replace("prior", "decoder")]
    assert "[1 match is not on offer](./?tracker=" in said(app)
    assert not to_copy(app)


def test_the_chosen_script_comes_with_texts_to_copy_and_its_patch(draw, diffusers_db):
    app = draw(diffusers_db, "find", item=FREE.rpartition("/")[2])
    claim, fix, patch, check, describe, title, description = to_copy(app)
    assert all(FREE in text for text in (claim, fix, check, describe, description))
    assert patch.splitlines() == PATCH.splitlines()
    assert "train_text_to_image_lora_prior.py" in title
    assert description.startswith("Part of #8384")
    assert "no-issue-needed" in app.warning[0].value


@pytest.mark.parametrize("view", ["find", "item"])
def test_a_script_without_a_patch_says_why(draw, diffusers_db, view):
    assert "No patch was written.** Its total comes" in said(draw(diffusers_db, view, item=UNLISTED[1]))


def test_a_taken_script_has_steps_only_for_its_holder_from_where_they_are(draw, diffusers_db):
    app = draw(diffusers_db, "find", item=DECODER)
    assert "not on offer" in said(app)
    assert not to_copy(app)
    app.text_input(key="login").set_value(" @ShoutOutUoadi325").run()
    assert "Due 2026-09-01 (in 9 days). The bot may close #14542" in app.warning[0].value.replace("\\", "")
    (comment,) = to_copy(app)
    assert "add the no-issue-needed label" in comment


def test_a_logins_deadlines_come_first_and_a_stale_claim_is_renewed(draw, tmp_path):
    write_db(tmp_path / "db", tracker("- [ ] alpha\n- [ ] beta", comments=[("ann", "I'll take alpha.")]))
    page = said(draw(tmp_path / "db", "find", login="ann"))
    assert page.index("Due 2026-09-12 (in 20 days). Your claim goes stale") < page.index("free to take")
    assert "item=beta&login=ann" in page
    assert "No claim or pull request by bob" in said(draw(tmp_path / "db", "find", login="bob"))
    app = draw(
        tmp_path / "db", "find", login="ann", item="alpha", settings={"as_of": AS_OF + timedelta(days=30)}
    )
    assert "went stale on 2026-09-12" in said(app)
    assert to_copy(app)[0] == "I am still working on `alpha`."


def test_triage_puts_the_urgent_first_and_answers_for_each_pull_request(draw, diffusers_db):
    app = draw(diffusers_db, "triage")
    headings = [heading.value.partition(" :")[0] for heading in app.subheader]
    assert headings[:2] == ["Would close the whole tracker (4)", "The bot is about to close (1)"]
    assert "Old, and missing from the checklist (2)" in headings
    assert "Due 2026-09-01 (in 9 days)" in said(app)
    assert said(app).count("Can it be merged?") == 5
    assert "the backlog is not shrinking" in said(app)
    diff, body = to_copy(app)
    assert "+    - [x] textual_inversion_sdxl.py" in diff
    assert body.startswith("## Context")


def test_triage_lists_the_claims_that_could_not_be_placed(draw, tmp_path):
    write_db(
        tmp_path / "db", tracker("- [ ] alpha\n- [ ] beta", comments=[("ann", "I'll take one of these.")])
    )
    app = draw(tmp_path / "db", "triage")
    assert "I'll take one of these." in said(app)
    assert "[[place]]\ncomment = 1\n" in to_copy(app)[0]


def test_a_hint_is_shown_as_one_with_its_source_its_rule_and_the_lines_that_settle_it(draw, tmp_path):
    write_db(tmp_path / "db", HINTED)
    (line,) = table(draw(tmp_path / "db", standing="Ask first"))
    assert "maybe [ann](https://github.com/acme/hinted/issues/1#issuecomment-1)" in line
    app = draw(tmp_path / "db", "item", item="alpha")
    assert "ann may have taken it" in app.warning[0].value
    (evidence,) = (one.value for one in app.expander[0].markdown)
    assert re.search(r"Sure\] Its box is not ticked.*Not sure\].*issuecomment-1\).* rule \w", evidence, re.S)
    assert 'items = ["alpha"]' in to_copy(draw(tmp_path / "db", "triage"))[0]


def test_each_script_of_the_snapshot_tells_one_story_in_its_finding_and_its_plot():
    rows = snapshot_board().rows
    assert len(rows) == 93
    for row in rows:
        finding, runs = row.file.finding, row.file.runs
        assert finding.crashes == ("crashes" in (finding.severity or "")[:12]), row.name
        if not runs:
            assert finding.crashes or finding.verdict in (Verdict.UNKNOWN, Verdict.NOT_APPLICABLE), row.name
            continue
        caption = plot.caption(plot.warmed(runs[0], plot.warms_up_at_first(runs[0])), "linear")
        numbers = r"planned for (\d+) steps?(?:,| and) takes (\d+)"
        assert re.findall(numbers, caption) == re.findall(numbers, finding.reason)[-1:], row.name
        if ends := re.search(r"stops near (\d+%)", finding.severity or ""):
            assert f"ends at {ends[1]}" in caption, row.name
        assert ("are the same" in caption) or finding.verdict is not Verdict.FIXED or finding.partial, (
            row.name
        )
        assert ("are the same" not in caption) or finding.verdict is not Verdict.OLD, row.name
        assert ("are the same" in caption) or "Nothing to fix" not in row.reason, row.name


def test_one_script_has_its_story_lines_review_patch_and_the_plot_of_its_finding(draw, diffusers_db):
    app = draw(diffusers_db, "item", item=DECODER)
    page = said(app)
    story = ["Listed on the tracker", "shoutoutuoadi325 claimed it", "acknowledged the", "opened #14542"]
    assert sorted(story, key=page.index) == story
    assert to_copy(app)[0] == "3  total = epochs * steps"
    assert to_copy(app)[1].splitlines() == PATCH.splitlines()
    assert "The bot will close it on 2026-09-01" in page
    assert f"{DECODER}#L3)" in page
    assert "planned for 16 steps and takes 8. The rate ends at 50% of its peak, where 0% is intended" in page
    assert json.loads(app.get("vega_lite_chart")[0].proto.spec)["encoding"]["strokeDash"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"processes": "1"}, "The two curves are the same"),
        ({"processes": "1", "warmup": "true"}, "The curves differ"),
        ({"schedule": "constant"}, "The two curves are the same"),
        ({"accumulation": "1"}, "no run of this script with those two settings"),
        ({"processes": "3"}, "asked for processes “3”"),
    ],
    ids=["processes", "warm-up", "schedule", "no-run", "no-such-setting"],
)
def test_the_plot_follows_its_controls(draw, diffusers_db, query, expected):
    assert expected in said(draw(diffusers_db, "item", item=DECODER, **query))


@pytest.mark.parametrize("view", ["find", "item"])
def test_a_link_to_an_unknown_script_shows_no_other(draw, diffusers_db, view):
    app = draw(diffusers_db, view, item="gone.py")
    assert "“gone.py” is not on this tracker" in said(app)
    assert not app.code


def test_an_item_that_is_an_issue_shows_its_title(draw, tmp_path):
    write_db(
        tmp_path / "db", tracker("- [ ] #7\n- [ ] #8", issues=[{"number": 7, "title": "Port the parser"}])
    )
    assert "[#7 Port the parser]" in table(draw(tmp_path / "db", q="parser"))[0]


def test_a_tracker_without_a_check_hides_what_it_lacks(draw, tmp_path):
    write_db(tmp_path / "db", tracker("- [x] alpha\n- [ ] beta"))
    assert draw(tmp_path / "db").header[0].value == "1 of 2 items left"
    for view in VIEWS:
        app = draw(tmp_path / "db", view, item="beta")
        assert not {"Burn-down", "What the code says", "Learning rate"} & {card.label for card in app.card}
        assert not [word for word in ("pattern", "script", "verdicts") if f" {word}" in said(app).lower()]


def test_a_pattern_check_counts_matches_everywhere_and_has_no_plot(draw, tmp_path):
    scenario = tracker("- [ ] a.js\n- [x] lib/b.js\n- [x] ~~lib/deleted.js~~")
    finding = Finding(verdict=Verdict.OLD, reason="It matches.", matches=(Match(3, "var"), Match(9, "var")))
    first = HistoryPoint(date=AS_OF - timedelta(days=20), commit="a" * 40, old=1, fixed=0, match_count=5)
    history = (first, replace(first, date=AS_OF, commit="b" * 40, match_count=2))
    code = code_of(scenario, {"a.js": finding, "lib/b.js": "fixed"}, counts_matches=True, history=history)
    write_db(tmp_path / "db", scenario, definition=PATTERN, code=code)
    app = draw(tmp_path / "db")
    assert app.header[0].value == "1 of 3 items still has the old pattern (2 matches)"
    assert "2\N{NO-BREAK SPACE}matches" in table(app)[0]
    assert "From 5 matches to 2" in said(app)
    assert len(app.get("vega_lite_chart")) == 2
    assert "took the matches from 5 to 2" in app.expander[0].markdown[0].value
    assert app.get("progress")[0].proto.text.endswith("2 matches left")
    assert app.selectbox(key="folder").options == ["(top level)", "lib"]
    app = draw(tmp_path / "db", "item", item="a.js")
    assert "a.js#L3), [9](" in said(app)
    assert "Learning rate" not in {card.label for card in app.card}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "Only prose.",
            ["nothing to follow yet", "Nothing is free", "There is no checklist", "no item to look"],
        ),
        ("- [x] alpha", ["Every item is done", "No work is left", "needs no correction", "Choose an item"]),
    ],
    ids=["no-checklist", "all-done"],
)
def test_every_view_has_an_empty_state(draw, tmp_path, body, expected):
    write_db(tmp_path / "db", tracker(body))
    app = draw(tmp_path / "db")
    for view, words in zip(VIEWS, expected, strict=True):
        assert words in said(app.switch_page(f"views/{view}.py").run())


def test_files_are_counted_where_an_item_is_a_folder(draw, tmp_path):
    scenario = tracker("- [ ] src/lib/\n- [ ] src/app/")
    code = code_of(scenario, {"src/lib/a.py": "old", "src/lib/b.py": "old", "src/app/c.py": "fixed"})
    write_db(tmp_path / "db", scenario, definition=Definition(check=CheckSettings(regex="x")), code=code)
    assert draw(tmp_path / "db").header[0].value == "2 files still have the old pattern, in 1 of 2 items"
