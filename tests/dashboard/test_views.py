"""What each view says, drawn without a browser."""

import json
from datetime import timedelta

import pytest

from collector.records.definition import CheckSettings, Definition
from dashboard import charts
from tests.support import scenarios
from tests.support.boards import code_of, write_db
from tests.support.pages import (
    AS_OF,
    DECODER,
    FIXED_UNTICKED,
    FREE,
    UNLISTED,
    said,
    tracker,
    write_diffusers,
)

VIEWS = ("overview", "find", "triage", "item")


def names(app):
    table = app.dataframe[0].value
    return [f"examples/{place}/{name}" for name, place in zip(table["name"], table["place"], strict=True)]


def to_copy(app):
    return [block.value for block in app.code]


def test_the_first_screen_counts_and_names_the_old_scripts(draw, diffusers_db):
    app = draw(diffusers_db)
    assert app.header[0].value == "12 of 25 scripts still have the old pattern"
    assert "shows **11** of 23 lines unticked, and omits **2**" in said(app)
    assert {FREE, DECODER, *UNLISTED} <= set(names(app))
    assert FIXED_UNTICKED not in names(app)
    assert "train_vqgan.py" in said(app), "the names are real text too"


def test_the_table_links_claims_pull_requests_and_code(draw, diffusers_db):
    line = draw(diffusers_db, q="14542").dataframe[0].value.squeeze()
    assert line["claim"].endswith("/issues/8384?label=shoutoutuoadi325#issuecomment-5350916841")
    assert "/pull/14542?" in line["pull"]
    assert line["code"].endswith(f"{DECODER}#L3")
    assert (line["verdict"], line["status"]) == ("Old", "In review")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"q": "VQGAN"}, [UNLISTED[1]]),
        ({"q": "primorlee"}, ["examples/unconditional_image_generation/train_unconditional.py"]),
        ({"folder": "vqgan"}, [UNLISTED[1]]),
        ({"folder": "textual_inversion", "show": "Done"}, [FIXED_UNTICKED]),
        ({"folder": "kandinsky2_2", "status": "In review"}, [DECODER]),
        ({"q": "vqgan", "show": "nonsense", "status": "nonsense", "folder": "nonsense"}, [UNLISTED[1]]),
    ],
    ids=["name", "login", "folder", "done", "status", "nonsense"],
)
def test_filters_are_read_from_the_url(draw, diffusers_db, query, expected):
    assert names(draw(diffusers_db, **query)) == expected


def test_files_that_the_check_cannot_judge_are_counted_and_can_be_listed(draw, tmp_path):
    scenario = tracker("- [ ] a.js\n- [ ] b.js")
    code = code_of(scenario, {"a.js": "old", "b.js": "unknown"})
    write_db(tmp_path / "db", scenario, definition=Definition(check=CheckSettings(regex="var ")), code=code)
    app = draw(tmp_path / "db", show="Unknown")
    assert "could not judge 1" in said(app)
    assert list(app.dataframe[0].value["name"]) == ["b.js"]


def test_a_filter_that_matches_nothing_says_so(draw, diffusers_db):
    app = draw(diffusers_db).text_input(key="q").set_value("[(*").run()
    assert not app.dataframe
    assert "No script matches these filters" in said(app)


def test_the_overview_tells_of_fixes_newcomers_and_the_week(draw, diffusers_db):
    page = said(draw(diffusers_db))
    assert "1 fixed, and 1 new with the old pattern" in page
    assert "added cogvideo/train_cogvideox_lora.py, with the old pattern" in page
    assert "Commit bbbbbbbb" not in page, "that was not this week"


def test_the_burn_down_shows_what_is_left_and_each_change(tmp_path):
    code = write_diffusers(tmp_path / "db").tracker.code
    lines, marks = (layer.data for layer in charts.burn_down(code, AS_OF).layer)
    assert lines.groupby("series")["files"].apply(list).to_dict() == {
        charts.OLD: [12, 11, 12, 12],
        charts.FIXED: [0, 1, 1],
        charts.ADDED: [0, 1, 1],
    }
    assert list(marks["change"]) == [f"{FIXED_UNTICKED} (bbbbbbbb)", f"{UNLISTED[0]} (cccccccc)"]


def test_free_listed_scripts_are_offered_before_those_to_ask_about(draw, diffusers_db):
    app = draw(diffusers_db, "find")
    marks = list(app.dataframe[0].value["choose"])
    assert marks[-3:] == ["Take", "Ask first", "Ask first"]
    assert names(app)[-2:] == list(UNLISTED)
    assert DECODER not in names(app)


def test_the_chosen_script_comes_with_texts_to_copy(draw, diffusers_db):
    app = draw(diffusers_db, "find").selectbox(key="picked").set_value(FREE).run()
    claim, command, title, description = to_copy(app)
    assert app.query_params["item"] == FREE
    assert FREE in claim
    assert command.startswith(f"partof explain {FREE}")
    assert "train_text_to_image_lora_prior.py" in title
    assert description.startswith("Part of #8384")
    assert "no-issue-needed" in app.warning[0].value


def test_a_link_to_a_script_that_has_been_taken_offers_no_claim(draw, diffusers_db):
    app = draw(diffusers_db, "find", item=DECODER)
    assert app.selectbox(key="picked").value == DECODER
    assert "not on offer" in said(app)
    assert not to_copy(app)


def test_a_login_shows_that_persons_work_and_fills_in_their_links(draw, diffusers_db):
    app = draw(diffusers_db, "find", login=" @ShoutOutUoadi325")
    assert "The bot may close it from 2026-09-01 (in 9 days)" in said(app)
    assert "#issuecomment-5350916841" in to_copy(app)[-1]
    assert "(link to" not in to_copy(app)[-1]
    assert "No claim or pull request by nobody" in said(app.text_input(key="login").set_value("nobody").run())


def test_a_claim_shows_when_it_goes_stale(draw, tmp_path):
    write_db(tmp_path / "db", tracker("- [ ] alpha\n- [ ] beta", comments=[("ann", "I'll take alpha.")]))
    assert "goes stale on **2026-09-12 (in 20 days)**" in said(draw(tmp_path / "db", "find", login="ann"))
    later = {"as_of": AS_OF + timedelta(days=30)}
    assert "went stale on 2026-09-12" in said(draw(tmp_path / "db", "find", login="ann", settings=later))


def test_triage_puts_the_urgent_first_and_unlisted_files_in_one_group(draw, diffusers_db):
    app = draw(diffusers_db, "triage")
    headings = [heading.value.partition(" :")[0] for heading in app.subheader]
    assert headings[:2] == ["Would close the whole tracker (4)", "The bot is about to close (1)"]
    assert "Old, and missing from the checklist (2)" in headings
    assert "Due 2026-09-01 (in 9 days)" in said(app)
    diff, body = to_copy(app)
    assert "+    - [x] textual_inversion_sdxl.py" in diff
    assert body.startswith("## Context")
    assert "train_vqgan.py" in body


def test_triage_lists_the_claims_that_could_not_be_placed(draw, tmp_path):
    write_db(
        tmp_path / "db", tracker("- [ ] alpha\n- [ ] beta", comments=[("ann", "I'll take one of these.")])
    )
    page = said(draw(tmp_path / "db", "triage"))
    assert "could not be placed (1)" in page
    assert "I'll take one of these." in page


def test_one_script_has_its_story_its_lines_and_its_plot(draw, diffusers_db):
    app = draw(diffusers_db, "item", item=DECODER)
    page = said(app)
    story = ["Listed on the tracker", "shoutoutuoadi325 claimed it", "acknowledged", "opened #14542"]
    assert sorted(story, key=page.index) == story
    assert to_copy(app) == ["3  total = epochs * steps"]
    assert f"{DECODER}#L3)" in page
    assert "planned for 16 steps and takes 8. The rate ends at 50% of its peak, where 0% is intended" in page
    assert json.loads(app.get("vega_lite_chart")[0].proto.spec)["encoding"]["strokeDash"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"processes": "1"}, "The two curves are the same"),
        ({"schedule": "constant"}, "The two curves are the same"),
        ({"accumulation": "1"}, "With these settings the script crashes"),
    ],
    ids=["processes", "schedule", "no-run"],
)
def test_the_plot_follows_its_controls(draw, diffusers_db, query, expected):
    assert expected in said(draw(diffusers_db, "item", item=DECODER, **query))


def test_a_link_to_an_unknown_script_says_so(draw, diffusers_db):
    assert "in this link is not on the tracker" in said(draw(diffusers_db, "item", item="gone.py"))


def test_items_of_the_same_name_can_each_be_chosen(draw, tmp_path):
    write_db(tmp_path / "db", tracker("## Old\n- [x] parser\n## New\n- [ ] parser"))
    app = draw(tmp_path / "db", "item")
    assert "under New, not ticked" in said(app)
    assert "under Old, ticked" in said(app.selectbox(key="picked").select_index(0).run())


def test_an_item_that_is_an_issue_shows_its_title(draw, tmp_path):
    write_db(
        tmp_path / "db", tracker("- [ ] #7\n- [ ] #8", issues=[{"number": 7, "title": "Port the parser"}])
    )
    assert list(draw(tmp_path / "db", q="parser").dataframe[0].value["name"]) == ["#7 Port the parser"]


def test_a_tracker_without_a_check_hides_what_it_lacks(draw, tmp_path):
    write_db(tmp_path / "db", tracker("- [x] alpha\n- [ ] beta"))
    app = draw(tmp_path / "db")
    assert app.header[0].value == "1 of 2 items left"
    assert not {"verdict", "code"} & set(app.dataframe[0].value)
    for view in VIEWS:
        app.switch_page(f"views/{view}.py").run()
        assert not {"Burn-down", "What the code says", "Learning rate"} & {card.label for card in app.card}
        assert not [word for word in ("pattern", "script", "verdict") if f" {word}" in said(app).lower()]


def test_a_pattern_check_has_verdicts_and_no_plot(draw, tmp_path):
    scenario = tracker("- [ ] a.js")
    definition = Definition(check=CheckSettings(regex="var "))
    write_db(tmp_path / "db", scenario, definition=definition, code=code_of(scenario, {"a.js": "old"}))
    assert draw(tmp_path / "db").header[0].value == "1 of 1 file still has the old pattern"
    cards = {card.label for card in draw(tmp_path / "db", "item").card}
    assert "What the code says" in cards
    assert "Learning rate" not in cards


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "Only prose.",
            ["nothing to follow yet", "Nothing is free", "There is no checklist", "no item to look"],
        ),
        ("- [x] alpha", ["Every item is done", "No work is left", "needs no correction", "box is ticked"]),
    ],
    ids=["no-checklist", "all-done"],
)
def test_every_view_has_an_empty_state(draw, tmp_path, body, expected):
    write_db(tmp_path / "db", tracker(body))
    app = draw(tmp_path / "db")
    for view, words in zip(VIEWS, expected, strict=True):
        assert words in said(app.switch_page(f"views/{view}.py").run())


def test_every_view_draws_every_kind_of_tracker(draw, tmp_path):
    kinds = (
        "issue-references",
        "numbered-table-chinese",
        "details-continued-in-comment",
        "rule-codes-struck",
    )
    boards = [write_db(tmp_path / "db", scenarios.load(name)) for name in kinds]
    app = draw(tmp_path / "db")
    for board in boards:
        issue = board.tracker.thread.issue
        app.selectbox(key="tracker").set_value(str(issue.ref)).run()
        for view in VIEWS:
            assert not app.switch_page(f"views/{view}.py").run().exception
            assert f"[{issue.repo}#{issue.number}]({issue.url})" in said(app)


def test_files_are_counted_where_an_item_is_a_folder(draw, tmp_path):
    scenario = tracker("- [ ] src/lib/\n- [ ] src/app/")
    code = code_of(scenario, {"src/lib/a.py": "old", "src/lib/b.py": "old", "src/app/c.py": "fixed"})
    write_db(tmp_path / "db", scenario, definition=Definition(check=CheckSettings(regex="x")), code=code)
    assert draw(tmp_path / "db").header[0].value == "2 files still have the old pattern, in 1 of 2 items"


def test_a_link_may_name_a_script_by_the_end_of_its_path(draw, diffusers_db):
    assert FREE in to_copy(draw(diffusers_db, "find", item=FREE.rpartition("/")[2]))[0]
