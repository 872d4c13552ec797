"""Lists the functions and classes that a file defines."""

import re
from typing import TYPE_CHECKING, Any

from collector.records.code import Symbol

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def _kinds(names: str) -> list[dict[str, Any]]:
    return [{"kind": name} for name in names.split()]


def _having(names: str, **relation: Any) -> dict[str, Any]:
    return {"any": _kinds(names), "has": relation}


_WITH_BODY = {"field": "body", "regex": "."}
_FUNCTION = {"any": _kinds("arrow_function function_expression class")}
# `const f = () => {}`, also wrapped as in `memo(() => {})`.
_BOUND = {"field": "value", "any": [_FUNCTION, _having("call_expression", kind="arguments", has=_FUNCTION)]}
_SCRIPT = [
    *_kinds("function_declaration generator_function_declaration class_declaration method_definition"),
    _having("variable_declarator", **_BOUND),
]
_TYPED_SCRIPT = [
    *_SCRIPT,
    *_kinds("abstract_class_declaration interface_declaration enum_declaration"),
    _having("public_field_definition", **_BOUND),
]
_DEFINITIONS = {
    "bash": _kinds("function_definition"),
    "c": [_having("function_definition struct_specifier", **_WITH_BODY)],
    "cpp": [_having("function_definition struct_specifier class_specifier", **_WITH_BODY)],
    "csharp": _kinds(
        "class_declaration struct_declaration interface_declaration record_declaration method_declaration "
        "constructor_declaration property_declaration"
    ),
    "dart": _kinds("class_declaration mixin_declaration method_declaration function_declaration"),
    "elixir": [_having("call", field="target", regex="^def(module|macro)?p?$")],
    "go": _kinds("function_declaration method_declaration type_spec"),
    "haskell": [{"any": _kinds("function bind"), "inside": {"kind": "declarations"}}],
    "java": _kinds(
        "class_declaration interface_declaration enum_declaration record_declaration method_declaration "
        "constructor_declaration"
    ),
    "javascript": [*_SCRIPT, _having("field_definition", **_BOUND)],
    "kotlin": _kinds("class_declaration object_declaration function_declaration"),
    "lua": _kinds("function_declaration"),
    "php": _kinds(
        "class_declaration trait_declaration interface_declaration method_declaration function_definition"
    ),
    "python": _kinds("class_definition function_definition"),
    "ruby": _kinds("module class method singleton_method"),
    "rust": _kinds("function_item impl_item trait_item struct_item enum_item"),
    "scala": _kinds("class_definition object_definition trait_definition function_definition"),
    "solidity": _kinds("contract_declaration library_declaration function_definition modifier_definition"),
    "swift": _kinds("class_declaration protocol_declaration function_declaration"),
    "tsx": _TYPED_SCRIPT,
    "typescript": _TYPED_SCRIPT,
    "zig": [*_kinds("function_declaration"), _having("variable_declaration", kind="struct_declaration")],
}
_DECORATIONS = ("decorator", "attribute_item")


def symbols_in(root: "SgNode", language: str) -> tuple[Symbol, ...]:
    if language not in _DEFINITIONS:
        return ()
    rule: Any = {"rule": {"any": _DEFINITIONS[language]}}
    symbols = []
    around: list[tuple[int, str]] = []
    for node in root.find_all(rule):
        if not (name := _name(node)):
            continue
        span = node.range()
        around = [(end, outer) for end, outer in around if end > span.start.index]
        name = f"{around[-1][1]}.{name}" if around else name
        around.append((span.end.index, name))
        first = node
        while (before := first.prev()) and before.kind() in _DECORATIONS:
            first = before
        symbols.append(Symbol(name, first.range().start.line + 1, span.end.line + 1))
    return tuple(symbols)


def _name(node: "SgNode") -> str:
    """With `.` between its parts, and without type parameters."""
    if receiver := node.field("receiver") if node.kind() == "method_declaration" else None:
        owner = receiver.find(kind="type_identifier")
        return ".".join(part.text() for part in (owner, node.field("name")) if part)
    named = _named_by(node)
    spelt = re.sub(r"<.*>", "", named.text(), flags=re.S) if named else ""
    return ".".join(re.findall(r"[\w$~#?!]+", spelt))


def _named_by(node: "SgNode") -> "SgNode | None":
    children = node.named_children()
    if node.field("declarator"):  # C and C++ wrap the name in pointers and parameters.
        while inner := node.field("declarator") or (node.kind().endswith("_declarator") and node.child(1)):
            node = inner
        return node
    if node.kind() == "call":  # Elixir's `def` is a call, and the name is the first thing that it is given.
        return children[1].find(any=[{"kind": "identifier"}, {"kind": "alias"}]) if children[1:] else None
    if name := node.field("name") or node.field("property") or node.field("type"):
        return name
    for child in children:
        if child.kind().endswith("_signature"):  # Dart.
            return _named_by(child)
        if child.kind().endswith("identifier"):
            return child
    return None
