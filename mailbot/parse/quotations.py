"""Follow quotation marks from one sentence to the next. An order inside them is someone's words, and no order."""

import re
from dataclasses import dataclass

# Languages disagree on which mark opens. So one opens at the start of a word, and closes at the end of one.
_ANY = """''|["“”„«»「」『』'‘’‚‹›]|<<|>>|``"""
_MARK = re.compile(
    rf"(?P<opens>(?<![\w.,!?…])(?:{_ANY})(?=[\w*#\[])|(?<![\w.,!?…])«(?= \w))|(?<=\S)(?:{_ANY})(?!\w)|(?<= )»"
)
_SINGLE = ("'", "‘", "’", "‚")


@dataclass
class Quotations:
    first: int | None = None  # the first clause that lies inside the open quotation
    single: bool = False  # it was opened with a single mark, which may also be an apostrophe
    is_own: bool = False  # it opened its clause, as when the writer puts their own order in quotation marks

    def closed_in(self, clause: int, text: str) -> range:
        """Read a clause's marks, and give the clauses that began inside a quotation of several which ends in it."""
        inside = range(0)
        for mark in _MARK.finditer(text):
            single = mark[0] in _SINGLE
            if mark["opens"] and (self.first is None or (self.single and not single)):
                self.is_own = not any(map(str.isalnum, text[: mark.start()]))
                self.first, self.single = clause + (not self.is_own), single
            elif not mark["opens"] and self.first is not None and single == self.single:
                if self.first < clause or not self.is_own:
                    inside = range(self.first, clause + 1) or inside
                self.first = None
        return inside
