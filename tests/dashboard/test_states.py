"""What the page says about its data: stored, snapshot, failed, incomplete or unreadable."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from collector.board import build_board
from collector.reading.version import RULES_VERSION
from collector.store.save import save_board
from collector.text import ago
from collector.usecases.loading import snapshot_board
from dashboard.settings import Failure, RefreshCall
from tests.support import scenarios
from tests.support.boards import board_of, code_of, write_db
from tests.support.pages import AS_OF, DIFFUSERS, FREE, said, table, tracker, write_diffusers

LOCAL = RefreshCall(folder=".", issue=None, own=(), shared=())


def test_with_nothing_stored_the_snapshot_shows_under_its_banner(draw, tmp_path):
    app = draw(tmp_path / "db", settings={"as_of": None})
    banner = app.info[0].value
    assert snapshot_board().as_of.date().isoformat() in banner
    assert "reconstructed" in banner
    assert "partial" in banner
    assert "scripts still have the old pattern" in app.header[0].value
    assert not list(tmp_path.iterdir()), "the snapshot never enters a database"


def test_the_snapshot_keeps_its_own_date_and_offers_no_claim_body_or_source(draw, tmp_path):
    app = draw(tmp_path / "db", "triage", settings={"as_of": None})
    assert "Due 2026-09-01 (in 9 days)" in said(app)
    assert not app.code
    app = draw(tmp_path / "db", "find", item=FREE)
    assert "offers no comment to copy" in said(app)
    assert not [block for block in app.code if "would like to take" in block.value]
    app = draw(tmp_path / "db", "item", item=FREE)
    assert "[Permalink](https://github.com/huggingface/diffusers/blob/58eb52c0" in said(app)
    assert not app.code
    assert "The snapshot holds no patches" in said(app)
    assert app.get("vega_lite_chart")


def test_the_snapshot_never_stands_in_for_another_tracker(draw, tmp_path):
    app = draw(tmp_path / "db", settings={"tracker": "acme/widgets#1"})
    assert "Nothing is stored for this tracker yet" in said(app)
    assert "snapshot" not in said(app)


def test_stored_data_replaces_the_snapshot_without_a_restart(draw, tmp_path):
    app = draw(tmp_path / "db")
    assert "snapshot" in said(app)
    write_diffusers(tmp_path / "db")
    assert "snapshot" not in said(app.run())


def test_a_failed_refresh_is_told_until_newer_data_arrives(draw, tmp_path):
    write_diffusers(tmp_path / "db")
    failure = Failure(tracker=DIFFUSERS, message="GitHub is away.", refreshed_at=AS_OF)
    app = draw(tmp_path / "db", settings={"refresh": LOCAL, "failure": failure})
    assert "refresh failed, so this is the data stored on 2026-08-23 00:00 UTC.** GitHub is away." in said(
        app
    )
    write_diffusers(tmp_path / "db", scenarios.load("diffusers-8384") | {"as_of": "2026-08-24T00:00:00Z"})
    assert "refresh failed" not in said(app.run())


def test_only_the_launcher_gives_the_page_a_refresh_button(draw, diffusers_db, monkeypatch):
    monkeypatch.setenv("PARTOF_DB", str(diffusers_db))
    unlaunched = draw()
    assert "12 of 25" in unlaunched.header[0].value
    assert not unlaunched.button
    assert [button.label for button in draw(diffusers_db, settings={"refresh": LOCAL}).button] == ["Refresh"]


def test_deadlines_are_measured_from_as_of(draw, diffusers_db):
    app = draw(diffusers_db, "triage", settings={"as_of": AS_OF + timedelta(days=8)})
    assert "Due 2026-09-01 (tomorrow)" in said(app)
    assert "as of 2026-08-31 00:00 UTC" in said(app)


@pytest.fixture(scope="module")
def two_db(tmp_path_factory):
    db = tmp_path_factory.mktemp("two") / "db"
    write_diffusers(db)
    write_db(db, tracker("- [ ] alpha\n- [x] beta"))
    return db


@pytest.mark.parametrize(
    "wanted", ["Acme/Widgets#1", "https://github.com/acme/widgets/issues/1#issuecomment-2"]
)
def test_a_tracker_is_found_in_any_letter_case_and_by_its_url(draw, two_db, wanted):
    assert draw(two_db, tracker=wanted).title[0].value == "Port the widgets"


@pytest.mark.parametrize("wanted", ["acme/widgets#2", "nonsense", "https://github.com/acme/widgets/pull/1"])
def test_an_unknown_tracker_is_never_replaced_by_another(draw, two_db, wanted):
    app = draw(two_db, "triage", tracker=wanted)
    assert f"“{wanted}” is not among the trackers" in said(app)
    assert [one.value for one in app.header] == ["All trackers"]


def test_the_home_view_sums_up_each_tracker(draw, two_db):
    failure = Failure(tracker="acme/widgets#1", message="GitHub is away.", refreshed_at=AS_OF)
    settings = {"refresh": LOCAL, "failure": failure}
    diffusers, widgets = table(draw(two_db, "trackers", settings=settings))
    assert "**13** of 25 scripts done" in diffusers
    assert "[5 urgent actions](./triage?tracker=huggingface/diffusers%238384)" in diffusers
    for words in (
        "Port the widgets",
        "**1** of 2 items done",
        "Nothing urgent",
        f"Refreshed {ago(AS_OF, datetime.now(UTC))}",
        "Refresh failed",
    ):
        assert words in widgets
    assert "failed" not in diffusers


def test_only_an_issues_address_can_be_followed(draw, two_db):
    app = draw(two_db, "trackers", settings={"refresh": LOCAL})
    for typed, answer in {
        "data/diffusers-8384.toml": "That is not an issue",
        "https://github.com/acme/widgets/pull/7": "acme/widgets#7 is a pull request",
        " ACME/widgets#1 ": "You follow [Port the widgets]",
    }.items():
        app.text_input[0].set_value(typed)
        assert answer in said(app.button[0].click().run())


@pytest.mark.parametrize(
    ("issue", "notice"), [({"state": "closed"}, "The tracker was closed"), ({"locked": True}, "is locked")]
)
def test_a_closed_or_locked_tracker_says_so_in_every_view_and_invites_no_claim(draw, tmp_path, issue, notice):
    stored = board_of(tracker("- [ ] alpha")).tracker
    thread = replace(stored.thread, issue=replace(stored.thread.issue, **issue))
    save_board(tmp_path / "db", build_board(replace(stored, thread=thread), AS_OF), rules=RULES_VERSION)
    for view in (None, "find", "triage", "item"):
        app = draw(tmp_path / "db", view, item="alpha")
        assert notice in app.error[0].value
        assert not app.code
        assert "How to take it" not in [link.proto.label for link in app.get("link_button")]
    assert "takes no claims" in said(draw(tmp_path / "db", "find"))


def test_the_burn_down_and_the_patches_arrive_behind_the_first_page(draw, tmp_path):
    scenario = scenarios.load("diffusers-8384")
    write_db(tmp_path / "db", scenario, code=code_of(scenario, {FREE: "old"}, history_pending=True))
    app = draw(tmp_path / "db")
    assert "The history is still being checked" in said(app)
    assert not app.get("vega_lite_chart")
    assert "Patches are written when" in said(draw(tmp_path / "db", "find", item=FREE))
    write_diffusers(tmp_path / "db")
    assert app.run().get("vega_lite_chart")


def test_a_named_definition_applies_without_a_refresh(draw, tmp_path):
    write_db(tmp_path / "db", tracker("- [ ] alpha"))
    (tmp_path / "own.toml").write_text('issue = "acme/widgets#1"\n[contributors]\ntext = "Be brief."')
    settings = {"tracker": "acme/widgets#1", "definition": str(tmp_path / "own.toml")}
    assert "Be brief." in said(draw(tmp_path / "db", "find", settings=settings, item="alpha"))


def test_an_incomplete_tracker_and_unchecked_code_are_flagged(draw, tmp_path):
    board = board_of(scenarios.load("diffusers-8384"))
    partial = replace(board.tracker, thread=replace(board.tracker.thread, complete=False))
    save_board(tmp_path / "db", replace(board, tracker=partial), rules=RULES_VERSION)
    page = said(draw(tmp_path / "db"))
    assert "The data is incomplete" in page
    assert "The code has not been checked yet" in page


def test_a_corrupt_database_gets_a_message_and_is_left_alone(draw, tmp_path):
    (tmp_path / "db").write_bytes(b"not a database" * 100)
    assert "corrupt or not a database" in draw(tmp_path / "db").error[0].value
    assert (tmp_path / "db").read_bytes() == b"not a database" * 100
