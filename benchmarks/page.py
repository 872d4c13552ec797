"""A filter change on 2,000 items, beside a bare Streamlit page that filters them in one grid.

Both pages run as real servers and are timed in Chromium, in turns, from the click to the first frame
painted after the script has finished and the new count is on the screen.

    python -m benchmarks.page [--items 2000] [--rounds 20]
"""

import argparse
import statistics
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd

from collector.records.definition import CheckSettings, Definition
from dashboard import launcher
from tests.support.boards import code_of, write_db
from tests.support.browser import chromium, free_port, running_page, visit
from tests.support.pages import tracker

WARM_UP = 2

BARE = """
from pathlib import Path

import pandas as pd
import streamlit as st

st.set_page_config(layout="wide")
st.title("Bare")
everything = st.cache_resource(pd.read_parquet)(str(Path(__file__).with_name("items.parquet")))
show = st.segmented_control("Show", ["Still old", "Done", "All"], default="Still old", required=True)
frame = everything[everything["old"]] if show == "Still old" else everything
links = {name: st.column_config.LinkColumn() for name in ("why", "code")}
st.dataframe(frame, column_config=links, hide_index=True, row_height=32, height=432)
st.markdown(f"{len(frame):,} of {len(everything):,} files.")
"""

TIME_A_CLICK = """([label, expected]) => new Promise(done => {
    const app = document.querySelector('[data-testid=stApp]');
    const button = [...app.querySelectorAll('button')].find(one => one.textContent === label);
    const start = performance.now();
    const look = () => {
        const shown = [...app.querySelectorAll('p')].some(one => one.textContent === expected);
        if (shown && app.dataset.testScriptState === 'notRunning') {
            requestAnimationFrame(() => done(performance.now() - start));
        } else requestAnimationFrame(look);
    };
    button.click();
    look();
})"""


def write_tracker(db, size):
    """Half the files are old; of those, a fifth are claimed and a fifth have an open pull request."""
    paths = [f"src/part_{n % 40}/module_{n}.py" for n in range(size)]
    body = "\n".join(f"- [{' x'[n % 2]}] {path}" for n, path in enumerate(paths))
    pulls = [
        {"number": n + 2, "title": "Port", "author": f"user{n}", "body": "Part of #1", "files": [paths[n]]}
        for n in range(0, size, 10)
    ]
    scenario = tracker(body, pulls=pulls)
    scenario["comments"] = [
        {"id": n, "author": f"user{n}", "body": f"I'll take {paths[n]}", "created_at": scenario["as_of"]}
        for n in range(2, size, 10)
    ]
    code = code_of(scenario, {path: ("old", "fixed")[n % 2] for n, path in enumerate(paths)})
    return write_db(db, scenario, definition=Definition(check=CheckSettings(regex="old")), code=code)


@contextmanager
def bare_page(script):
    """With the launcher's own options, so that only the script differs."""
    port = free_port()
    command = [str(script) if word == str(launcher.APP) else word for word in launcher.server_command(port)]
    with tempfile.TemporaryFile("a+b") as output, subprocess.Popen(command, stdout=output) as server:
        try:
            launcher.wait_until_ready(server, output, port)
            yield f"http://localhost:{port}"
        finally:
            server.terminate()


def measure(folder, size, rounds):
    """Milliseconds for each filter change, by page."""
    frame = pd.DataFrame(
        {
            "name": row.name,
            "status": row.status.value,
            "old": row.is_left,
            "why": row.url,
            "code": row.permalink,
        }
        for row in write_tracker(folder / "page.db", size).rows
    )
    frame.to_parquet(folder / "items.parquet")
    (folder / "bare.py").write_text(BARE, encoding="utf-8")
    changes = [("All", len(frame)), ("Still old", int(frame["old"].sum()))]
    with ExitStack() as stack:
        browser = stack.enter_context(chromium())
        ours = running_page("serve", "--db", folder / "page.db", "--as-of", "2026-08-23")
        urls = {
            "partof": stack.enter_context(ours).url,
            "bare": stack.enter_context(bare_page(folder / "bare.py")),
        }
        pages = {name: stack.enter_context(visit(browser, url)) for name, url in urls.items()}
        times = {name: [] for name in pages}
        for turn in range(WARM_UP + rounds):
            label, shown = changes[turn % 2]
            for name, page in pages.items():
                times[name].append(page.evaluate(TIME_A_CLICK, [label, f"{shown:,} of {size:,} files."]))
                page.wait_for_timeout(300)
    return {name: taken[WARM_UP:] for name, taken in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    if options.items < 2 or options.rounds < 1:
        parser.error("--items must be at least 2, and --rounds at least 1")
    with tempfile.TemporaryDirectory() as folder:
        times = measure(Path(folder), options.items, options.rounds)
    print(f"A filter change on {options.items:,} items, median of {options.rounds}:")
    for name, taken in times.items():
        print(f"  {name:7}{statistics.median(taken):6.0f} ms  ({min(taken):.0f} to {max(taken):.0f})")
    ratio = statistics.median(times["partof"]) / statistics.median(times["bare"])
    print(f"  ratio  {ratio:6.2f}x")


if __name__ == "__main__":
    main()
