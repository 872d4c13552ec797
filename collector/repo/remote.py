"""Downloads into a partial clone: commits and trees first, then the blobs that are wanted, in batches."""

import contextlib
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from collector.errors import GitError, InputError
from collector.progress import Progress, meter
from collector.repo.process import Failed, Stalled, run_git, without_credentials
from collector.repo.repository import OBJECT_ID, Repository, check_revision
from collector.text import count, plain, shorten, timestamp

NETWORK_PATIENCE = 45.0
"""Seconds for which a download may make no progress."""
RETRY_PAUSE = 0.5
"""Seconds before the second of three attempts. The third waits four times as long."""

_BLOBS_PER_FETCH = 5000
_HEADS_BY_ID = 5
_MAX_PACKS = 50
_DEFAULT = "refs/partof/default"

_URL = re.compile(r"(?:https?|ssh|git)://[^-/\s]\S*|file://.+|(?:\w[\w.-]*@)?\w[\w.-]+:(?!:|//)[^-\s]\S*")
_REF_NAME = re.compile(r"(?!.*\.\.)\w[\w./+-]*(?<![./])")
_SHORT_ID = re.compile(r"[0-9a-f]{4,39}")

# What git prints, by whose fault it is. Anything else may be damage to the clone.
_NO_SUCH_REF = re.compile(r"couldn't find remote ref|not our ref|unadvertised object|no commits selected")
_DISK = re.compile(r"No space left|quota exceeded|Read-only file system|File too large")
_DENIED = re.compile(
    r"Authentication failed|could not read (Username|Password)|error: 40[134]|repository .*not found"
    r"|does not appear to be a git repository|Permission denied \(|Host key verification"
)
_PASSING = re.compile(
    r"error: (5\d\d|429)|RPC failed|Empty reply|reset by peer|unexpected disconnect|Recv fail"
)
_UNREACHABLE = re.compile(
    r"unable to (access|connect|look up)|^ssh:|not valid: is this a git repo|invalid server response"
    r"|protocol error|transport '.*' not allowed",
    re.M,
)
_DAMAGE = re.compile(r"^(error|fatal): .*(bad object|corrupt|packfile|broken|cannot lock|inflate)", re.M)

# Git asks a helper only when the server demands a login, and asks afresh after a redirect. A header set with
# `http.extraHeader` would follow the redirect to another host.
_TOKEN_HELPER = (
    '!f() { test "$1" != get || printf "username=x-access-token\\npassword=%s\\n" "$PARTOF_GIT_TOKEN"; }; f'
)


class NotTheClone(GitError):
    """A failure of the network, the server or the disk, which a fresh clone would meet too."""


class _NoSuchRef(NotTheClone):
    pass


def is_url(text: str) -> bool:
    """Whether `--repo` is meant as an address, usable or not, and not as a folder."""
    return bool("://" in text or "::" in text or _URL.fullmatch(text))


@dataclass(frozen=True)
class Remote:
    url: str
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        usable = _URL.fullmatch(self.url) or Path(self.url).is_absolute()
        if not usable or plain(self.url) != self.url:
            raise InputError(
                f"'{self}' is not a git address that can be used. Give an https, ssh, git or file URL, "
                "or a folder, with --repo."
            )

    def __str__(self) -> str:
        return shorten(without_credentials(self.url), 200)

    def settings(self) -> list[tuple[str, str]]:
        """Given anew with each command, so that no address or secret is written into the clone."""
        settings = [
            ("remote.partof.url", self.url),
            ("remote.partof.promisor", "true"),
            ("remote.partof.partialCloneFilter", "blob:none"),
            ("protocol.version", "2"),
            ("maintenance.auto", "false"),
            ("gc.autoDetach", "false"),
            ("fetch.writeCommitGraph", "false"),
            ("gc.writeCommitGraph", "false"),
            ("http.lowSpeedLimit", "1"),  # Ends a stalled download even if we were killed meanwhile.
            ("http.lowSpeedTime", "60"),
        ]
        if self.url.startswith(("file://", "/")):
            settings.append(("remote.partof.uploadPack", "git -c uploadpack.allowFilter=true upload-pack"))
        if self.token and self.url.startswith(("https://", "http://")):
            # The empty value sets the user's own helpers aside, since they would store the token.
            key = f"credential.{self.url}.helper"
            settings += [(key, ""), (key, _TOKEN_HELPER)]
        return settings


def needs_history(revision: str | None) -> bool:
    """Whether a server cannot be asked for `revision` by name, as with `58eb52c` or `main~2`."""
    return revision is not None and bool(_SHORT_ID.fullmatch(revision) or not _REF_NAME.fullmatch(revision))


class Clone(Repository):
    """A bare clone without blobs. A shallow one holds only the commits that it is asked for."""

    def __init__(self, git_dir: Path, remote: Remote, *, shallow: bool, progress: Progress) -> None:
        super().__init__(git_dir)
        self._remote, self._shallow, self._progress = remote, shallow, progress
        self._depth = ["--depth=1"] if shallow else []
        self._source = "HEAD"

    def create(self, revision: str | None) -> str:
        """Start the clone and resolve `revision`. The user's defaults for new repositories do not apply."""
        try:
            self._start("sha1")
            return self.resolve(revision)
        except Failed as failure:
            if "mismatched algorithms" not in failure.errors:
                raise
        shutil.rmtree(self.git_dir)
        self._start("sha256")
        return self.resolve(revision)

    def _start(self, object_format: str) -> None:
        self.git_dir.mkdir()
        command = ["init", "--quiet", "--bare", "--template=", f"--object-format={object_format}", "."]
        run_git(self.git_dir, command, settings=[("init.defaultRefFormat", "files")])
        self.git("symbolic-ref", "HEAD", _DEFAULT)

    def resolve(self, revision: str | None) -> str:
        if revision is None:
            return self._fetch_commit("HEAD", _DEFAULT)
        check_revision(revision)
        self._source = revision
        if OBJECT_ID.fullmatch(revision) and self.held([revision]) and (found := self.find(revision)):
            return found
        if _SHORT_ID.fullmatch(revision):  # Most often it is on the default branch.
            self._fetch_commit("HEAD", _DEFAULT)
            if found := self.find(revision):
                return found
        if needs_history(revision):
            everything = [f"+HEAD:{_DEFAULT}", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
            self._fetch(everything, "--prune")
            if found := self.find(revision):
                return found
        else:
            with contextlib.suppress(_NoSuchRef):
                return self._fetch_commit(revision, "refs/partof/chosen")
        raise InputError(f"{self._remote} has no branch, tag or commit '{revision}'. Check --ref.")

    def obtain(self, blobs: Collection[str]) -> set[str]:
        missing = sorted(set(blobs) - self.held(blobs))
        for start in range(0, len(missing), _BLOBS_PER_FETCH):
            batch = missing[start : start + _BLOBS_PER_FETCH]
            self._fetch(batch, what=count(len(batch), "file"), negotiate=False)
        if len(self.held(missing)) < len(missing):
            raise GitError(f"{self._remote} did not send every file that was asked for. Try again.")
        return set(blobs)

    def pull_heads(self, pulls: Mapping[int, str | None]) -> dict[int, str]:
        known = {number: head for number, head in pulls.items() if head and OBJECT_ID.fullmatch(head)}
        heads = super().pull_heads(known)
        due = [number for number in pulls if number not in heads]
        if not due:
            return heads
        # Written as patterns, since a plain name that the server lacks would fail the whole fetch.
        refspecs = [f"+refs/pull/{number}/head*:refs/pull/{number}/head*" for number in due]
        if not self._try_fetch(refspecs, "--prune", *self._depth):
            return heads
        heads = super().pull_heads(pulls)
        for number in [number for number in known if number not in heads][:_HEADS_BY_ID]:
            if self._try_fetch([f"+{known[number]}:refs/pull/{number}/head"], *self._depth):
                heads[number] = known[number]
        return heads

    def deepen(self, since: datetime) -> None:
        if self._shallow:
            # A ref of its own tells the server what we hold, so the next refresh downloads only what is new.
            refspecs = [f"+{self._source}:refs/partof/deepened"]
            if self._try_fetch(refspecs, f"--shallow-since={timestamp(since)}"):
                self._try_fetch(refspecs, "--deepen=1")

    def tidy(self) -> None:
        """Every fetch leaves a pack, and many packs slow git down."""
        if sum(1 for _ in self.git_dir.glob("objects/pack/*.pack")) > _MAX_PACKS:
            with contextlib.suppress(Failed, Stalled):
                self._with_remote(["repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index"])

    def _fetch_commit(self, source: str, ref: str) -> str:
        self._fetch([f"+{source}:{ref}"], *self._depth)
        if found := self.find(ref):
            return found
        raise GitError(f"'{source}' of {self._remote} is not a commit. Name a branch with --ref.")

    def _try_fetch(self, wanted: Iterable[str], *options: str) -> bool:
        """Fetch what a refresh can do without. Only damage to the clone is raised, so that it is mended."""
        try:
            self._fetch(wanted, *options)
        except NotTheClone:
            return False
        except Failed as failure:
            if _DAMAGE.search(failure.errors):
                raise
            return not failure.errors.strip()  # A shallow fetch of no refs at all fails without a word.
        return True

    def _fetch(
        self, wanted: Iterable[str], *options: str, what: str = "commits", negotiate: bool = True
    ) -> None:
        import stamina

        command = ["fetch", "partof", "--stdin", "--filter=blob:none", "--progress", *options]
        command += ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
        stdin = "".join(f"{line}\n" for line in wanted).encode()
        # A server that hears of our commits takes it that we have their blobs too.
        settings = [] if negotiate else [("fetch.negotiationAlgorithm", "noop")]
        stamina.instrumentation.set_on_retry_hooks([])  # Its own would log to standard error.
        attempts = stamina.retry_context(
            on=_is_passing, attempts=3, timeout=None, wait_initial=RETRY_PAUSE, wait_exp_base=4, wait_jitter=0
        )
        try:
            for attempt in attempts:
                if attempt.num > 1:
                    self._progress("The download broke off; trying again")
                with attempt, meter(f"Downloading {what}", self._progress) as advance:
                    self._with_remote(command, stdin, settings, NETWORK_PATIENCE, advance)
        except Stalled as stall:
            raise NotTheClone(
                f"{self._remote} sent nothing for {NETWORK_PATIENCE:.0f} seconds. "
                "Check the connection and try again, or give a local clone with --repo."
            ) from stall
        except Failed as failure:
            if explained := self._explain(failure):
                raise explained from failure
            raise

    def _with_remote(
        self,
        arguments: list[str],
        stdin: bytes = b"",
        settings: Iterable[tuple[str, str]] = (),
        patience: float | None = None,
        advance: Callable[[float], None] | None = None,
    ) -> None:
        variables = {
            "GIT_DIR": str(self.git_dir),
            "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
            "PARTOF_GIT_TOKEN": self._remote.token or "",
        }
        every = [*self._remote.settings(), *settings]
        run_git(
            self.git_dir,
            arguments,
            stdin=stdin,
            variables=variables,
            settings=every,
            patience=patience,
            advance=advance,
        )

    def _explain(self, failure: Failed) -> NotTheClone | None:
        start = f"Could not fetch {self._remote}: {failure.cause}."
        if _DISK.search(failure.errors):
            return NotTheClone(f"{start} Make room in {self.git_dir.parent}, or set PARTOF_CACHE.")
        if _NO_SUCH_REF.search(failure.errors):
            return _NoSuchRef(f"{start} The repository may be empty; else name a branch with --ref.")
        if _DENIED.search(failure.errors):
            return NotTheClone(
                f"{start} Check the address. A private repository needs a token that may read its contents, "
                "or a local clone given with --repo."
            )
        if _PASSING.search(failure.errors) or _UNREACHABLE.search(failure.errors):
            return NotTheClone(
                f"{start} Check the connection and try again, or give a local clone with --repo."
            )
        return None


def _is_passing(error: BaseException) -> bool:
    return (
        isinstance(error, Failed) and bool(_PASSING.search(error.errors)) and not _DISK.search(error.errors)
    )
