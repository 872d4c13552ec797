"""Skipping for what a machine lacks."""

import os

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, shell scripts or file names")


def lacking(reason):
    """Skip the test, or fail it where PARTOF_REQUIRE_ALL is set, as it is in CI."""
    if os.environ.get("PARTOF_REQUIRE_ALL"):
        pytest.fail(f"{reason} (PARTOF_REQUIRE_ALL forbids skipping)")
    pytest.skip(reason)
