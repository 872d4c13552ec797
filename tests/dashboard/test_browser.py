"""The page in real Chromium, served by the real command."""

import csv
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from msgspec.structs import replace

from collector.board import build_board
from collector.reading.version import RULES_VERSION
from collector.records.code import Finding, Note, Verdict
from collector.records.definition import CheckSettings, Contributors, Definition
from collector.store.save import save_board
from tests.support import scenarios
from tests.support.boards import board_of, code_of, write_db
from tests.support.browser import chromium, running_page, settle, visit
from tests.support.pages import AS_OF, DECODER, DIFFUSERS, FREE, HOSTILE, PATCH, tracker, write_diffusers
from tests.support.standin import serve

expect = pytest.importorskip("playwright.sync_api").expect


WIDGETS = "acme/widgets#1"
OVERVIEW = "12 of 25 scripts still have the old pattern"
SIDEWAYS = "() => { const e = document.querySelector('.stMain'); return e.scrollWidth - e.clientWidth }"
CONTRAST = """node => {
    const paint = document.createElement('canvas').getContext('2d');
    const light = colors => {
        for (const color of colors) { paint.fillStyle = color; paint.fillRect(0, 0, 1, 1) }
        const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map(v => (v / 255) ** 2.2);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = [];
    for (let one = node; one; one = one.parentElement) behind.unshift(getComputedStyle(one).backgroundColor);
    const ratio = light(behind) / light([getComputedStyle(node).color]);
    return Math.max(ratio, 1 / ratio);
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Started in a folder that holds another app's files, which must have no effect."""
    folder = tmp_path_factory.mktemp("site")
    for name in ("dashboard.py", "streamlit.py", "collector.py"):
        (folder / name).write_text("raise SystemExit('a file in the working folder was run')")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/config.toml").write_text("[server]\nsslCertFile = 'missing.pem'")
    write_diffusers(folder / "page.db")
    write_hostile(folder / "page.db")
    with serve(tracker("- [ ] alpha\n- [ ] beta", comments=[("ann", "I'll take alpha.")])) as github:
        options = ("--db", "page.db", "--as-of", "2026-08-23", "--no-code", "--api-url", github.url)
        with running_page("serve", *options, cwd=folder) as server:
            server.db = folder / "page.db"
            yield server
            assert "Traceback" not in server.messages()


@pytest.fixture(scope="module")
def tab(site):
    """One for all the tests, since a new one compiles Streamlit's front end again."""
    with chromium() as browser, visit(browser, f"{site.url}/trackers", touch=True) as page:
        yield page
        assert page.outside == [], "no usage statistics, and nothing else from elsewhere"


@pytest.fixture
def page(tab):
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.emulate_media(color_scheme="light", reduced_motion="reduce")
    return tab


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


def jump(page, path, **parameters):
    """As Back would, which is far quicker than loading the page."""
    address = f"{path}?{urlencode(parameters)}"
    page.evaluate("to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }", address)


def shows(page, heading):
    expect(page.locator("h2")).to_have_text([heading])
    settle(page)


class Visitor:
    """Someone with a mouse, a phone or only a keyboard, who tries Back, Forward and reload at each step."""

    def __init__(self, page, way):
        self.page, self.way = page, way
        if way == "phone":
            page.set_viewport_size({"width": 390, "height": 844})
            page.emulate_media(color_scheme="dark")

    def press(self, role, name):
        target = self.page.get_by_role(role, name=name).first
        if self.way == "keyboard":
            handle = target.element_handle()
            for _ in range(80):
                if handle.evaluate("node => node === document.activeElement"):
                    return self.page.keyboard.press("Enter")
                self.page.keyboard.press("Tab")
            pytest.fail(f"Tab does not reach {name}")
        return target.tap() if self.way == "phone" else target.click()

    def go(self, link, heading):
        page, before = self.page, self.place()
        self.press("link", link)
        expect(page.get_by_role("heading", name=heading, exact=True)).to_be_in_viewport()
        after = self.place()
        assert query(page)["tracker"] == DIFFUSERS
        assert page.evaluate(SIDEWAYS) == 0
        for move, (url, shown) in ((page.go_back, before), (page.go_forward, after), (page.reload, after)):
            move()
            shows(page, shown)
            assert page.url == url

    def place(self):
        settle(self.page)
        return self.page.url, self.page.locator("h2").inner_text()

    def copy(self, what):
        self.press("button", f"Copy the {what}")
        expect(self.page.get_by_role("button", name="Copied")).to_be_in_viewport()
        return self.page.evaluate("navigator.clipboard.readText()")


@pytest.fixture(params=["mouse", "phone", "keyboard"])
def visitor(request, page):
    visitor = Visitor(page, request.param)
    jump(page, "/", tracker=DIFFUSERS)
    shows(page, OVERVIEW)
    return visitor


def test_a_contributor_gets_from_the_first_screen_to_a_claim_that_reads_back_and_a_patch(visitor):
    name = FREE.rpartition("/")[2]
    visitor.go("Find a script", "Find a script")
    visitor.go(name, name)
    claim = visitor.copy("comment")
    with visitor.page.expect_download() as download:
        visitor.press("button", "Download the patch")
    assert download.value.path().read_bytes() == PATCH.encode()
    scenario = scenarios.load("diffusers-8384")
    scenario["comments"].append(
        {"id": 1, "author": "newcomer", "body": claim, "created_at": scenario["as_of"]}
    )
    rows = board_of(scenario, as_of=AS_OF + timedelta(days=1)).rows
    assert [row.name for row in rows for held in row.claims if held.claim.login == "newcomer"] == [FREE]


def test_a_maintainer_gets_from_the_first_screen_to_the_deadline_and_the_checklist(visitor):
    visitor.go("Triage", "What needs a maintainer")
    deadline = visitor.page.locator(".st-key-group-auto_close")
    expect(deadline).to_contain_text("Due 2026-09-01 (in 9 days)")
    expect(deadline.get_by_role("link", name="#14542")).to_have_attribute("href", re.compile("/pull/14542"))
    body = visitor.copy("corrected issue body")
    assert body.startswith("## Context\n")
    assert "\n    - [x] textual_inversion_sdxl.py\n" in body
    for kind in ("inserted", "deleted", "unchanged"):
        assert visitor.page.locator(f".token.{kind}.line").first.evaluate(CONTRAST) >= 4.5


def test_filters_and_settings_live_in_the_address_through_back_and_ticks_of_the_timer(page, site):
    page.add_init_script(
        "const plain = setInterval; const hurried = () => location.search.includes('kandinsky2_2');"
        "window.setInterval = (tick, ms) => plain(tick, ms === 2000 && hurried() ? 150 : ms)"
    )
    page.goto(site.url + "/?folder=kandinsky2_2")
    expect(page).to_have_url(re.compile("tracker="))
    settle(page)
    entries = page.evaluate("navigation.currentEntry.index")
    page.get_by_role("textbox", name="Search").fill("PR 14542")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 25 scripts.")).to_be_visible()

    name = DECODER.rpartition("/")[2]
    page.get_by_role("link", name=name, exact=True).click()
    shows(page, name)
    page.get_by_role("radio", name="1", exact=True).first.click()
    expect(page.get_by_text("With 1 process and")).to_be_visible()
    page.get_by_role("link", name="Triage").click()
    shows(page, "What needs a maintainer")
    assert page.evaluate("navigation.currentEntry.index") == entries + 2
    page.go_back()
    shows(page, name)
    expect(page.get_by_text("With 1 process and")).to_be_visible()
    assert query(page) == {"tracker": DIFFUSERS, "item": DECODER, "processes": "1"}
    page.go_back()
    expect(page.get_by_text("1 of 25 scripts.")).to_be_visible()
    assert query(page) == {"tracker": DIFFUSERS, "folder": "kandinsky2_2", "q": "PR 14542"}

    jump(page, "/", tracker="acme/hostile#1")
    expect(page.get_by_role("textbox", name="Search")).to_have_value("")
    settle(page)
    assert query(page) == {"tracker": "acme/hostile#1"}


def test_a_tracker_is_followed_from_the_home_view_and_a_refresh_keeps_the_chosen_item(page, site):
    jump(page, "/trackers")
    box = page.get_by_role("textbox", name="Follow another tracker")
    box.fill("https://github.com/acme/widgets/issues/404")
    box.press("Enter")
    expect(page.get_by_text("Reading acme/widgets#404.")).to_be_visible()
    expect(page.get_by_text("acme/widgets#404 could not be read.")).to_be_visible()
    settle(page)
    box.fill("https://github.com/acme/widgets/issues/1")
    box.press("Enter")
    page.get_by_role("link", name="Port the widgets").first.click()
    shows(page, "2 of 2 items left")

    write_db(site.db, tracker("- [ ] alpha\n- [ ] beta"))
    page.get_by_role("link", name="Find an item").click()
    shows(page, "Find an item")
    page.get_by_role("link", name="alpha").click()
    expect(page.get_by_role("button", name="Copy the comment")).to_be_visible()
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_text("This one is not on offer")).to_be_visible()
    shows(page, "alpha")
    assert query(page) == {"tracker": WIDGETS, "item": "alpha"}


def test_hostile_text_stays_text_and_every_link_names_its_tracker(page):
    main, hostile = page.get_by_test_id("stMainBlockContainer"), "acme/hostile#1"
    views = {
        "/": ({}, "What changed"),
        "/triage": ({}, "Corrected checklist"),
        "/item": ({"item": "src/a.py"}, "Story"),
        "/find": ({"login": HOSTILE[:100], "item": "x.py"}, "Claim it in a comment"),
    }
    for path, (parameters, landmark) in views.items():
        jump(page, path, tracker=hostile, **parameters)
        expect(main.get_by_text(landmark).first).to_be_visible()
        settle(page)
        assert main.inner_text().replace("\u2060", "").count(HOSTILE) >= 2, path
        assert main.locator("img, .katex, [aria-label*=bug_report]").count() == 0, path
        assert "bold" not in main.locator("strong").all_inner_texts(), path
        links = map(urlsplit, main.locator("a[href]").evaluate_all("links => links.map(link => link.href)"))
        for link in (link for link in links if link.hostname != "github.com" and link.path != "/trackers"):
            assert (link.hostname, parse_qs(link.query)["tracker"]) == ("localhost", [hostile])


def test_a_phone_shows_each_name_whole_as_its_link_and_downloads_what_matches(page):
    page.set_viewport_size({"width": 390, "height": 844})
    jump(page, "/", tracker=DIFFUSERS, q="PR 14542")
    shows(page, OVERVIEW)
    row = page.locator(".st-key-table-rows tbody tr")
    row.scroll_into_view_if_needed()
    for part in (row.get_by_role("link", name=DECODER.rpartition("/")[2]), row.get_by_text("needs a review")):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(SIDEWAYS) == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").tap()
    lines = csv.DictReader(download.value.path().read_text(encoding="utf-8").splitlines())
    assert [line["path"] for line in lines] == [DECODER]
