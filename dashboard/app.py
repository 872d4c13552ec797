"""The page's entry. `partof serve` starts it; a host runs `streamlit run dashboard/app.py`."""

import sys
from pathlib import Path

# A host runs this file from a checkout, where neither package need be installed.
if (_root := str(Path(__file__).resolve().parent.parent)) not in sys.path:
    sys.path.insert(0, _root)

from dashboard.shell import main

main()
