"""The languages that ast-grep parses, and the endings of their files."""

from collections.abc import Iterable

from collector.errors import InputError
from collector.text import shorten, suggestion

SUFFIXES = {
    "bash": (".sh", ".bash", ".bats", ".ksh", ".zsh"),
    "c": (".c", ".h"),
    "cpp": (".cc", ".cpp", ".cxx", ".c++", ".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx"),
    "csharp": (".cs",),
    "css": (".css", ".scss"),
    "elixir": (".ex", ".exs"),
    "go": (".go",),
    "haskell": (".hs",),
    "hcl": (".hcl", ".tf"),
    "html": (".html", ".htm", ".xhtml"),
    "java": (".java",),
    "javascript": (".js", ".jsx", ".cjs", ".mjs"),
    "json": (".json",),
    "kotlin": (".kt", ".kts"),
    "lua": (".lua",),
    "dart": (".dart",),
    "markdown": (".md", ".markdown"),
    "nix": (".nix",),
    "php": (".php",),
    "python": (".py", ".pyi"),
    "ruby": (".rb", ".gemspec"),
    "rust": (".rs",),
    "scala": (".scala", ".sc", ".sbt"),
    "solidity": (".sol",),
    "swift": (".swift",),
    "tsx": (".tsx",),
    "typescript": (".ts", ".cts", ".mts"),
    "yaml": (".yml", ".yaml"),
    "zig": (".zig",),
}
_OTHER_NAMES = {"c#": "csharp", "golang": "go", "shell": "bash", "terraform": "hcl"}
_FAMILIES = ({"javascript", "typescript", "tsx"}, {"c", "cpp"})


def language_named(given: str, key: str) -> str:
    name = given.strip().lower()
    if language := name if name in SUFFIXES else _OTHER_NAMES.get(name) or language_at(f".{name}"):
        return language
    remedy = suggestion(name[:50], SUFFIXES) or f" Use a regex, or one of {', '.join(sorted(SUFFIXES))}."
    raise InputError(f"{key}: {shorten(given, 50)!r} is not a language that ast-grep parses.{remedy}")


def language_at(path: str) -> str | None:
    return next((language for language, suffixes in SUFFIXES.items() if path.endswith(suffixes)), None)


def language_of_all(globs: Iterable[str]) -> str | None:
    implied = {language_at(glob) for glob in globs if not glob.startswith("!")}
    return implied.pop() if len(implied) == 1 else None


def related(one: str, other: str) -> bool:
    """Whether either grammar reads most code of the other."""
    return any({one, other} <= family for family in _FAMILIES)
