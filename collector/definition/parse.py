"""Reads a definition's TOML. Every mistake is reported with its key and a suggestion."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from collector.checks import kind_of
from collector.definition.addresses import parse_address, parse_pull
from collector.errors import InputError, NoSuchFile
from collector.records.definition import CheckSettings, Definition, Override, Rule
from collector.text import shorten, suggestion

MAX_BYTES = 1_000_000

_ASSOCIATIONS = ("OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR", "FIRST_TIME_CONTRIBUTOR", "NONE")

_Override = TypeVar("_Override", bound=Override)


def parse_definition(text: str, folder: Path = Path()) -> Definition:
    """`folder` is where the files that it names are."""
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"not valid TOML: {error}.{_toml_hint(text, str(error))}") from None
    _check(table, inspect.type_info(Definition), "")
    definition = _tidy(msgspec.convert(table, Definition))
    _check_meaning(definition)
    if (check := definition.check) is None:
        return definition
    check = kind_of(check).settle(check, lambda name: read_text(folder / name))
    if definition.root and not check.files and any(rule.files for rule in check.rules):
        check = replace(check, files=(definition.root,))  # Keeps the other rules to `root`.
    return replace(definition, check=check)


def read_text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        raise NoSuchFile(
            f"there is no file {str(file)!r}. Its path starts at the definition's folder."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{file} is over {MAX_BYTES:,} bytes, too large for a definition.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8. Save it as UTF-8.") from None


def _toml_hint(text: str, message: str) -> str:
    if any(quote in text for quote in "“”‘’"):
        return ' Use straight quotes (") around text.'
    if "\u00a0" in text:
        return " Replace its no-break spaces with plain ones."
    if "```" in text:
        return " Remove the ``` lines around it."
    if "Cannot overwrite" in message:
        return " A key is set twice. For a second pattern, add a [[check.rules]] table."
    if "'\\'" in message or "hex value" in message:
        return " Put text that holds a backslash in single quotes."
    return " Text needs quotes, and a list needs [brackets]." if "Invalid value" in message else ""


def _suggest(word: str, choices: Collection[str]) -> str:
    spelt = word.upper() if all(choice.isupper() for choice in choices) else word.lower()
    return suggestion(spelt, choices).lstrip() or f"Choose from: {', '.join(sorted(choices))}."


def _check(value: object, kind: inspect.Type, key: str) -> None:
    """Compare a value with the record's own types, so that a new field needs no code here."""
    match kind, value:
        case inspect.UnionType(), _:
            text = (one for one in kind.types if isinstance(one, inspect.StrType) and isinstance(value, str))
            _check(value, next(text, kind.types[0]), key)
        case inspect.StructType(), dict():
            _check_table(value, kind, key)
        case inspect.VarTupleType(), list():
            for index, element in enumerate(value, 1):
                name = element.get("id") if isinstance(element, dict) else None
                label = shorten(name, 80) if isinstance(name, str) else index
                _check(element, kind.item_type, f"{key}[{label!r}]")
        case inspect.IntType(), int() if not isinstance(value, bool):
            if kind.ge is not None and kind.le is not None and not kind.ge <= value <= kind.le:
                raise InputError(f"`{key}` is {value}. Use a whole number from {kind.ge} to {kind.le}.")
        case inspect.StrType(), str():
            if kind.min_length and not value.strip():
                raise InputError(f"`{key}` is empty. Fill it in, or remove it.")
        case (inspect.BoolType(), bool()) | (inspect.DictType(), dict()):
            pass
        case _:
            raise InputError(f"`{key}` cannot be {value!r}. It must be {_expected(kind, key)}.")


def _check_table(table: dict[str, object], kind: inspect.StructType, key: str) -> None:
    prefix = f"{key}." if key else ""
    fields = {field.name: field for field in kind.fields}
    for name, value in table.items():
        if name not in fields:
            raise InputError(f"`{prefix}{name}` is not a key. {_misplaced(name) or _suggest(name, fields)}")
        _check(value, fields[name].type, prefix + name)
    for name, field in fields.items():
        if field.required and name not in table:
            raise InputError(f"`{prefix}{name}` is missing. Add it, as {_expected(field.type, name)}.")


def _misplaced(name: str) -> str | None:
    if name == "rules":
        return "Give each rule the heading [[check.rules]]."
    if name in Definition.__struct_fields__:
        return f"Move `{name}` to the top of the file, above the first [table]."
    if name in CheckSettings.__struct_fields__:
        return f"Move `{name}` under [check]."
    return f"Move `{name}` under [[check.rules]]." if name in Rule.__struct_fields__ else None


def _expected(kind: inspect.Type, key: str) -> str:
    match kind:
        case inspect.StructType():
            return f"a table, under the heading [{key}]"
        case inspect.VarTupleType(item_type=inspect.StructType()):
            return f"tables, each under the heading [[{key}]]"
        case inspect.VarTupleType():
            return 'a list, such as ["one", "two"]'
        case inspect.DictType():
            return 'a table, such as { kind = "call" }'
        case inspect.IntType():
            return "a whole number without quotes"
        case inspect.BoolType():
            return "true or false, without quotes"
    return "text in quotes"


def _tidy(definition: Definition) -> Definition:
    """Accept the spellings that people use for a folder and a login."""

    def path(text: str) -> str:
        return "/".join(part for part in re.split(r"[/\\]", text.strip()) if part not in ("", "."))

    def logins(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name.strip().removeprefix("@") for name in names)

    return replace(
        definition,
        root=path(definition.root),
        maintainers=logins(definition.maintainers),
        contributors=replace(definition.contributors, mention=logins(definition.contributors.mention)),
        place=tuple(
            replace(one, login=one.login and logins([one.login])[0])
            for one in _overrides("place", definition.place)
        ),
        ignore=tuple(_overrides("ignore", definition.ignore)),
        exempt=tuple(replace(one, path=path(one.path)) for one in definition.exempt),
    )


def _overrides(name: str, overrides: Iterable[_Override]) -> Iterator[_Override]:
    """With a pull request's URL shortened to `owner/repo#N`."""
    for index, override in enumerate(overrides, 1):
        if (override.comment is None) == (override.pull is None):
            raise InputError(
                f"`{name}[{index}]` needs either `comment` (the number after #issuecomment- in its link)"
                " or `pull`, and not both."
            )
        if not isinstance(override.pull, str):
            yield override
        elif ref := parse_pull(override.pull):
            yield replace(override, pull=str(ref))
        else:
            raise InputError(
                f"`{name}[{index}].pull` cannot be {shorten(override.pull, 80)!r}. "
                'Write its number without quotes, or "owner/repo#123" for one in another repository.'
            )


def _check_meaning(definition: Definition) -> None:
    if definition.issue is not None and parse_address(definition.issue) is None:
        raise InputError(f"`issue` cannot be {definition.issue!r}. Write its URL, or owner/repo#123.")
    if ".." in definition.root.split("/"):
        raise InputError('`root` leaves the repository. Name a folder inside it, such as "src".')
    for association in definition.auto_close.exempt_associations if definition.auto_close else ():
        if association not in _ASSOCIATIONS:
            hint = _suggest(association, _ASSOCIATIONS)
            raise InputError(f"`auto_close.exempt_associations` cannot hold {association!r}. {hint}")
    for name in re.findall(r"\{(\w+)\}", definition.contributors.title):
        if name not in (names := ("name", "path", "tracker")):
            raise InputError(f"`contributors.title` cannot fill in {{{name}}}. {_suggest(name, names)}")
