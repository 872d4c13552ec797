"""A tracker definition. Each field is a key of the TOML file, and docs/definition.md describes it."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from collector.records.thread import Ref

Days = Annotated[int, Meta(ge=1, le=36500)]
Text = Annotated[str, Meta(min_length=1)]
Number = Annotated[int, Meta(ge=1, le=2**63 - 1)]


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One sign of the old way. It has exactly one of `pattern`, `regex`, `rule` and `rule_file`."""

    id: Text | None = None
    pattern: Text | None = None
    regex: Text | None = None
    rule: dict[str, Any] | None = None
    """An ast-grep rule. `constraints`, `utils` and `transform` are ast-grep's too."""
    constraints: dict[str, Any] | None = None
    utils: dict[str, Any] | None = None
    transform: dict[str, Any] | None = None
    rule_file: Text | None = None
    """An ast-grep YAML file. Loading a definition replaces this rule with those in the file."""
    language: Text | None = None
    require: bool = False
    """The file is old while nothing matches."""
    files: tuple[Text, ...] = ()
    exclude: tuple[Text, ...] = ()
    rewrite: str | None = None
    fix: str | None = None


class CheckSettings(Struct, frozen=True, kw_only=True):
    kind: Text = "pattern"
    """A package of `collector.checks`."""
    files: tuple[Text, ...] = ()
    """Globs from the repository's root. Empty means every file under `root` that the check can read."""
    exclude: tuple[Text, ...] = ()
    pattern: Text | None = None
    """An ast-grep pattern that marks a file as old."""
    language: Text | None = None
    regex: Text | None = None
    """A regular expression that marks a file as old."""
    rewrite: str | None = None
    fix: str | None = None
    rules: tuple[Rule, ...] = ()


class AutoClose(Struct, frozen=True, kw_only=True):
    """A bot that closes pull requests which have no closing reference."""

    bot: Text = "github-actions[bot]"
    notice: Text = "automatically closed"
    """Text in the bot's comment that starts the clock."""
    days: Days = 10
    scan_days: Days | None = None
    """The bot looks only at pull requests opened within this many days."""
    bypass_label: Text | None = None
    exempt_drafts: bool = True
    exempt_bots: bool = True
    exempt_associations: tuple[Text, ...] = ("OWNER", "MEMBER", "COLLABORATOR")
    exempt_checkboxes: tuple[Text, ...] = ()
    """A pull request is exempt if its description has a ticked box whose line holds one of these texts."""


class Contributors(Struct, frozen=True, kw_only=True):
    text: str = ""
    reference_pull: Number | None = None
    title: Text = "{name}: part of {tracker}"
    """A pull request's title. `{name}`, `{path}` and `{tracker}` (the issue's title) are filled in."""
    requests: tuple[Text, ...] = ()
    mention: tuple[Text, ...] = ()


class Override(Struct, frozen=True, kw_only=True):
    """A correction to the reading of one comment or one pull request."""

    comment: Number | None = None
    pull: Number | Text | None = None
    """A number in the tracker's repository, or `owner/repo#N`."""
    reason: str = ""

    def pull_ref(self, home: str) -> Ref | None:
        """The pull request, if it names one. `home` is the tracker's repository."""
        repo, _, number = str(self.pull or "").rpartition("#")
        return Ref.of(repo or home, int(number)) if number else None


class Place(Override, frozen=True, kw_only=True):
    """Read this comment as a claim on these items, or this pull request as covering them."""

    items: tuple[Text, ...]
    login: Text | None = None
    """Who claims; the comment's author by default."""


class Ignore(Override, frozen=True, kw_only=True):
    """Do not read this comment or pull request."""


class Exempt(Struct, frozen=True, kw_only=True):
    """This file counts as `not_applicable`, whatever the check says."""

    path: Text
    reason: Text


class Definition(Struct, frozen=True, kw_only=True):
    issue: Text | None = None
    root: str = ""
    """The folder that the checklist's paths start from, without slashes at its ends."""
    claim_days: Days = 21
    claims_need_approval: bool = True
    """False where nobody assigns work: a claim then never waits for an answer."""
    maintainers: tuple[Text, ...] = ()
    check: CheckSettings | None = None
    auto_close: AutoClose | None = None
    contributors: Contributors = Contributors()
    place: tuple[Place, ...] = ()
    ignore: tuple[Ignore, ...] = ()
    exempt: tuple[Exempt, ...] = ()
