"""The page in real Chromium, served by the real command."""

import csv
import os
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from msgspec.structs import replace

from collector.board import build_board
from collector.reading.version import RULES_VERSION
from collector.records.code import Finding, Note, Verdict
from collector.records.definition import CheckSettings, Contributors, Definition
from collector.store.save import save_board
from tests.support import scenarios
from tests.support.boards import board_of, code_of, write_db
from tests.support.browser import chromium, running_page, visit
from tests.support.pages import (
    AS_OF,
    DECODER,
    DIFFUSERS,
    FREE,
    HINTED,
    HOSTILE,
    PATCH,
    tracker,
    write_diffusers,
)
from tests.support.standin import serve
from tests.support.visitor import STILL, Visitor, contrast, expect

pytestmark = pytest.mark.browser

OVERVIEW, TRIAGE, HOME = (
    "12 of 25 scripts still have the old pattern",
    "What needs a maintainer",
    "All trackers",
)
FREE_NAME, DECODER_NAME = (path.rpartition("/")[2] for path in (FREE, DECODER))
# Back, Forward and reload are half of a journey's cost, so only CI tries them at every step of every way.
THOROUGH = bool(os.environ.get("PARTOF_REQUIRE_ALL"))
# These pages live for seconds, so optimising their code only costs time.
SHORT_LIVED = (
    "--js-flags=--max-optimized-bytecode-size=0 --no-maglev --single-threaded-gc --min-semi-space-size=64"
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Started in a folder that holds another app's files, which must have no effect."""
    folder = tmp_path_factory.mktemp("site")
    for name in ("dashboard.py", "streamlit.py", "collector.py"):
        (folder / name).write_text("raise SystemExit('a file in the working folder was run')")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/config.toml").write_text("[server]\nsslCertFile = 'missing.pem'")
    db = folder / "page.db"
    write_diffusers(db, history=())  # The journeys pass the overview often, and a chart is slow to load.
    write_hostile(db)
    write_db(db, HINTED)
    with serve(tracker("- [ ] alpha\n- [ ] beta")) as github:
        options = ("--db", "page.db", "--as-of", "2026-08-23", "--no-code", "--api-url", github.url)
        with running_page("serve", *options, cwd=folder) as server:
            server.github = github
            yield server
            server.process.terminate()
            assert server.process.wait(60) == 0 or os.name != "posix"
            assert "Traceback" not in server.messages()


@pytest.fixture(scope="module")
def page(site):
    """One tab for all the tests, since a new one compiles Streamlit's front end again."""
    with (
        chromium(SHORT_LIVED) as browser,
        visit(browser, f"{site.url}/trackers", touch=True, script=STILL) as tab,
    ):
        yield tab
        assert tab.outside == [], "no usage statistics, and nothing else from elsewhere"


@pytest.fixture
def visitor(page):
    return Visitor(page)


def write_hostile(db):
    path = f"src/{HOSTILE.replace('/', '-')}/x.py"
    pull = {"number": 2, "title": HOSTILE, "author": HOSTILE, "body": "Fixes #1", "files": ["src/a.py"]}
    comments = [(HOSTILE, "I'll take a.py"), ("ann", f"I'll take one. {HOSTILE}")]
    body = "- [ ] src/a.py\n- [ ] ``` " + HOSTILE + " ```"
    scenario = tracker(body, repo="acme/hostile", title=HOSTILE, comments=comments, pulls=[pull])
    finding = Finding(verdict=Verdict.OLD, reason=HOSTILE, fix=HOSTILE, notes=(Note("n", HOSTILE, 1),))
    definition = Definition(check=CheckSettings(regex="x"), contributors=Contributors(text=HOSTILE))
    code = code_of(scenario, {"src/a.py": finding, path: finding})
    stored = board_of(scenario, definition=definition, code=code).tracker
    pulls = tuple(replace(one, url="javascript:alert(1)") for one in stored.thread.pulls)
    stored = replace(stored, thread=replace(stored.thread, pulls=pulls))
    save_board(db, build_board(stored, AS_OF), rules=RULES_VERSION)


@pytest.mark.parametrize("way", ["phone", "keyboard", *["mouse"] * THOROUGH])
def test_a_contributor_reaches_a_claim_and_a_patch_and_a_maintainer_the_deadline_and_checklist(page, way):
    visitor = Visitor(page, way)
    step = visitor.step if THOROUGH else visitor.follow
    visitor.jump("/", OVERVIEW, tracker=DIFFUSERS)
    step("Find a script", "Find a script")
    (visitor.step if way == "phone" else step)(FREE_NAME, FREE_NAME)
    assert visitor.query == {"tracker": DIFFUSERS, "item": FREE}
    assert claimed_by(visitor.copy("comment")) == [FREE]
    assert visitor.download("Download the patch") == PATCH.encode()

    step("Triage", TRIAGE)
    assert visitor.query == {"tracker": DIFFUSERS}
    deadline = page.locator(".st-key-group-auto_close")
    expect(deadline).to_contain_text("Due 2026-09-01 (in 9 days)")
    expect(deadline.get_by_role("link", name="#14542")).to_have_attribute("href", re.compile("/pull/14542"))
    body = visitor.copy("corrected issue body")
    assert body.startswith("## Context\n")
    assert "\n    - [x] textual_inversion_sdxl.py\n" in body
    for kind in ("inserted", "deleted", "unchanged"):
        assert contrast(page.locator(f".token.{kind}.line").first) >= 4.5


def claimed_by(comment):
    """The items that the comment takes, once it is posted on the tracker."""
    scenario = scenarios.load("diffusers-8384")
    posted = {"id": 1, "author": "newcomer", "body": comment, "created_at": scenario["as_of"]}
    scenario["comments"].append(posted)
    rows = board_of(scenario, as_of=AS_OF + timedelta(days=1)).rows
    return [row.name for row in rows for held in row.claims if held.claim.login == "newcomer"]


def test_filters_and_settings_live_in_the_address_through_back_and_ticks_of_the_timer(visitor, page):
    visitor.jump("/", OVERVIEW, tracker=DIFFUSERS, folder="kandinsky2_2", standing="Gone")
    expect(page).not_to_have_url(re.compile("Gone"))
    visitor.reads("The link asked for standing “Gone”")
    page.get_by_role("textbox", name="Search").fill("PR 14542")
    # As in a tap, the box loses the focus and the link is pressed at one moment.
    page.get_by_role("link", name=DECODER_NAME).first.evaluate("link => { link.focus(); link.click() }")
    visitor.sees(DECODER_NAME)
    visitor.reads("planned for 16 steps and takes 8")
    page.get_by_role("radio", name="1", exact=True).first.click()
    visitor.reads("With 1 process and")

    entries = visitor.history
    page.get_by_role("link", name="Triage").evaluate(
        "link => { addEventListener('popstate', () => tick(), {once: true}); tick(); link.click() }"
    )
    visitor.sees(TRIAGE)
    assert (visitor.history, visitor.query) == (entries + 1, {"tracker": DIFFUSERS})
    page.go_back()
    visitor.reads("With 1 process and")
    assert visitor.query == {"tracker": DIFFUSERS, "item": DECODER, "processes": "1"}
    page.go_back()
    visitor.reads("1 of 25 scripts.")
    assert visitor.query == {"tracker": DIFFUSERS, "folder": "kandinsky2_2", "q": "PR 14542"}

    visitor.jump("/", "3 of 4 items left", tracker="acme/hinted#1")
    expect(page.get_by_role("textbox", name="Search")).to_have_value("")
    assert visitor.query == {"tracker": "acme/hinted#1"}


def test_a_link_gains_its_tracker_spans_ask_first_with_status_free_and_opens_at_the_top(visitor, page):
    before = visitor.history
    visitor.jump("/", OVERVIEW, status="Free", folder="vqgan")
    expect(page).to_have_url(re.compile(r"^(?!.*status=).*standing=Free&standing=Ask"))
    visitor.reads("1 of 25 scripts.")
    assert (visitor.history, visitor.query["tracker"]) == (before + 1, DIFFUSERS)

    main = page.locator(".stMain")
    assert main.evaluate("main => (main.scrollTo(0, 9999), main.scrollTop)") > 100
    page.get_by_role("link", name="Overview").evaluate("link => link.click()")
    visitor.reads("12 of 25 scripts.")
    assert main.evaluate("main => main.scrollTop") == 0, "a long view opens at its top"


def test_a_typed_address_opens_its_tracker_where_a_hint_is_settled_by_one_choice(visitor, page, site):
    page.goto(f"{site.url}/triage?tracker=ACME/Hinted#1")
    visitor.sees(TRIAGE)
    visitor.reads("ann may have taken alpha")
    assert visitor.copy("[[ignore]] lines") == "# If not:\n[[ignore]]\ncomment = 1\n"


def test_an_unknown_tracker_can_be_followed_and_a_refresh_keeps_the_chosen_item(visitor, page, site):
    visitor.jump("/find", HOME, tracker="acme/widgets#404")
    visitor.reads("“acme/widgets#404” is not among the trackers")
    visitor.press("button", "Follow")
    visitor.reads("acme/widgets#404 could not be read.")
    visitor.enter("Follow another tracker", "https://github.com/acme/widgets/issues/1")
    visitor.reads("You follow Port the widgets")

    visitor.jump("/find", "alpha", tracker="acme/widgets#1", item="alpha")
    claim = {"id": 1, "author": "ann", "body": visitor.copy("comment"), "created_at": "2026-08-22T00:00:00Z"}
    site.github.scenario["comments"].append(claim)
    visitor.press("button", "Refresh")
    visitor.reads("This one is not on offer")
    visitor.enter("Your GitHub login", "@ann")
    visitor.reads("You asked for it on 2026-08-22")
    visitor.sees("alpha")
    assert visitor.query == {"tracker": "acme/widgets#1", "item": "alpha", "login": "@ann"}


def test_hostile_text_stays_text_and_every_link_names_its_tracker(visitor, page):
    main, hostile = page.get_by_test_id("stMainBlockContainer"), "acme/hostile#1"
    views = {
        "/": (re.compile("old pattern"), {}),
        "/triage": (TRIAGE, {}),
        "/item": ("a.py", {"item": "src/a.py"}),
        "/find": (re.compile(r"x\.py$"), {"login": HOSTILE[:100], "item": "x.py"}),
    }
    for path, (heading, parameters) in views.items():
        visitor.jump(path, heading, tracker=hostile, **parameters)
        assert main.inner_text().replace("\u2060", "").count(HOSTILE) >= 2, path
        assert main.locator("img, .katex, [aria-label*=bug_report]").count() == 0, path
        assert "bold" not in main.locator("strong").all_inner_texts(), path
        links = map(urlsplit, main.locator("a[href]").evaluate_all("links => links.map(link => link.href)"))
        for link in (link for link in links if link.hostname != "github.com" and link.path != "/trackers"):
            assert (link.hostname, parse_qs(link.query)["tracker"]) == ("localhost", [hostile])


def test_a_phone_is_led_to_a_match_under_another_tab_and_shows_its_name_whole_as_a_link(page):
    visitor = Visitor(page, "phone")
    visitor.jump("/", OVERVIEW, tracker=DIFFUSERS, q="@shoutoutuoadi325", show="Done")
    visitor.press("link", "1 match is under another tab")
    visitor.reads("1 of 25 scripts.")
    row = page.locator(".st-key-table-rows tbody tr")
    row.scroll_into_view_if_needed()
    for name in (DECODER_NAME, "#14542"):
        expect(row.get_by_role("link", name=name)).to_be_in_viewport(ratio=0.99)
    lines = csv.DictReader(visitor.download("Download CSV").decode().splitlines())
    assert [line["path"] for line in lines] == [DECODER]


def test_a_name_that_fits_two_items_offers_the_choice(visitor, page):
    visitor.jump("/item", "Which item do you mean?", tracker="acme/hinted#1", item="parser", login="ann")
    page.get_by_role("link", name="parser").last.click()
    visitor.reads("under New, not ticked")
    assert visitor.query["login"] == "ann"
