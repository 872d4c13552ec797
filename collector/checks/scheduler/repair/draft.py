"""Edits to a script's bytes, laid out as Black and ruff would. Every other byte is kept."""

import ast
import codecs
import re
import sys
from functools import cached_property
from itertools import accumulate, takewhile

from collector.checks.scheduler.repair.refusal import Refusal
from collector.checks.scheduler.slicing.index import Index

_USUAL_WIDTHS = (88, 100, 119, 120)


class Draft:
    """Each edit names its place in the original. Lines are given without their indentation and their end."""

    def __init__(self, source: bytes, index: Index) -> None:
        self._index = index
        self._source = source
        self._lines = source.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
        mark = len(codecs.BOM_UTF8) * source.startswith(codecs.BOM_UTF8)
        self._starts = list(accumulate(map(len, self._lines), initial=mark))
        self._edits: list[tuple[int, int, bytes]] = []

    def result(self) -> bytes:
        pieces, at = [], 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self._source[at:start], text]
            at = max(at, end)
        return b"".join([*pieces, self._source[at:]])

    @cached_property
    def width(self) -> int:
        """The formatter's line length. It would have split any longer call, so the longest one tells."""
        calls = [
            each.node.end_col_offset or 0
            for each in self._index.statements
            if each.node.lineno == each.node.end_lineno
            if isinstance(call := getattr(each.node, "value", None), ast.Call)
            and (call.args or call.keywords)
        ]
        return next((width for width in _USUAL_WIDTHS if width >= max(calls, default=0)), _USUAL_WIDTHS[-1])

    @cached_property
    def step(self) -> str:
        """One level of indentation."""
        inner = (each.node for each in self._index.statements if each.parent and not each.parent.parent)
        return next(
            (self.margin(node) for node in inner if self._starts_line(node) and node.col_offset), "    "
        )

    def margin(self, node: ast.stmt) -> str:
        return self._lines[node.lineno - 1][: node.col_offset].decode()

    def room(self, node: ast.stmt, depth: int = 0) -> int:
        """The columns left for a line that stands `depth` levels inside a statement."""
        return self.width - len((self.margin(node) + self.step * depth).expandtabs(4))

    def spell(self, node: ast.AST) -> str:
        """An expression on one line, with the file's own kind of quotes."""
        text = ast.unparse(node)
        doubles = '"' not in text and self._source.count(b'"') >= self._source.count(b"'")
        return text.replace("'", '"') if doubles else text

    def assignment(self, name: str, node: ast.expr, room: int) -> list[str]:
        if len(line := f"{name} = {self.spell(node)}") <= room:
            return [line]
        if isinstance(node, ast.Call) and len(node.args) == 1:
            opening, node = f"{self.spell(node.func)}(", node.args[0]
        else:
            opening = "("
        inside = [self.spell(node)]
        if len(self.step.expandtabs(4) + inside[0]) > room and isinstance(node, ast.BinOp):
            inside = self._by_operand(node)
        return [f"{name} = {opening}", *self.indented(inside), ")"]

    def _by_operand(self, node: ast.BinOp) -> list[str]:
        """A product or quotient, with each operator at the start of a line."""
        text = self.spell(node)
        last = self.spell(ast.BinOp(ast.Name(""), node.op, node.right))
        first = text.removesuffix(last)
        chained = isinstance(node.left, ast.BinOp) and first == self.spell(node.left)
        return [*(self._by_operand(node.left) if chained else [first]), last.strip()]  # type: ignore[arg-type]

    def indented(self, lines: list[str]) -> list[str]:
        return [self.step + line for line in lines]

    def insert(self, node: ast.stmt, lines: list[str], *, after: bool = False) -> None:
        """Lines above a statement or below it, at its indentation."""
        start, end = self._whole_lines(node)
        ending = self._ending(node)
        text = b"".join((self.margin(node) + line).encode() * bool(line) + ending for line in lines)
        self._edits.append((end, end, text) if after else (start, start, text))

    def add_import(self, name: str) -> None:
        """Of the standard library, where isort would put it."""
        body = self._index.tree.body
        imports = [each for each in body if isinstance(each, (ast.Import, ast.ImportFrom))]
        imports = [each for each in imports if _package(each) != "__future__"]
        if not imports:
            raise Refusal(None, f"The patch needs `import {name}`, and the file has no imports at its top.")
        standard = list(takewhile(lambda each: _package(each) in sys.stdlib_module_names, imports))
        earlier = [each for each in standard if isinstance(each, ast.Import) and _package(each) < name]
        if earlier:
            self.insert(earlier[-1], [f"import {name}"], after=True)
        else:
            self.insert(imports[0], [f"import {name}"] + [""] * (not standard))

    def added_words(self) -> set[str]:
        return {word for _, _, text in self._edits for word in re.findall(r"\w+", text.decode())}

    def remove(self, node: ast.stmt) -> None:
        self._edits.append((*self._whole_lines(node), b""))

    def lift(self, node: ast.stmt, above: ast.stmt) -> None:
        """Move a statement out of the one that holds it."""
        start, end = self._whole_lines(node)
        lines = self._source[start:end].decode().splitlines()
        self.remove(node)
        self.insert(above, [line.removeprefix(self.margin(node)) for line in lines])

    def replace(self, node: ast.expr, text: str) -> None:
        self._edits.append((*self._span(node), text.encode()))

    def replace_arguments(self, statement: ast.stmt, call: ast.Call, texts: dict[ast.expr, str]) -> None:
        """If that makes a line too long, the call gets a line for each argument."""
        given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        spans = {node: self._span(node, within=call) for node in texts}
        growth = {
            line: sum(
                len(texts[node]) - (end - start)
                for node, (start, end) in spans.items()
                if node.lineno == line
            )
            for line in {node.lineno for node in texts}
        }
        lengths = {line: len(self._lines[line - 1].rstrip().expandtabs(4)) for line in growth}
        start, end = self._span(call.func)[1], self._span(call)[1]
        overflows = any(lengths[line] <= self.width < lengths[line] + growth[line] for line in growth)
        if not overflows or getattr(statement, "value", None) is not call or b"#" in self._source[start:end]:
            self._edits += [(*spans[node], text.encode()) for node, text in texts.items()]
            return
        lines = []
        for each in given:
            value = each.value if isinstance(each, ast.keyword) else each
            lead = f"{each.arg}=" if isinstance(each, ast.keyword) else ""
            own = self._source[slice(*self._span(each))].decode()
            lines.append(f"{self.step}{lead + texts[value] if value in texts else own},")
        joint = self._ending(statement) + self.margin(statement).encode()
        self._edits.append((start, end, joint.join(line.encode() for line in ["(", *lines, ")"])))

    def _span(self, node: ast.expr | ast.keyword, within: ast.Call | None = None) -> tuple[int, int]:
        """For an argument `within` a call, with the brackets around it."""
        start = self._starts[node.lineno - 1] + node.col_offset
        end = self._starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        while within:
            before, after = self._source[:start].rstrip(), self._source[end : self._span(within)[1] - 1]
            if not (before.endswith(b"(") and after.lstrip().startswith(b")")):
                break
            start, end = len(before) - 1, end + after.index(b")") + 1
        return start, end

    def _starts_line(self, node: ast.stmt) -> bool:
        return not self.margin(node).strip()

    def _whole_lines(self, node: ast.stmt) -> tuple[int, int]:
        last = node.end_lineno or node.lineno
        rest = self._lines[last - 1][node.end_col_offset :].strip()
        if not self._starts_line(node) or rest[:1] not in (b"", b"#"):
            raise Refusal(node.lineno, "A statement that must change shares its line with another.")
        return self._starts[node.lineno - 1], self._starts[last]

    def _ending(self, node: ast.stmt) -> bytes:
        line = self._lines[node.lineno - 1]
        return line[len(line.rstrip(b"\r\n")) :] or b"\n"


def _package(node: ast.Import | ast.ImportFrom) -> str:
    return (node.names[0].name if isinstance(node, ast.Import) else node.module or "").partition(".")[0]
