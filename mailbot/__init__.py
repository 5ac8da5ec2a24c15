"""An automatic host for forum Mafia, played by mail."""

import sys

from mailbot.released import ReleasedPaths

sys.meta_path.insert(0, ReleasedPaths())
