"""Splits text into words, people, references and punctuation, in any script."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from msgspec import Struct, structs

from collector.reading.text.markup import Span
from collector.records.thread import Ref

# Scripts written without spaces, or whose particles cling to a name, are read one character at a time.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W{_UNSPACED}]"
_TOKEN = re.compile(
    r"(?P<url>https?://[!#-'*-;=?-Z\\^-z|~]*[A-Za-z0-9/_])"
    r"|(?P<ref>(?:[A-Za-z0-9][A-Za-z0-9-]{0,38}/[A-Za-z0-9_.-]{1,100})?#[0-9]{1,10}(?![0-9A-Za-z])"
    r"|(?:GH|gh)-[0-9]{1,10}\b)"
    r"|(?P<person>(?<![A-Za-z0-9*])@[A-Za-z0-9][A-Za-z0-9_-]{0,38}+(?![/(]|\.[a-z]))"
    rf"|(?P<word>[{_UNSPACED}]|{_LETTER}++(?:(?:[-./'\\]{{1,2}}|::){_LETTER}++)*+(?:\+\+|\+(?![\w`])|#(?![0-9]))?)"
    r"|(?P<mark>\S|\n)"
)
_REF_URL = re.compile(r"https?://[^/]+/([\w.-]+/[\w.-]+)/(issues|pull)/([0-9]{1,10})\b(.*)")
_DEEP = re.compile(r"#(?!issue-|top)|/commits/")
_REPO_URL = re.compile(r"https?://(?:www\.)?github\.[\w.]+/([\w.-]+/[\w.-]+?)(?:\.git|/)?")
_FILE_URL = re.compile(r"(?:https?://[^/]+/[\w.-]+/[\w.-]+|\.\.)/(?:blob|tree)/[^/]+/([^#?]+)")
_PROFILE_URL = re.compile(r"https?://([^/]+)/([A-Za-z0-9-]{1,39})/?")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W_A-Za-z0-9]+")
_NOT_IN_KEY = re.compile(r"[^\w+#]|_")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\ufe0f\u00ad"))
_TYPOGRAPHY = _INVISIBLE | str.maketrans("’‘´“”„「」。、–‐‑【】", '\'\'\'""""".,---[]')
_EXTENSION = re.compile(
    r"(?<=[^./])\.(?:py[ix]?|ipynb|mdx?|rst|txt|adoc|[cm]?[jt]sx?|vue|svelte|astro|s?css|less|html?|rs|go|java|kts?"
    r"|scala|swift|rb|php|cs|[ch](?:pp|xx)?|cc|cuh?|mm?|sh|ps1|sql|ya?ml|toml|json|xml|ini|cfg|proto|cmake|gradle"
    r"|tf|lua|dart|exs?|erl|hs|ml|jl|R|zig|nix|tex|po|lean|sol|pl|el|bzl|td|f90)$"
)
_ENDING = re.compile(
    r"(?<=...)(?:ations?|ements?|ments?|ions?|ive|(?<=([bgmnpt]))\1(?:ing|ed)|ing|ed|es|e|s|als?)$"
)

MAY_REFER = re.compile(r"#\d|/\d|GH-\d", re.IGNORECASE)
SEPARATOR = re.compile(r"/|::|\.")
"""What parts a path or a qualified name."""
LONGEST_NAME = 400


class Word(Struct, gc=False):
    kind: str
    """`word`, `mark`, `person`, `ref` or `url`."""
    text: str
    """As written; the login alone for a person, and the path for a link to a file."""
    folded: str
    """Without case or accents."""
    code: int = 0
    """Words of one code span share a number above 0."""
    struck: bool = False
    ref: Ref | None = None
    is_pull: bool = False
    """The reference is a pull request's address."""
    deep: bool = False
    """The address leads to a comment or a commit in it, not to the whole."""
    linked: bool = False
    """It is in the text of a link to an issue or a pull request."""


def split(text: str, repo: str = "") -> list[Word]:
    """The words of plain text. `repo` is where a bare `#12` points."""
    return words_of([Span(text)], repo)


def words_of(spans: Iterable[Span], repo: str) -> list[Word]:
    words: list[Word] = []
    href = ""
    for number, span in enumerate(spans, 1):
        if span.image:
            continue
        same_link, href = span.href == href, span.href
        if span.href and (target := _link(span, repo)):
            if words and words[-1].text == "@":
                words.pop()
            words += [] if same_link else [target]
            if target.kind == "ref":
                shown = words_of([Span(span.text, span.code, span.struck)], repo)
                words += (structs.replace(word, linked=True) for word in shown if not word.ref)
            continue
        code, struck = number if span.code else 0, span.struck
        for match in _TOKEN.finditer(tidy(span.text)):
            kind, text = match.lastgroup or "", match[0]
            if kind in ("word", "mark"):
                text = text.replace("\\", "/") if kind == "word" else text
                words.append(Word(kind, text, text.lower() if text.isascii() else fold(text), code, struck))
            else:
                word = _special(kind, text, repo)
                word.code, word.struck = code, struck
                words.append(word)
    return words


def tidy(text: str) -> str:
    """Full-width forms and typographic marks as their plain counterparts."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    if len(text) == 1 and text >= "\u3040":
        return text
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or text


def squash(name: str) -> str:
    """What all spellings of a name share: `GPT-Neo`, `gpt_neo` and `GPT Neo` are `gptneo`."""
    return _NOT_IN_KEY.sub("", name.lower() if name.isascii() else "".join(map(fold, tidy(name))))


def parts(name: str) -> list[str]:
    """`XLMRobertaXL` is `xlm`, `roberta` and `xl`."""
    return [part.lower() for part in _PART.findall(name)]


def stem(word: str) -> str:
    """Enough of an English word to match `moving` with `move`."""
    return _ENDING.sub("", word)


def without_extension(name: str) -> str:
    return _EXTENSION.sub("", name)


def is_identifier(text: str) -> bool:
    """Whether a word is spelt as only a name is."""
    if text.isalpha():
        return not (text.islower() or text.istitle()) and text.isascii() and len(text) > 1
    return "'" not in text and len(text) > 1 and not text.isdigit()


def has_extension(name: str) -> bool:
    return _EXTENSION.search(name) is not None


def slug_of(url: str) -> str:
    """The last piece of an address, without its extension."""
    path = url.partition("#")[0].partition("?")[0].rstrip("/")
    return without_extension(path.rpartition("/")[2][:LONGEST_NAME]) if path.count("/") > 2 else ""


def file_of(url: str) -> str:
    """The path that a link into a repository shows, or nothing."""
    found = _FILE_URL.match(url)
    return unquote(found[1]).strip("/") if found else ""


def repo_of(url: str) -> str:
    """The `owner/name` that a link to a repository's front page shows, or nothing."""
    found = _REPO_URL.fullmatch(url)
    return found[1] if found else ""


def _special(kind: str, text: str, repo: str) -> Word:
    if kind == "person":
        login = text[1:].rstrip("-")
        return Word(kind, login, "@" + login.lower())
    if kind == "ref":
        owner, _, number = text.rpartition("#") if "#" in text else ("", "", text[3:])
        return Word(kind, text, text, ref=Ref.of(owner or repo, int(number)))
    if found := _REF_URL.match(text):
        ref, deep = Ref.of(found[1], int(found[3])), _DEEP.search(found[4]) is not None
        return Word("ref", text, text, ref=ref, is_pull=found[2] == "pull", deep=deep)
    if path := file_of(text):
        return Word("word", path, path.lower())
    return Word("url", text, text)


def _link(span: Span, repo: str) -> Word | None:
    """What a link stands for, if it leads to an issue, a pull request or a person."""
    profile = _PROFILE_URL.fullmatch(span.href)
    if _REF_URL.match(span.href):
        word = _special("url", span.href, repo)
    elif (
        profile
        and profile[2].lower() == span.text.lstrip("@").lower()
        and (span.text.startswith("@") or profile[1].removeprefix("www.").startswith("github."))
    ):
        word = _special("person", "@" + profile[2], repo)
    else:
        return None
    word.struck = span.struck
    return word
