"""Turns a `[check]` table into a list of complete rules. Nothing here loads a parser."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from collector.checks.pattern.languages import language_named, language_of_all
from collector.checks.protocol import ReadFile
from collector.errors import InputError
from collector.records.definition import CheckSettings, Rule
from collector.text import shorten

SHORTHAND = "check"
"""The key of the rule that is written directly under `[check]`."""
MAX_EXPRESSION_CHARACTERS = 10_000

_SEARCHES = ("pattern", "regex", "rule", "rule_file")


class _Document(msgspec.Struct, kw_only=True):
    """The keys of an ast-grep rule file that matter here."""

    id: str | None = None
    language: str | None = None
    rule: dict[str, Any]
    constraints: dict[str, Any] | None = None
    utils: dict[str, Any] | None = None
    transform: dict[str, Any] | None = None
    rewriters: Any = None
    fix: Any = None
    message: str | None = None
    severity: Any = None
    files: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()


def settle(settings: CheckSettings, read: ReadFile) -> CheckSettings:
    """The settings with each `rule_file` replaced by its rules, so that they can be stored."""
    rules: list[Rule] = []
    for key, rule in _written(settings.rules):
        _require_one_search(key, rule)
        rules += _from_file(f"{key}.rule_file", rule, read) if rule.rule_file else [rule]
    settled = replace(settings, rules=tuple(rules))
    rules_of(settled)
    return settled


def rules_of(settings: CheckSettings) -> dict[str, Rule]:
    """Each rule by its key in messages, with its id, language and advice filled in."""
    written = list(_written(settings.rules))
    if settings.pattern is not None or settings.regex is not None:
        name = "regex" if settings.pattern is None else "pattern"
        own = Rule(id=name, pattern=settings.pattern, regex=settings.regex, rewrite=settings.rewrite)
        written.insert(0, (SHORTHAND, own))
    elif not written:
        raise InputError("`check` needs `pattern` (ast-grep) or `regex`, or rules under [[check.rules]].")
    elif settings.rewrite is not None:
        raise InputError("check.rewrite: it belongs to one rule. Move it under that [[check.rules]].")
    shared = settings.language and language_named(settings.language, "check.language")
    rules: dict[str, Rule] = {}
    for key, rule in written:
        _require_one_search(key, rule)
        name = rule.id or f"rule-{len(rules) + 1}"
        if any(name == other.id for other in rules.values()):
            raise InputError(f"{key}.id: two rules have it. Give each rule its own.")
        language = language_named(rule.language, f"{key}.language") if rule.language else shared
        if rule.regex is None and not (language := language or language_of_all(rule.files or settings.files)):
            raise InputError(f'{key}.language: ast-grep needs one. Add, say, language = "python".')
        if rule.require and rule.rewrite is not None:
            raise InputError(f"{key}.rewrite: with `require`, an old file has nothing to rewrite. Remove it.")
        rules[key] = replace(rule, id=name, language=language, fix=rule.fix or settings.fix)
    return rules


def _written(rules: tuple[Rule, ...]) -> Iterator[tuple[str, Rule]]:
    for number, rule in enumerate(rules, 1):
        yield f"check.rules[{shorten(rule.id, 80) if rule.id else number!r}]", rule


def _require_one_search(key: str, rule: Rule) -> None:
    given = [name for name in _SEARCHES if getattr(rule, name) is not None]
    if not given:
        raise InputError(f"{key}: nothing says what to look for. Add one of {', '.join(_SEARCHES)}.")
    if len(given) > 1:
        raise InputError(f"{key}: `{given[0]}` and `{given[1]}` are both set. Give each a rule of its own.")
    if len(rule.pattern or rule.regex or "") > MAX_EXPRESSION_CHARACTERS:
        raise InputError(f"{key}.{given[0]}: shorten it to {MAX_EXPRESSION_CHARACTERS:,} characters.")
    if any(map(_has_backspace, (rule.regex, rule.rule, rule.constraints, rule.utils))):
        raise InputError(
            f"{key}: in double quotes, \\b is a backspace and not the edge of a word. "
            "Put the regex in 'single quotes'."
        )
    if (rule.regex or rule.rule_file) and (rule.constraints or rule.utils or rule.transform):
        raise InputError(f"{key}: constraints, utils and transform go with `pattern` or `rule`. Remove them.")


def _has_backspace(value: object) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return "\b" in value if isinstance(value, str) else any(map(_has_backspace, parts))


def _from_file(key: str, rule: Rule, read: ReadFile) -> Iterator[Rule]:
    """What the definition says of the rule comes before what its file says."""
    documents = _documents(key, rule.rule_file or "", read)
    for document in documents:
        # ast-grep's library for Python has no rewriters, and no fix that reaches beyond its match.
        fix = document.fix
        fix = fix["template"] if isinstance(fix, dict) and fix.keys() == {"template"} else fix
        usable = isinstance(fix, str) and not document.rewriters and not rule.require
        yield replace(
            rule,
            id=(rule.id if len(documents) == 1 else None) or document.id,
            rule_file=None,
            rule=document.rule,
            constraints=document.constraints,
            utils=document.utils,
            transform=None if document.rewriters else document.transform,
            language=rule.language or document.language,
            files=rule.files or _globs(document.files),
            exclude=rule.exclude + _globs(document.ignores),
            rewrite=fix.removesuffix("\n") if usable and rule.rewrite is None else rule.rewrite,
            fix=rule.fix or document.message,
        )


def _documents(key: str, name: str, read: ReadFile) -> list[_Document]:
    import yaml

    try:
        parsed = [document for document in yaml.safe_load_all(read(name)) if document is not None]
        documents = [msgspec.json.decode(msgspec.json.encode(one), type=_Document) for one in parsed]
    except InputError as error:
        raise type(error)(f"{key}: {error}") from None
    except msgspec.ValidationError as error:
        raise InputError(
            f"{key}: {name} is not an ast-grep rule ({shorten(str(error), 150)}). "
            "Name a file that has `language:` and `rule:`."
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError, TypeError) as error:
        raise InputError(
            f"{key}: {name} is not valid YAML ({shorten(str(error), 200)}). "
            "Indent with spaces, and quote a pattern that holds a colon."
        ) from None
    # YAML reads a bare `off` as false.
    if active := [document for document in documents if document.severity not in ("off", False)]:
        return active
    raise InputError(f"{key}: {name} has no rule that is switched on. Add one, or name another file.")


def _globs(globs: tuple[str, ...]) -> tuple[str, ...]:
    """For ast-grep, `*` also crosses folders."""
    return tuple(glob if "**" in glob else glob.replace("*", "**") for glob in globs)
