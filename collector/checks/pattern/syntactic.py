"""Searches with ast-grep. A file that cannot hold a match is not parsed."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from collector.checks.pattern.filling import filled
from collector.checks.pattern.patterns import METAVARIABLE, Pattern
from collector.checks.pattern.search import Hit, Text, Unparsable, parse, span_of
from collector.errors import InputError
from collector.records.definition import Rule
from collector.text import shorten, suggestion

if TYPE_CHECKING:
    from ast_grep_py import Config

_RELATIONS = ("inside", "has", "precedes", "follows")
_KEYS = ("pattern", "kind", "regex", "nthChild", "range", "all", "any", "not", "matches", *_RELATIONS)
_REMEDIES = {
    "pattern": "Write one {language} expression or statement, such as old_call($$$ARGS).",
    "kind": "Use a node's name in the {language} grammar, as ast-grep's playground shows it.",
    "regex": "Put a backslash before a literal ( [ . or *. ast-grep has no look-around.",
    "matches": "Define it under `utils`.",
    "": "Compare it with https://ast-grep.github.io/reference/rule.html",
}


class _Signs(NamedTuple):
    """What can be told of a rule's matches without parsing."""

    may_match: Callable[[Text], bool]
    """True of every file that has one."""
    words: frozenset[str]
    """Code that does not parse may hide one if it has one of these; if there are none, any such code may."""


class SyntaxSearch:
    def __init__(self, key: str, rule: Rule) -> None:
        self._language = rule.language or ""
        self.remedy = (
            f"write it as whole {self._language} code, with $A for any one part and $$$ for any number."
            if rule.pattern
            else "try it in ast-grep's playground."
        )
        where = f"{key}.pattern" if rule.pattern else f"{key}.rule"
        written = {"pattern": rule.pattern} if rule.pattern else rule.rule
        compiled, self._signs = self._compile(key if rule.pattern else where, written)
        config: dict[str, Any] = {"rule": compiled}
        for name, rules in (("constraints", rule.constraints), ("utils", rule.utils)):
            if rules:
                config[name] = {one: self._compile(f"{key}.{name}.{one}", rules[one])[0] for one in rules}
        if rule.transform:
            config["transform"] = rule.transform
        self._config = cast("Config", config)
        try:
            parse("", self._language).find(self._config)
        except Exception as error:  # ast-grep raises the base class for a value of the wrong type.
            raise InputError(f"{where}: {self._complaint(str(error))}") from error
        self._patterns = _own_patterns(written)
        bound = {name.lstrip("$") for name in METAVARIABLE.findall(str(self._config))}
        bound = {name for name in bound if not name.startswith("_")} | set(rule.transform or ())
        for name in METAVARIABLE.findall(rule.rewrite or ""):
            if not name.lstrip("$") or name.lstrip("$") not in bound:
                hint = suggestion(name, [f"${one}" for one in bound if one])
                remedy = hint or " Give each part that it keeps a name there, such as $A or $$$ARGS."
                raise InputError(f"{key}.rewrite: the pattern captures no {name}.{remedy}")

    def _compile(self, key: str, rule: Any, *extra: str) -> tuple[Any, _Signs]:
        """The rule as ast-grep is given it."""
        if not isinstance(rule, dict):
            raise InputError(f'{key}: it must be a table, such as {{ pattern = "old_call($$$ARGS)" }}.')
        compiled, signs = dict(rule), []
        for name, value in rule.items():
            if name not in (keys := (*_KEYS, *extra)):
                hint = suggestion(name, keys) or f" Choose from: {', '.join(keys)}."
                raise InputError(f"{key}: {shorten(name, 50)!r} is not a key of an ast-grep rule.{hint}")
            if name in ("all", "any") and isinstance(value, list):
                parts = [self._compile(f"{key}.{name}[{at}]", part) for at, part in enumerate(value, 1)]
                compiled[name] = [part for part, _ in parts]
                signs.append(_joined(all if name == "all" else any, [part for _, part in parts]))
            elif name in _RELATIONS:
                compiled[name], related = self._compile(f"{key}.{name}", value, "stopBy", "field")
                signs.append(related)
            elif name == "regex":
                words = re.findall(r"\w{3,}", re.sub(r"\\.|\[.*?\]", " ", str(value)))
                signs.append(_Signs(lambda _: True, frozenset(words)))
            elif name == "not" or (name == "stopBy" and isinstance(value, dict)):
                compiled[name], _ = self._compile(f"{key}.{name}", value)
        if isinstance(code := rule.get("pattern"), str):
            pattern = Pattern(f"{key}.pattern", code, self._language)
            signs.append(_Signs(pattern.may_match, frozenset(pattern.words[:1])))
            del compiled["pattern"]
            others = compiled.get("all", [])
            compiled["all"] = [{"any": pattern.readings()}, *others] if isinstance(others, list) else others
        return compiled, _joined(all, signs)

    def _complaint(self, message: str) -> str:
        message = message.partition("Stack backtrace")[0].replace("µ", "$")  # Its own spelling of `$`.
        last = re.split(r"^ +\d+: |^Caused by:", message, flags=re.M)[-1]
        cause = shorten(re.split(r"\.(?:\s|$)", last)[0], 150)
        part = re.search(r"invalid (pattern|kind|regex|matches) ", message)
        remedy = _REMEDIES[part[1] if part else ""].format(language=self._language)
        return f"ast-grep cannot use it ({cause}). {remedy}"

    def hits(self, text: Text) -> Iterator[Hit]:
        if not self._signs.may_match(text):
            return
        root = text.tree(self._language)
        nodes = root.find_all(self._config)
        for node in nodes:
            rewritten = partial(filled, text.content, node, self._patterns)
            yield Hit(node.range().start.line + 1, *span_of(node), rewritten)
        if not nodes and (broken := root.find(kind="ERROR", regex=f"(?i){'|'.join(self._signs.words)}")):
            line = broken.range().start.line + 1
            raise Unparsable(
                f"Line {line} starts code that is not valid {self._language} and may be old.", line
            )


def _joined(how: Callable[[Iterable[object]], bool], parts: list[_Signs]) -> _Signs:
    """`how` is `all` or `any`."""
    words = frozenset(word for part in parts for word in part.words)
    telling = how is all or all(part.words for part in parts)
    return _Signs(lambda text: how(part.may_match(text) for part in parts), words if telling else frozenset())


def _own_patterns(rule: Any) -> list[str]:
    """The patterns of which one spells out each match; none if a match need not fit a pattern."""
    if isinstance(code := rule.get("pattern"), str):
        return [code]
    choices = [_own_patterns(part) for part in rule.get("any") or ()]
    shared = [code for part in rule.get("all") or () for code in _own_patterns(part)]
    return shared + [code for choice in choices if all(choices) for code in choice]
