"""Where the project's files are."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
FIXTURES = ROOT / "tests/fixtures"
