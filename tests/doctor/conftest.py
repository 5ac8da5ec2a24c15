import time
from unittest.mock import patch

import pytest

from mailbot.channels.forum.member import phpbb_site
from tests.support.forum_club import ENGINES, MOD
from tests.support.phpbb import PASSWORD


@pytest.fixture
def board(request, tmp_path, monkeypatch):
    """A forum for the command line, whose clock is the real one except that it skips each form's second."""
    ahead = [0]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MAILBOT_FORUM_PASSWORD", PASSWORD)
    with (
        ENGINES[getattr(request, "param", "phpBB")](lambda: time.time() + sum(ahead)) as forum,
        patch.object(phpbb_site, "pause", lambda seconds: ahead.append(1)),
    ):
        forum.posts[0].member = forum.join(MOD)
        yield forum
