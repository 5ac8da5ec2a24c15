"""Letters that a mail's wrong character set has spoiled. A name with such letters is never sure."""

import re
from collections.abc import Mapping

SPOILED = "ʔ"  # stands in for each such character. It is a letter, so that its word stays whole.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"  # the later bytes of UTF-8, read as Windows-1252
_GARBLE = re.compile(f"\ufffd|[ÂÃÄÅÎÏÐÑ]{_CONTINUATION}|â{_CONTINUATION}{{2}}")


def marked(text: str) -> str:
    """The text, as long as before, with SPOILED for each garbled character."""
    return text if text.isascii() else _GARBLE.sub(lambda found: SPOILED * len(found[0]), text)


def could_be(text: str, names: Mapping[str, str]) -> list[str]:
    """The names that a folded text could have been, before some of its letters beyond ASCII were spoiled."""
    pieces = re.split(f"{SPOILED}+", text)
    if len(pieces) > 6:
        return []
    pattern = re.compile(".{1,12}".join(map(re.escape, pieces)))
    fitting = [name for key, name in names.items() if pattern.fullmatch(key)]
    return [name for name in fitting if not name.isascii()] or fitting
