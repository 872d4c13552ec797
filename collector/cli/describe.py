"""`partof describe`."""

from pathlib import Path

import click

from collector.cli.options import db_option, issue_argument, json_option, print_json, print_lines, say


@click.command("describe", short_help="Write the title and description of a pull request.")
@click.argument("file")
@issue_argument
@click.option("--base", required=True, metavar="REV", help="The branch that the pull request is for.")
@click.option("--login", metavar="NAME", help="Link this person's claim and its acknowledgement.")
@click.option(
    "--repo", type=click.Path(path_type=Path), metavar="DIR", help="A checkout or a bare repository."
)
@click.option("--ref", metavar="REV", help="Read the file in this commit, by its path in the repository.")
@db_option
@json_option
def command(
    file: str,
    issue: str | None,
    base: str,
    login: str | None,
    repo: Path | None,
    ref: str | None,
    db: Path,
    as_json: bool,
) -> None:
    """Print the pull request for a file that you have fixed: its title, a blank line, and its description.

    The links come from the last refresh. Nothing is run, pushed or opened.

    \b
    Example: partof describe examples/train.py --base main --login octocat
    """
    from collector.usecases.describing import describe

    login = login and login.strip().removeprefix("@")
    pull = describe(file, base=base, repo=repo, ref=ref, db=db, issue=issue, login=login, warn=say)
    if as_json:
        print_json(pull._asdict())
    else:
        print_lines([pull.title, "", pull.body])
