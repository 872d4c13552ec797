"""Imports sqlite-utils without pandas.

sqlite-utils imports pandas and numpy only to recognise their types in rows, which partof never passes it,
and that import takes longer than a whole refresh.
"""

import sys

_hidden = [name for name in ("pandas", "numpy") if name not in sys.modules]
sys.modules.update(dict.fromkeys(_hidden))  # type: ignore[arg-type]  # None makes the import fail.
try:
    from sqlite_utils import Database, Migrations
finally:
    for _name in _hidden:
        del sys.modules[_name]

__all__ = ["Database", "Migrations"]
