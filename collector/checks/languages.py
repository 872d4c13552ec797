"""The languages that ast-grep parses, and the endings of their files."""

import difflib

from collector.errors import InputError
from collector.records.definition import CheckSettings
from collector.text import shorten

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


def language_of(settings: CheckSettings) -> str | None:
    """The language that the settings name; for a pattern without one, that which all its globs end in."""
    if settings.language is not None:
        return _named(settings.language)
    if settings.pattern is None:
        return None
    implied = {_with_suffix("." + glob.rpartition(".")[2]) for glob in settings.files}
    return implied.pop() if len(implied) == 1 else None


def _named(given: str) -> str:
    name = given.lower()
    if language := name if name in SUFFIXES else _OTHER_NAMES.get(name) or _with_suffix(f".{name}"):
        return language
    close = difflib.get_close_matches(name[:50], SUFFIXES, n=1)
    remedy = (
        f'Did you mean "{close[0]}"?'
        if close
        else f"Use check.regex, or one of {', '.join(sorted(SUFFIXES))}."
    )
    raise InputError(
        f'check.language: "{shorten(given, 50)}" is not a language that ast-grep parses. {remedy}'
    )


def _with_suffix(suffix: str) -> str | None:
    return next((language for language, suffixes in SUFFIXES.items() if suffix in suffixes), None)
