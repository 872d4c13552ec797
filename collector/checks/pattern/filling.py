"""Fills in a rule's `rewrite` with the code that one ast-grep match captured."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from collector.checks.pattern.patterns import METAVARIABLE
from collector.checks.pattern.search import Replacement, Span, Undecided, span_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_OPENING, _CLOSING = set("([{"), set(")]}")
_PIECE = re.compile(r"\w+|[^\w\s(),;\\]")
"""A word or a sign that means something. The others are layout, which a pattern need not spell."""


def filled(content: str, node: "SgNode", patterns: Sequence[str], rewrite: str) -> Replacement:
    """Further lines are indented as the match is. `patterns` are those that may have matched `node`."""
    template = rewrite.replace("\n", "\n" + _indentation(content, span_of(node)[0]))
    text, position = "", 0
    units: list[Span] = []
    kept: list[Span] = []
    for variable in METAVARIABLE.finditer(template):
        text += template[position : variable.start()]
        position, name = variable.end(), variable[0].lstrip("$")
        before, after = template[: variable.start()], template[position:]
        if (transformed := node.get_transformed(name)) is not None:
            text += transformed
        elif nodes := _captured(node, name):
            if len(nodes) > 1 and nodes[-1].text() == "," and after.startswith(","):
                nodes = nodes[:-1]
            kept.append((span_of(nodes[0])[0], span_of(nodes[-1])[1]))
            start = len(text)
            text += _laid_out(content, node, kept[-1], before, after)
            if len(nodes) == 1 and not nodes[0].is_leaf():
                units.append((start, len(text)))
        elif not variable[0].startswith("$$$"):
            raise _refusal(node, f"finds no {variable[0]} in")
        elif comma := re.match(r",\s*", after):  # An empty list takes its comma with it.
            position += comma.end()
        else:
            text = re.sub(r",\s*\Z", "", text)
    text += template[position:]
    _require_nothing_lost(content, node, patterns, kept)
    units.append((0, len(text)))
    # A pattern matches a statement with its semicolon, whether or not it spells one.
    if patterns and node.text().endswith(";") and _lacks_semicolon(text, patterns):
        text += ";"
    return Replacement(text, tuple(units))


def _lacks_semicolon(text: str, patterns: Sequence[str]) -> bool:
    return bool(text.strip()) and not any(code.rstrip().endswith(";") for code in (text, *patterns))


def _captured(node: "SgNode", name: str) -> list["SgNode"]:
    return [one] if (one := node.get_match(name)) else node.get_multiple_matches(name)


def _laid_out(content: str, node: "SgNode", span: Span, before: str, after: str) -> str:
    """The captured code, for a place in the template between `before` and `after`."""
    (start, end), (first, last) = span, span_of(node)
    _, newline, lead = before.rpartition("\n")
    if newline and not lead.strip() and "\n" in content[start:end] and lead != _indentation(content, start):
        raise _refusal(node, "would have to indent anew the code of")
    # Arguments on lines of their own stay so, if the rewrite puts the same brackets around them.
    opening, closing = content[first:start].rstrip(), content[end:last].lstrip()
    if opening[-1:] in _OPENING and before.endswith(opening[-1]):
        start = first + len(opening)
    if closing[:1] in _CLOSING and after.startswith(closing[0]):
        end = last - len(closing)
    return content[start:end]


def _require_nothing_lost(content: str, node: "SgNode", patterns: Sequence[str], kept: list[Span]) -> None:
    """ast-grep lets code match that has more than the pattern: `import a` matches `import a, b`."""
    for part in node.find_all(regex="."):
        first, last = span_of(part)
        carried = part == node or any(start <= first and last <= end for start, end in kept)
        if "comment" in part.kind() and not carried:
            raise _refusal(node, "would drop a comment from")
    names = [name.lstrip("$") for code in patterns for name in METAVARIABLE.findall(code)]
    if not patterns or any(name[:1] in ("", "_") for name in names):
        return  # Nothing tells what an unnamed part has matched.
    (position, last), rest = span_of(node), []
    for start, end in sorted(span_of(part) for name in names for part in _captured(node, name)):
        rest.append(content[position : min(start, last)])
        position = max(position, end)
    spelt = set(_PIECE.findall(METAVARIABLE.sub(" ", " ".join(patterns))))
    if not spelt.issuperset(_PIECE.findall(" ".join([*rest, content[position:last]]))):
        raise _refusal(node, "would drop code that the pattern does not mention from")


def _refusal(node: "SgNode", words: str) -> Undecided:
    line = node.range().start.line + 1
    return Undecided(f"The rewrite {words} the match on line {line}.", line)


def _indentation(content: str, position: int) -> str:
    line = content[content.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]
