"""Messages by a writer who has never seen the reader. docs/reference/reading.md has the figures of their first run."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest

from tests.support.fresh_messages import verdict

MESSAGES = tomllib.loads(Path(__file__).with_name("fresh_messages.toml").read_text(encoding="utf-8"))["message"]


@pytest.mark.long
def test_none_is_recorded_wrongly_and_nine_in_ten_orders_are_caught(tmp_path):
    found = Counter(verdict(tmp_path, message) for message in MESSAGES)
    caught = found["recorded"] + found["first choice"]
    assert found["wrong"] == 0
    assert caught >= 0.9 * (caught + found["missed"]) > 0
    assert 7 * found["asked"] <= found["asked"] + found["quiet"]
