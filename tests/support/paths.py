"""Where the project's files are."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
FIXTURES = ROOT / "tests/fixtures"


def examples(page):
    """The files that a page of the manual shows or links to, by their names."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    linked = (ROOT / "docs" / path for path in re.findall(r"\((examples/\S+\.toml)\)", text))
    shown = dict(re.findall(r"```toml\n# (\S+)\n(.*?)```", text, re.S))
    return shown | {path.name: path.read_text(encoding="utf-8") for path in linked}
