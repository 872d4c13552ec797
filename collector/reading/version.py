"""The version of the reading rules: a checksum of their files, so that any change to a rule changes it."""

from pathlib import Path
from zlib import crc32

_FOLDER = Path(__file__).parent


def checksum(folder: Path) -> int:
    files = sorted([*folder.rglob("*.py"), *folder.rglob("*.toml")])
    return crc32(b"".join(file.read_bytes() for file in files))


RULES_VERSION = checksum(_FOLDER)
"""A stored tracker that other rules have read is read again, with no download."""
