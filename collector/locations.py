"""Where partof's files are."""

import os
from pathlib import Path


def bundled_data() -> Path:
    """The bundled definitions and snapshot: inside the package in a wheel, in data/ in a checkout."""
    package = Path(__file__).parent
    return package / "data" if (package / "data").is_dir() else package.parent / "data"


def default_database() -> Path:
    import platformdirs

    return platformdirs.user_data_path("partof", appauthor=False) / "partof.db"


def cache_dir() -> Path:
    """Holds the partial clones. It can be deleted at any time."""
    import platformdirs

    return Path(os.environ.get("PARTOF_CACHE") or platformdirs.user_cache_path("partof", appauthor=False))
