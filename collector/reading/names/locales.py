"""Items that are languages, which people and files call by their codes: `es-MX`, `app_uk.po`."""

from collections.abc import Iterator
from functools import cache

from babel import Locale
from babel.core import get_global

from collector.reading.text.words import parts


@cache
def _by_name() -> tuple[dict[str, str], dict[str, str]]:
    english = Locale("en")
    languages = {name.lower(): code for code, name in english.languages.items() if len(code) == 2}
    regions = {
        name.lower(): code.lower() for code, name in (*english.territories.items(), *english.scripts.items())
    }
    return languages, regions


def language_of(label: str) -> str:
    """The code of the language that is called just so, or nothing."""
    return _by_name()[0].get(label.lower(), "") if label.istitle() and label.isalpha() else ""


def codes_of(label: str, detail: str) -> Iterator[tuple[str, bool]]:
    """Codes with a region, and whether the line names it. A bare `it` or `no` is too often a word."""
    words = label.split()
    name = next((word for word in words if language_of(word)), "") if len(words) <= 2 else ""
    if not name:
        return
    language, named = language_of(name), label.replace(name, "").strip().lower() or detail.lower()
    said = named or get_global("likely_subtags").get(language, "").rpartition("_")[2].lower()
    # "Mexico", "Brazilian", "br" and "Simplified" each tell which.
    regions = (code for name, code in _by_name()[1].items() if said == code or said.startswith(name))
    for region in regions:
        yield f"{language}-{region}", bool(named)
        if likely := get_global("likely_subtags").get(f"{language}_{region.title()}"):
            yield f"{language}-{likely.rpartition('_')[2]}", bool(named)


def codes_in(path: str) -> list[str]:
    """What may be a code at the end of the file's name, the longer first."""
    name = parts(path.rpartition("/")[2].rpartition(".")[0])
    return ["".join(name[-2:]), *name[-1:]] if path.endswith(_CATALOGUES) else []


_CATALOGUES = (".po", ".ts", ".json", ".yml", ".yaml", ".properties", ".xlf", ".arb", ".ftl", ".resx")
