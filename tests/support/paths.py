"""Where the project's files are."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
FIXTURES = ROOT / "tests/fixtures"


def examples(page):
    """The files that a page of the manual shows, by the names in their first lines."""
    return dict(re.findall(r"```toml\n# (\S+)\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S))
