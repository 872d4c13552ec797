"""`partof init`."""

import shlex
from pathlib import Path

import click

from collector.cli.options import say
from collector.errors import InputError


@click.command("init", short_help="Write a commented tracker definition.")
@click.argument("issue", required=False)
@click.option("--pattern", metavar="CODE", help="An ast-grep pattern that marks a file as old.")
@click.option("--regex", metavar="TEXT", help="A regular expression that does so.")
@click.option("--language", metavar="NAME", help="The files' language. [default: that of --files]")
@click.option("--files", multiple=True, metavar="GLOB", help="The files to check. May be repeated.")
@click.option("--rewrite", metavar="CODE", help="What `partof fix` puts in place of a match.")
@click.option("--fix", metavar="TEXT", help="A sentence that tells contributors what to change.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE",
    help="Where to write it, or - to print it. [default: REPO-NUMBER.toml, or partof.toml]",
)
def command(issue: str | None, output: Path | None, **options: str | tuple[str, ...] | None) -> None:
    """Write a commented tracker definition, for an issue or for a migration that has none yet.

    \b
    Examples: partof init huggingface/diffusers#8384
              partof init --language go --pattern 'ioutil.ReadFile($PATH)'
    """
    from collector.checks import build_check
    from collector.definition.addresses import parse_address
    from collector.definition.parse import parse_definition
    from collector.definition.targets import bundled_file
    from collector.definition.template import template

    check = {key: value for key, value in options.items() if value is not None and value != ()}
    name, bundled, stem = None, None, "partof"
    if issue is not None:
        if (address := parse_address(issue)) is None:
            raise InputError(f"{issue!r} is not an issue. Give its URL or owner/repo#123, or use --pattern.")
        ref, host = address
        name = f"https://{host}/{ref.repo}/issues/{ref.number}" if host else str(ref)
        bundled, stem = bundled_file(ref), f"{ref.repo.partition('/')[2]}-{ref.number}"
    file = output or Path(f"{stem}.toml")
    if "regex" in check and "language" not in check:
        check["exclude"] = (f"**/{file.name}" if file.name != "-" else f"{stem}.toml",)  # It matches itself.
    text = bundled.read_text(encoding="utf-8") if bundled and not check else template(name, check)
    if check and (settings := parse_definition(text).check):
        build_check(settings)  # A mistake is reported before anything is written.
    if str(output) == "-":
        click.echo(text, nl=False)
        return
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise InputError(f"{file} already exists, and was left as it is. Choose another --output.") from None
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(file)
    shown = shlex.quote(str(file))
    if issue is not None:
        say(f"Edit it, then run: partof {shown}")
    else:
        step = "See" if check else "Fill in its [check], then see"
        say(f"{step} what it matches: partof scan --tracker {shown}")
        say(f"Write the tracker's body: partof draft {shown}")
