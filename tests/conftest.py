"""Fixtures for every test: no real token, no real home folder, and seeded property tests."""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# One process holds every library and case, and frequent collections would walk them all again and again.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True, scope="session")
def _isolated(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GITHUB_", "GH_", "PARTOF_"))]:
            if name not in ("PARTOF_REQUIRE_ALL", "PARTOF_CHROMIUM"):
                patch.delenv(name)
        patch.setenv("GITHUB_API_URL", "http://127.0.0.1:9")  # closed: a test that forgets its stand-in fails
        patch.setenv("GH_CONFIG_DIR", str(home / "gh"))
        patch.setenv("PARTOF_DB", str(home / "partof.db"))
        patch.setenv("PARTOF_CACHE", str(home / "cache"))
        patch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")  # Git knows this name on Windows too.
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        # Or each process that a test starts would compile all that it imports.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield
