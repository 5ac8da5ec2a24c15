"""Compare words as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

_TOKEN = re.compile(r"m[bw]\.[0-9a-f]{32,}", re.I)  # a mail's key, or the token of a private link
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """A name without its case, accents, spacing and punctuation."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    return "".join(char for char in letters if char.isalnum())


def fold_title(name: str) -> str:
    """Like `fold`, for a side or a team, whose name may be written with or without "the"."""
    return fold(re.sub(r"(?i)^the ", "", name.strip()))


def find(name: str, options: Iterable[str]) -> str | None:
    """The option that is `name`, as written or once folded."""
    options = list(options)
    return name if name in options else next((option for option in options if fold(option) == fold(name)), None)


def closest(name: str, options: Iterable[str], likeness: float = 0.6) -> str | None:
    folded = {fold(option): option for option in options}
    return next((folded[close] for close in get_close_matches(fold(name), folded, 1, likeness)), None)


def suggest(name: str, options: Iterable[str]) -> str:
    """The sentence that follows an unknown name in a message."""
    options = list(dict.fromkeys(options))
    if close := closest(name, options):
        return f'Did you mean "{close}"?'
    return "Choose from: " + ", ".join(f'"{option}"' for option in options) + "." if options else "There is none."


def without_tokens(text: str, mark: str = "(key)") -> str:
    """Mask the keys and private links in a text. People paste whole mails, and none may be relayed or exported."""
    return _TOKEN.sub(mark, text)
