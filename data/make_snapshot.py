"""Rebuilds the bundled snapshot with the real collector, from the scenario and a clone of diffusers.

Run it from the root of the checkout when the check or the records change:

    git clone --mirror https://github.com/huggingface/diffusers /tmp/diffusers
    python -m data.make_snapshot /tmp/diffusers
"""

import os
import tempfile
from datetime import datetime
from pathlib import Path

import click

from collector.cli.options import say
from collector.definition import resolve_target
from collector.snapshot import dump_snapshot
from collector.usecases.refresh import refresh
from tests.support.scenarios import load
from tests.support.standin import serve

NAME = "diffusers-8384"


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False))
def main(repo: str) -> None:
    scenario, definition = load(NAME), Path(__file__).with_name(f"{NAME}.toml")
    os.environ["GITHUB_TOKEN"] = "stand-in"
    with serve(scenario) as github, tempfile.TemporaryDirectory() as folder:
        target, db = resolve_target(str(definition)), Path(folder, "partof.db")
        tracker = refresh(db, target, api_url=github.url, repo=repo, ref=scenario["head_sha"], progress=say)
    text = dump_snapshot(
        tracker, date=datetime.fromisoformat(scenario["as_of"]), about=scenario["provenance"]
    )
    definition.with_suffix(".json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
