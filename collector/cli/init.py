"""`partof init`."""

from pathlib import Path

import click

from collector.cli.options import say
from collector.errors import InputError


@click.command("init")
@click.argument("issue")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE",
    help="Where to write it, or - to print it. [default: REPO-NUMBER.toml]",
)
def command(issue: str, output: Path | None) -> None:
    """Write a commented tracker definition.

    \b
    Example: partof init huggingface/diffusers#8384
    """
    from collector.definition.addresses import parse_address
    from collector.definition.targets import bundled_file
    from collector.definition.template import template

    address = parse_address(issue)
    if address is None:
        raise InputError(f"{issue!r} is not an issue. Give its URL, or owner/repo#123.")
    ref, host = address
    bundled = bundled_file(ref)
    name = f"https://{host}/{ref.repo}/issues/{ref.number}" if host else str(ref)
    text = bundled.read_text(encoding="utf-8") if bundled else template(name)
    if str(output) == "-":
        click.echo(text, nl=False)
        return
    file = output or Path(f"{ref.repo.partition('/')[2]}-{ref.number}.toml")
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise InputError(f"{file} already exists, and was left as it is. Choose another --output.") from None
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(file)
    say(f"Edit it, then run: partof {file}")
