"""Times the reading beside markdown-it's parse of the same bodies: `python -m benchmarks.reading`.

Figures are CPU time, the best of several runs, with the phrase tables already loaded.
"""

import gc
import random
import time
import tracemalloc
from datetime import UTC, datetime

from markdown_it import MarkdownIt

from collector.board import build_board
from collector.reading import read_thread
from collector.records.board import Tracker
from collector.records.definition import Definition
from tests.support import scenarios, threads

NOW = datetime(2025, 3, 1, tzinfo=UTC)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])

COMMENTS = [
    "I'd like to take `{path}`. Could a maintainer confirm?",
    "Working on {name} and {other}.",
    "Hi! First time here. Is anyone on `{name}`? If not, I can pick it up this weekend.",
    "Sorry, I no longer have time for {name}.",
    "> I'd like to take `{path}`.\n\nThanks @{person}, go ahead!",
    "I'll take these:\n\n- `{name}`\n- `{other}`\n\nOne pull request each, as **asked** above.",
    "Running the check gives me this. Is my install broken?\n```\nFAILED {path}\nImportError: no module\n```",
    "The fix in [this change](https://github.com/example/project/pull/{number}) may help with {other} too.",
]
DESCRIPTION = (
    "# What does this PR do?\n\nPart of #1. Converts `{name}`, modelled on {other}.\n\n"
    "## Before submitting\n- [x] Did you read the guidelines?\n- [ ] Did you write tests?\n"
)

# Each is repeated to fill a comment.
SHAPES = {
    "prose": "I'll take gpt_neo and then MPNet, if @user-b has moved on. ",
    "one clause": "take MPNet and ",
    "names": "MPNet ",
    "one word": "a",
    "one path": "a/",
    "dots": "a.",
    "numbers": "1, ",
    "ranges": "1-40,",
    "people": "@user-b ",
    "references": "#1 ",
    "hand-overs": "@user-b MPNet is yours, ",
    "withdrawals": "I give it up. Take it. ",
    "questions": "MPNet? ",
    "brackets": "[",
    "images": "![",
    "links": "[a](",
    "closed links": "[a](b) ",
    "emphasis": "*a _b ",
    "tildes": "~a ~~",
    "backticks": "` `` ",
    "code spans": "`MPNet` ",
    "tags": "<a ",
    "comments": "<!--",
    "summaries": "<summary>[ ]",
    "entities": "&a",
    "quotes": ">",
    "quotation marks": '"',
    "parentheses": "(",
    "bullets": "- ",
    "list": "- MPNet\n",
    "boxes": "- [ ] a\n",
    "definitions": "[a]: b\n",
    "open definition": "[a\n",
    "open title": "[a]: b 'c\n",
    "lazy quote": "> a\nb\n",
    "pipes": "|a\n",
    "columns": "|-",
    "fences": "```\n",
    "nesting": "> - ",
    "details": "<details>\n- [ ] a\n",
    "table": "|a|b|\n|-|-|\n",
    "headings": "a\n=\n",
    "lines": "MPNet\n",
    "spaces": " \t",
    "Chinese": "我报名1、",
}


def tracker(items, comments=COMMENTS, description=DESCRIPTION):
    """A tracker with four comments and one pull request for each item."""
    chance = random.Random(items)
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = sorted({"".join(chance.choices(syllables, k=3)) for _ in range(items)})
    paths = [
        f"examples/{words[index // 10]}/train_{chance.choice(words)}_{chance.choice(words)}.py"
        for index in range(items)
    ]

    def filled(text, path):
        names = {"name": path.rpartition("/")[2], "other": chance.choice(paths).rpartition("/")[2]}
        return text.format(path=path, person=f"user-{chance.randrange(items)}", number=items, **names)

    lines = []
    for index, path in enumerate(paths):
        _, folder, name = path.split("/")
        lines += [f"- {folder}"] * (index % 10 == 0) + [f"    - [{chance.choice(' x')}] {name}"]
    notes = [
        {
            "author": "maint-a" if text.startswith(">") else f"user-{chance.randrange(items)}",
            "body": filled(text, chance.choice(paths)),
            "created_at": "2025-02-20T00:00:00Z",
        }
        for text in chance.choices(comments, k=4 * items)
    ]
    pulls = [
        {
            "author": f"user-{chance.randrange(items)}",
            "title": filled("Convert {name}", path),
            "body": filled(description, path),
            "files": [path, path.replace("train_", "test_")],
        }
        for path in paths
    ]
    made = threads.scenario("\n".join(lines), notes, pulls, paths)
    return scenarios.thread_of(made), scenarios.code_of(made)


def best(work, runs):
    times = []
    for _ in range(runs):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(title, items, runs, *texts):
    thread, code = tracker(items, *texts)
    bodies = [thread.issue.body, *(post.body for post in (*thread.comments, *thread.pulls))]

    def parse():
        for body in bodies:
            PARSER.parse(body)

    def read():
        return read_thread(thread, Definition(), code)

    def read_and_board():
        stored = Tracker(thread=thread, code=code, definition=Definition(), reading=read(), refreshed_at=NOW)
        return build_board(stored, NOW)

    reading = read()
    parsing, alone, whole = best(parse, runs), best(read, runs), best(read_and_board, runs)
    tracemalloc.start()
    read_and_board()
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{title:9} {items:>5,} items, {len(reading.claims):>6,} claims: markdown-it {parsing:.2f} s, "
        f"reading {alone:.2f} s ({alone / parsing:.1f}x), "
        f"with the board {whole:.2f} s ({whole / parsing:.1f}x), "
        f"{memory / 1e6:.0f} MB"
    )
    return whole, memory


def shapes():
    """Each shape as a contributor's comment, a maintainer's comment and a pull request's description."""
    body = threads.MODELS.replace("- [ ]", "1. [ ]")
    results = []
    for name, unit in SHAPES.items():
        times = []
        for size in (16_250, 65_000):
            text = unit * (size // len(unit))
            made = threads.scenario(body, [f"user-a: {text}", f"maint-a: {text}"], [{"body": text}])
            thread = scenarios.thread_of(made)
            times.append(best(lambda thread=thread: read_thread(thread, Definition(), None), 1))
        results.append((times[1], times[1] / times[0], name))
    print(f"\n{len(SHAPES)} shapes of 65,000 characters, each read three times; growth from a quarter:")
    for title, order in (("slowest", 0), ("steepest", 1)):
        for seconds, growth, name in sorted(results, key=lambda result: -result[order])[:4]:
            print(f"  {title:9} {name:16} {seconds:5.2f} s, {growth:.1f}x")


def main():
    measure("one-line", 500, 5, COMMENTS[:4], "Part of #1")
    small, large = measure("mixed", 500, 5), measure("mixed", 5_000, 2)
    print(f"ten times the size: {large[0] / small[0]:.1f}x the time, {large[1] / small[1]:.1f}x the memory")
    shapes()


if __name__ == "__main__":
    main()
