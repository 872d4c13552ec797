"""The page in real Chromium, served by the real command."""

import csv
from datetime import timedelta
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from msgspec.structs import replace

from collector.board import build_board
from collector.reading.version import RULES_VERSION
from collector.records.code import Finding, Note, Verdict
from collector.records.definition import CheckSettings, Contributors, Definition
from collector.store.save import save_board
from dashboard.tables import ROW_HEIGHT
from tests.support import scenarios
from tests.support.boards import board_of, code_of, write_db
from tests.support.browser import chromium, copy, running_page, settle, visit
from tests.support.pages import AS_OF, DECODER, DIFFUSERS, FREE, HOSTILE, tracker, write_diffusers
from tests.support.standin import serve

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """Started in a folder that holds another app's files, which must have no effect."""
    folder = tmp_path_factory.mktemp("site")
    for name in ("dashboard.py", "streamlit.py", "collector.py"):
        (folder / name).write_text("raise SystemExit('a file in the working folder was run')")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/config.toml").write_text("[server]\nsslCertFile = 'missing.pem'")
    write_diffusers(folder / "page.db")
    write_db(folder / "page.db", tracker("- [ ] alpha\n- [ ] beta"))
    write_hostile(folder / "page.db")
    with serve(tracker("- [x] alpha\n- [x] beta")) as github:
        options = ("--db", "page.db", "--as-of", "2026-08-23", "--no-code", "--api-url", github.url)
        with running_page("serve", *options, cwd=folder) as server:
            server.db = folder / "page.db"
            yield server
            assert "Traceback" not in server.messages()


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


def query(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()


def click_cell(page, *, x, line):
    """The table is a canvas, so a cell is found by its place. A negative `x` counts from the right."""
    settle(page)
    table = page.get_by_test_id("stDataFrame")
    table.locator("canvas td").first.wait_for(state="attached")
    position = {"x": x % table.bounding_box()["width"], "y": ROW_HEIGHT * (line + 1.6)}
    table.hover(position=position)
    table.click(position=position, delay=100)


def go(page, view):
    page.get_by_test_id("stTopNavLink").filter(has_text=view).last.click()


def test_a_contributor_gets_from_the_first_screen_to_a_claim_that_reads_back(browser, site):
    with visit(browser, site.url) as page:
        expect(page.get_by_role("heading", name="12 of 25 scripts still have the old")).to_be_in_viewport()
        expect(page.get_by_test_id("stDataFrame")).to_be_in_viewport(ratio=0.5)
        expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
        page.get_by_role("link", name="Find a script to take").click()
        expect(page.get_by_text("4 free to take")).to_be_visible()
        click_cell(page, x=42, line=3)
        block = page.locator(".st-key-copy-claim")
        expect(block).to_contain_text(FREE)
        claim = copy(page, block)
        assert query(page)["item"] == FREE
        assert page.outside == [], "no usage statistics, and nothing else from elsewhere"
    scenario = scenarios.load("diffusers-8384")
    scenario["comments"].append(
        {"id": 1, "author": "newcomer", "body": claim, "created_at": scenario["as_of"]}
    )
    rows = board_of(scenario, as_of=AS_OF + timedelta(days=1)).rows
    assert [row.name for row in rows for held in row.claims if held.claim.login == "newcomer"] == [FREE]


def test_a_maintainer_gets_from_the_first_screen_to_the_deadline_and_the_checklist(browser, site):
    with visit(browser, site.url) as page:
        page.get_by_role("link", name="See what needs a maintainer").click()
        deadline = page.locator(".st-key-group-auto_close")
        expect(deadline).to_contain_text("Due 2026-09-01 (in 9 days)")
        expect(deadline.get_by_role("link", name="#14542")).to_have_attribute(
            "href", "https://github.com/huggingface/diffusers/pull/14542"
        )
        corrected = page.locator(".st-key-corrected")
        expect(corrected).to_contain_text("-    - [ ] rain_instruct_pix2pix_sdxl.py")
        corrected.get_by_role("tab", name="Whole text, to copy").click()
        body = copy(page, corrected.get_by_test_id("stCode").locator("visible=true"))
    assert body.startswith("## Context\n")
    assert "\n    - [x] textual_inversion_sdxl.py\n" in body
    assert "\n    - [ ] train_instruct_pix2pix_sdxl.py\n" in body


def test_filters_live_in_the_url_and_lead_to_the_csv_and_to_one_script(browser, site):
    with visit(browser, site.url + "/?folder=kandinsky2_2") as page:
        page.get_by_role("textbox", name="Search").fill("#14542")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Showing 1 of 25 scripts")).to_be_visible()
        assert query(page) == {"tracker": DIFFUSERS, "folder": "kandinsky2_2", "q": "#14542"}
        page.reload()
        expect(page.get_by_text("Showing 1 of 25 scripts")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        lines = csv.DictReader(download.value.path().read_text(encoding="utf-8").splitlines())
        assert [line["path"] for line in lines] == [DECODER]

        click_cell(page, x=-38, line=0)
        expect(page.get_by_text("shoutoutuoadi325 claimed it.")).to_be_visible()
        assert (urlsplit(page.url).path, query(page)) == ("/item", {"tracker": DIFFUSERS, "item": DECODER})
        page.go_back()
        expect(page.get_by_text("Showing 1 of 25 scripts")).to_be_visible()


def test_the_tracker_is_kept_across_views_and_new_data_arrives_by_itself(browser, site):
    with visit(browser, site.url) as page:
        choose(page, "Tracker", "acme/widgets#1")
        expect(page.get_by_role("heading", name="2 of 2 items left")).to_be_visible()
        go(page, "Find an item")
        expect(page.get_by_text("2 free to take")).to_be_visible()
        assert query(page) == {"tracker": "acme/widgets#1"}
        write_db(site.db, tracker("- [x] alpha\n- [ ] beta"))
        expect(page.get_by_text("1 free to take")).to_be_visible()
        page.get_by_role("link", name="Details").click()
        expect(page.get_by_text("Nobody has claimed it")).to_be_visible()
        expect(page.get_by_text("Listed on the tracker")).to_be_visible()
        assert query(page) == {"tracker": "acme/widgets#1", "item": "beta"}
        page.get_by_role("button", name="Refresh").click()
        expect(page.get_by_text("The box is ticked")).to_be_visible()


def test_a_timer_tick_during_the_switch_to_one_script_does_not_blank_it(browser, site):
    with visit(browser, site.url) as page:
        page.add_init_script(
            "const plain = setInterval; window.setInterval = (f, ms) => plain(f, ms === 2000 ? 150 : ms)"
        )
        for _ in range(4):
            page.goto(site.url + "/?q=14542")
            expect(page.get_by_text("Showing 1 of 25 scripts")).to_be_visible()
            click_cell(page, x=-38, line=0)
            page.wait_for_url("**/item?*")
            page.wait_for_timeout(1000)  # For the late tick to land.
            expect(page.get_by_text("shoutoutuoadi325 claimed it.")).to_be_visible()


def test_a_link_to_a_view_opens_it_and_gains_its_tracker(browser, site):
    with visit(browser, site.url + "/triage") as page:
        expect(page.get_by_text("Corrected checklist", exact=True)).to_be_visible()
        assert (urlsplit(page.url).path, query(page)) == ("/triage", {"tracker": DIFFUSERS})


def test_hostile_text_stays_text_in_every_view(browser, site):
    with visit(browser, f"{site.url}/?tracker={quote('acme/hostile#1')}") as page:
        main = page.get_by_test_id("stMainBlockContainer")
        steps = {
            "Overview": "This week",
            "Triage": "Corrected checklist",
            "One item": "Story",
            "Find": "Your work",
        }
        for view, landmark in steps.items():
            go(page, view)
            expect(main.get_by_text(landmark, exact=True)).to_be_visible()
            if view == "Find":
                page.get_by_role("textbox", name="Your GitHub login").fill(HOSTILE[:100])
                page.keyboard.press("Enter")
                expect(main).to_contain_text("No claim or pull request by <img src=")
            settle(page)
            assert main.inner_text().replace("\u2060", "").count(HOSTILE) >= 2, view
            assert main.locator("img, .katex, [aria-label*=bug_report]").count() == 0, view
            assert "bold" not in main.locator("strong").all_inner_texts(), view
            links = main.locator("a[href]").evaluate_all("links => links.map(link => link.href)")
            assert {urlsplit(one).hostname for one in links} <= {"github.com", "localhost"}, view
        assert page.outside == []


def test_a_phone_needs_no_sideways_scrolling(browser, site):
    with visit(browser, site.url, width=390, height=844, dark=True) as page:
        overflow = (
            "() => { const e = document.querySelector('.stMain'); return e.scrollWidth - e.clientWidth }"
        )
        expect(page.get_by_role("heading", name="still have the old pattern")).to_be_in_viewport()
        assert page.evaluate(overflow) == 0
        for link, landmark in (("Find a script to take", "Your work"), ("Details", "Story")):
            page.get_by_role("link", name=link).click()
            expect(page.get_by_text(landmark, exact=True)).to_be_visible()
            settle(page)
            assert page.evaluate(overflow) == 0
