"""Files that several test modules use."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
_REFERENCE = ROOT.parent / "shared"


def reference(relative):
    """Other people's files, which are not part of the project."""
    if not (_REFERENCE / relative).exists():
        pytest.skip(f"needs the reference file {relative} in a folder 'shared' beside the project")
    return _REFERENCE / relative
