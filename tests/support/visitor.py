"""Someone who uses the page in Chromium with a mouse, on a phone, or by keyboard alone."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.support.browser import settle

expect = pytest.importorskip("playwright.sync_api").expect

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}

STILL = """
const plain = setInterval;
window.setInterval = (call, ms) => (ms === 5000 ? ((window.tick = call), 0) : plain(call, ms));
const sheet = new CSSStyleSheet();
sheet.replaceSync("* { animation: none !important; transition: none !important }");
document.adoptedStyleSheets = [sheet];
"""
"""Stops what costs time while a test waits: animations, and the idle page's timer, which `tick()` fires."""

_SIDEWAYS = "() => { const e = document.querySelector('.stMain'); return e.scrollWidth - e.clientWidth }"
_CONTRAST = """node => {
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
_MOST_TABS = 80


def contrast(locator):
    return locator.evaluate(_CONTRAST)


class Visitor:
    def __init__(self, page, way="mouse"):
        """The phone is in the dark theme, and the others in the light one."""
        self.page, self.way = page, way
        page.set_viewport_size(PHONE if way == "phone" else DESKTOP)
        page.emulate_media(color_scheme="dark" if way == "phone" else "light")

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    @property
    def history(self):
        """How many entries lie behind this one."""
        return self.page.evaluate("navigation.currentEntry.index")

    def jump(self, path, heading, **parameters):
        """Go to an address as Back would, which is far quicker than loading the page."""
        address = f"{path}?{urlencode(parameters)}" if parameters else path
        script = "to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }"
        self.page.evaluate(script, address)
        self.sees(heading)

    def sees(self, heading):
        """Wait for the view with that heading, which must not be wider than the screen."""
        expect(self.page.locator("h2")).to_have_text([heading])
        settle(self.page)
        assert self.page.evaluate(_SIDEWAYS) == 0

    def reads(self, words):
        expect(self.page.get_by_text(words).first).to_be_visible()
        settle(self.page)

    def press(self, role, name):
        target = self.page.get_by_role(role, name=name).first
        if self.way != "keyboard":
            return target.tap() if self.way == "phone" else target.click()
        handle = target.element_handle()
        for _ in range(_MOST_TABS):
            if handle.evaluate("node => node === document.activeElement"):
                return self.page.keyboard.press("Enter")
            self.page.keyboard.press("Tab")
        return pytest.fail(f"Tab does not reach {name}")

    def enter(self, box, words):
        field = self.page.get_by_role("textbox", name=box)
        field.fill(words)
        field.press("Enter")

    def follow(self, link, heading):
        """A link adds one entry to the history, and the new view opens at its top."""
        before = self.history
        self.page.get_by_role("link", name=link).first.evaluate("a => a.scrollIntoView({block: 'center'})")
        self.press("link", link)
        self.sees(heading)
        expect(self.page.locator("h2")).to_be_in_viewport()
        assert self.page.evaluate("document.querySelector('.stMain').scrollTop") == 0
        assert self.history == before + 1

    def step(self, link, heading):
        """Follow a link, then try Back, Forward and reload."""
        page = self.page
        before = page.url, page.locator("h2").inner_text()
        self.follow(link, heading)
        after = page.url, heading
        for move, (url, shown) in ((page.go_back, before), (page.go_forward, after), (page.reload, after)):
            move()
            self.sees(shown)
            assert page.url == url
            if move == page.go_back:
                expect(page.get_by_role("link", name=link).first).to_be_focused()

    def copy(self, what):
        self.press("button", f"Copy the {what}")
        expect(self.page.locator("button.copy:focus")).to_have_text("Copied")
        expect(self.page.locator("button.copy:focus")).to_be_in_viewport()
        return self.page.evaluate("navigator.clipboard.readText()")

    def download(self, button):
        with self.page.expect_download() as download:
            self.press("button", button)
        return download.value.path().read_bytes()
