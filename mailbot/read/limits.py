"""How much of a mail is read. Each limit is above what people really send."""

from dataclasses import dataclass

from mailbot.read.mail import Limit

MAX_BYTES = 40_000_000  # 25 MiB of photos are 36 million bytes in base64
MAX_HEADER_BYTES = 256_000  # Microsoft's headers run to some tens of thousands
MAX_TEXT_BYTES = 10_000_000  # of all but attachments, as sent; HTML may have pictures written into it
MAX_TEXT_LINES = 200_000  # likewise
MAX_PARTS = 1_000
MAX_MIME_DEPTH = 30
MAX_LINES = 20_000  # of decoded text, quotes included
MAX_CHARACTERS = 1_000_000  # likewise
MAX_HTML_CHARACTERS = 2_000_000  # without the pictures written into it
MAX_HTML_TAGS = 50_000
MAX_HTML_ELEMENTS = 5_000  # outside marked quotes, and above the first that is not marked
MAX_CSS_CHARACTERS = 100_000  # of style sheets and different style attributes
MAX_HTML_DEPTH = 1_000  # a long thread nests a few elements for each reply
MAX_SIGNED_ELEMENTS = (
    5_000  # of an opaque signature; a certificate has some hundred, and content comes in pieces of 1 kB or more
)
MAX_STORED_BYTES = 1_000_000


class OverLimit(Exception):
    """Stops the reading of a mail's body."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit: Limit = limit


@dataclass
class Spent:
    """The limits hold for all of a mail's parts together."""

    characters: int = 0
    lines: int = 0
    markup: int = 0
    tags: int = 0
    elements: int = 0
    css: int = 0

    def add(self, **amounts: int) -> None:
        for name, amount in amounts.items():
            setattr(self, name, total := getattr(self, name) + amount)
            if total > _MOST[name]:
                raise OverLimit("lines")


_MOST = vars(
    Spent(MAX_CHARACTERS, MAX_LINES, MAX_HTML_CHARACTERS, MAX_HTML_TAGS, MAX_HTML_ELEMENTS, MAX_CSS_CHARACTERS)
)
