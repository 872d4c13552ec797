"""Opens the repository and puts the survey's parts together."""

import hashlib
import os
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from collector.errors import InputError
from collector.progress import Progress
from collector.records.code import Code, Finding
from collector.records.definition import Definition
from collector.records.thread import Thread
from collector.repo import Remote, Repository, TreeNotHeld, is_url, open_local, with_clone
from collector.survey.burndown import Past, moves_in, opening_index
from collector.survey.credit import Credits
from collector.survey.files import checked_files, with_symbols
from collector.survey.heads import check_heads
from collector.survey.history import read_history, read_steps
from collector.survey.judge import Judge
from collector.survey.named import Named, symbol_names
from collector.survey.scope import Scope
from collector.text import count

_VERSION = 2
"""Raise it when the same commits would give another history."""


class _Notes(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the stored past was made from."""

    commit: str = ""
    """The last commit that it covers."""
    rules: str = ""
    """A digest of what its counts depend on."""
    inputs: str = ""
    """A digest of everything else that it depends on; empty if it must be read again in any case."""
    symbols: str = ""
    """A digest of the names for which the stored files' symbols were sought."""
    matched: tuple[str, ...] = ()
    """The rules that matched in it."""


def survey_code(
    *,
    thread: Thread,
    definition: Definition,
    repo: str | None,
    ref: str | None,
    history: bool,
    previous: Code | None,
    findings: MutableMapping[str, Finding],
    cache_dir: Path,
    token: str | None,
    progress: Progress,
    patches: bool = True,
) -> Code:
    """The code of the tracker's repository, or of `repo` (a folder or a URL), at `ref` or the default branch.

    `findings` is the cache by blob id for the definition's check, and is added to. `token` is offered to
    `thread.clone_url` and to no other address. Without `patches`, writing them is left to the next survey.
    """
    scope = Scope(definition)
    check = scope.check
    survey = _Survey(thread, definition, scope, history, patches, previous, findings, progress)
    # `Path.exists` raises on a long URL.
    if repo is not None and (os.path.exists(repo) or not is_url(repo)):  # noqa: PTH110
        local = open_local(Path(os.path.expanduser(repo)))  # noqa: PTH111 - `Path`'s raises on an unknown user.
        return survey.of(local, local.resolve(ref))
    own = repo is None or repo.rstrip("/").removesuffix(".git") == thread.clone_url.removesuffix(".git")
    remote = Remote(thread.clone_url, token) if own or repo is None else Remote(repo)
    deep = check is not None and (history or bool(previous and previous.history))
    return with_clone(remote, ref, survey.of, cache_dir=cache_dir, history=deep, progress=progress)


@dataclass(frozen=True)
class _Survey:
    thread: Thread
    definition: Definition
    scope: Scope
    history: bool
    patches: bool
    previous: Code | None
    findings: MutableMapping[str, Finding]
    progress: Progress

    def of(self, repository: Repository, head: str) -> Code:
        tree, scope, named = repository.tree(head), self.scope, Named(self.thread)
        blobs = {path: blob for path, blob in tree.items() if blob and path in scope}
        judge = Judge(repository, scope.check, self.findings, self.progress) if scope.check else None
        if judge:
            judge.learn(blobs.items())
            self._warn_of_gaps(judge, blobs)
        past, notes = self._past(repository, judge, head, tree, named)
        wanted = symbol_names(self.thread, self.definition, tree) if scope.counts_matches else frozenset()
        notes = replace(notes, symbols=_digest(sorted(wanted)), matched=tuple(sorted(past.matched)))
        code = Code(
            commit=head,
            committed_at=repository.commits([head])[head].date,
            paths=tuple(sorted(tree)),
            counts_matches=scope.counts_matches,
            history=past.history,
            changes=past.changes,
            moves=past.moves,
            resume=msgspec.json.encode(notes).decode(),
        )
        if judge is None:
            return code
        earlier = self.previous.files if self.previous and self.previous.check == judge.check.id else ()
        files = checked_files(judge, blobs, scope=scope, past=past, previous=earlier, patches=self.patches)
        same_names = notes.symbols == self._stored()[1].symbols
        files = with_symbols(judge, files, wanted, earlier if same_names else ())
        heads = check_heads(judge, self.thread, head, tree=tree, scope=scope, moves=past.moves)
        code = replace(code, check=judge.check.id, files=files, heads=heads)
        if files and not code.has_matched:
            when = "today or since the tracker opened" if code.history else "today"
            self.progress(
                f"Warning: the check found nothing in {count(len(files), 'file')} {when}, "
                "so it proves nothing yet. Is its definition right?"
            )
        else:
            today = {path: judge.finding(path, blob) for path, blob in blobs.items()}
            for warning in judge.check.unmatched(today, past.matched):
                self.progress(f"Warning: {warning}")
                code = replace(code, has_silent_rule=True)
        return code

    def _warn_of_gaps(self, judge: Judge, blobs: Mapping[str, str]) -> None:
        for warning in self.scope.warnings(blobs):
            self.progress(f"Warning: {warning}")
        lacking = sum(not judge.knows(path, blob) for path, blob in blobs.items())
        if blobs and lacking == len(blobs):
            raise InputError(
                "The repository given with --repo is a partial clone that holds none of the files to check, "
                "and it is never changed. Leave out --repo, or give a full clone."
            )
        if lacking:
            self.progress(f"No verdict for {count(lacking, 'file')} that the partial clone lacks")

    def _past(
        self, repository: Repository, judge: Judge | None, head: str, tree: Mapping[str, object], named: Named
    ) -> tuple[Past, _Notes]:
        opened, credits = self.thread.issue.created_at, Credits(self.thread)
        definition, scope = self.definition, self.scope
        check_id = scope.check and scope.check.id
        rules = _digest(_VERSION, check_id, definition.check, definition.root, definition.exempt, opened)
        notes = _Notes(head, rules, _digest(named.paths, credits.evidence() if judge else None))
        stored, stored_notes = self._stored()
        if (
            replace(stored_notes, symbols="", matched=()) == notes
            and self.previous
            and self.previous.commit == head
        ):
            return stored, notes

        if not self.history:
            valid = stored_notes.rules == rules and (
                stored_notes.commit == head or stored_notes.commit in dict(repository.mainline(head))
            )
            return (stored, _Notes(stored_notes.commit, rules)) if valid else (Past(), _Notes())
        if judge:
            past, whole = read_history(judge, head, opened=opened, scope=scope, named=named, credits=credits)
            return past, notes if whole else _Notes(head, rules)

        # Without a check, the past is worth a download only to find where a listed file has gone.
        if not named.any_missing(tree) or repository.commits([head])[head].date <= opened:
            return Past(), notes
        repository.deepen(opened)
        mainline = repository.mainline(head)
        start = opening_index([date for _, date in mainline], opened)
        try:
            steps = read_steps(repository, [commit for commit, _ in mainline[start:]], named.__contains__)
        except TreeNotHeld:
            return Past(), _Notes()
        whole = mainline[start][1] <= opened or not repository.is_shallow()
        return Past(moves=moves_in(steps)), notes if whole else _Notes(head, rules)

    def _stored(self) -> tuple[Past, _Notes]:
        if (code := self.previous) is None:
            return Past(), _Notes()
        try:
            notes = msgspec.json.decode(code.resume, type=_Notes)
        except msgspec.DecodeError:
            notes = _Notes()
        relevant = frozenset(file.path for file in code.files if file.finding.relevant)
        return Past(code.history, code.changes, code.moves, relevant, frozenset(notes.matched)), notes


def _digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:24]
