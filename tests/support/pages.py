"""Trackers for the page's tests and benchmark, and a way to draw the page without a browser."""

import re
from datetime import datetime
from pathlib import Path
from urllib.parse import parse_qs

from msgspec.structs import replace

import dashboard
from collector.records.code import Change, HistoryPoint, Run, Verdict
from tests.support import scenarios
from tests.support.boards import code_of, write_db

APP = Path(dashboard.__file__).with_name("app.py")
AS_OF = datetime.fromisoformat("2026-08-23T00:00:00Z")
DIFFUSERS = "huggingface/diffusers#8384"
FREE = "examples/kandinsky2_2/text_to_image/train_text_to_image_lora_prior.py"
DECODER = "examples/kandinsky2_2/text_to_image/train_text_to_image_decoder.py"
UNLISTED = ("examples/cogvideo/train_cogvideox_lora.py", "examples/vqgan/train_vqgan.py")
FIXED_UNTICKED = "examples/textual_inversion/textual_inversion_sdxl.py"
PATCH = "--- a/x.py\n+++ b/x.py\n@@ -3 +3 @@\n-total = epochs * steps\r\n+total = epochs * updates\r\n"

HOSTILE = (
    "<img src=//evil.test/a onerror=alert(1)> ![p](http://evil.test/p.png) [x](javascript:alert(1)) **bold** "
    ":red[red] :material/bug_report: :smile: $x^2$ www.evil.test http://evil.test a@evil.test "
    "-> -- `tick` ] |"
)


def write_diffusers(path, scenario=None, **code_fields):
    """The diffusers thread over made-up code: unticked lines but one are old, as are two unlisted files."""
    scenario = scenario or scenarios.load("diffusers-8384")
    verdicts = {
        item["path"]: "fixed" if item["checked"] or item["path"] == FIXED_UNTICKED else "old"
        for item in scenario["expected"]["items"]
    } | dict.fromkeys(UNLISTED, "old")
    days = [datetime.fromisoformat(f"{day}T00:00:00Z") for day in ("2024-06-03", "2025-05-19", "2026-08-20")]
    history = tuple(
        HistoryPoint(date=day, commit=letter * 40, old=old, fixed=fixed)
        for day, letter, old, fixed in zip(days, "abc", (12, 11, 12), (12, 13, 13), strict=True)
    )
    changes = tuple(
        Change(date=at.date, commit=at.commit, path=file, before=before, after=after, pull=None, author=None)
        for at, file, before, after in (
            (history[1], FIXED_UNTICKED, Verdict.OLD, Verdict.FIXED),
            (history[2], UNLISTED[0], None, Verdict.OLD),
        )
    )
    code = code_of(scenario, verdicts, history=history, changes=changes)
    runs = (_run(2, 2, total=16), _run(1, 2, total=8), _run(1, 1, total=8))
    files = tuple(
        replace(file, excerpt=((3, "    total = epochs * steps"),), runs=runs, **_mending(file))
        for file in code.files
    )
    return write_db(path, scenario, code=replace(code, files=files, **code_fields))


def _mending(file):
    """The last unlisted script crashes, and has no patch."""
    if file.path == UNLISTED[1]:
        return {"finding": replace(file.finding, crashes=True), "no_patch": "Its total comes from elsewhere."}
    return {"patch": PATCH if file.finding.verdict is Verdict.OLD else None}


def _run(processes, accumulation, *, total):
    return Run(
        processes=processes,
        accumulation=accumulation,
        warmup=1,
        scheduler_total=total,
        scheduler_warmup=2,
        positions=tuple(range(processes, 9, processes)),
    )


def tracker(body, *, comments=(), pulls=(), **fields):
    """A scenario for acme/widgets#1. Comments are (login, text), written the day before it was read."""
    return {
        "repo": "acme/widgets",
        "number": 1,
        "title": "Port the widgets",
        "author": "owner",
        "state": "open",
        "created_at": "2026-08-01T00:00:00Z",
        "as_of": "2026-08-23T00:00:00Z",
        "body": body,
        "files": [],
        "comments": [
            {"id": n, "author": login, "body": text, "created_at": f"2026-08-22T00:00:{n:02}Z"}
            for n, (login, text) in enumerate(comments, 1)
        ],
        "pulls": list(pulls),
        **fields,
    }


HINTED = tracker(
    "## Old\n- [x] parser\n## New\n- [ ] parser\n- [ ] alpha\n- [ ] beta",
    repo="acme/hinted",
    comments=[("ann", "alpha looks interesting to me.")],
)


def said(app):
    """All the Markdown on an AppTest's page, without the escapes that keep text as text."""
    kinds = (app.title, app.header, app.subheader, app.markdown, app.caption)
    alerts = (app.info, app.warning, app.error, app.success)
    source = "\n".join(element.value for kind in (*kinds, *alerts) for element in kind)
    return source.replace("\\", "").replace("\u2060", "")


def table(app):
    """The lines of the first table on an AppTest's page, as Markdown without the escapes."""
    source = next((one.value for one in app.markdown if re.match(r"\| (?!Month)", one.value)), "")
    return source.replace("\\", "").replace("\u2060", "").splitlines()[2:]


def names(app):
    """The items that those lines link to."""
    return [parse_qs(re.search(r"\]\(\./\w+\?(.*?)\)", line)[1])["item"][0] for line in table(app)]
