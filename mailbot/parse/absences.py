"""Read a player's word that they will be away ("V/LA until Monday"), or that they are back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mailbot.model.absences import Day, Span
from mailbot.read.markup import Line

AWAY = "away"  # the word of the command

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = {word: n for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)}
_NUMBERS |= {"a": 1, "an": 1, "a couple": 2, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}
_UNITS = {"h": 3600, "d": 86_400, "w": 7 * 86_400}
_SUNDAY, _FRIDAY = Day(weekday=6), Day(weekday=4)

_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"\d{{4}}-\d\d-\d\d|(?:the )?{_NTH}\.? (?:of )?{_MONTH}|{_MONTH}\.? (?:the )?{_NTH}|(?:the )?\d\d?(?:st|nd|rd|th)"
)
_HOUR = r"(?: (?:morning|afternoon|evening|night|(?:at )?\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)))?"
_DAY = (
    rf"(?:(?:{_WEEKDAY},? )?(?:{_DATE})|(?:this |next )?{_WEEKDAY}|today|tonight|tomorrow|(?:after )?the weekend)"
    rf"\b{_HOUR}"
)
_LENGTH = rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)}) ?(?P<unit>h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?)?)\b"
_WHEN = (
    rf"(?:(?:(?P<open>from |starting )|on )?(?P<first>{_DAY}),?)?"
    rf"(?: ?(?:until|untill|till?|['’]till?|through|thru|to|[-–]) ?(?P<last>{_DAY})"
    rf"| ?for (?:about |around )?(?:the next )?{_LENGTH}"
    r"| ?(?P<weekend>(?:this|(?:over|for|through) (?:the|this)) weekend))?"
)
_I_WILL_BE = (
    r"(?:(?:i['’]?ll|i will|will|i['’]?m going to|i am going to|gonna) be|i['’]?m(?: going)?|i am|going) (?:on )?"
)
_TO_THE_HOST = r"(?:@?(?:mod|moderator|host|gm)\b[*:,]* ?)?"
# The clause must begin a sentence, so that "Emil is V/LA until Monday" is not taken for the writer's own.
_CLAUSE = re.compile(
    rf"(?i)(?:^|(?<=[.!;,] )|(?<=\*\*))[*\s]{{0,4}}{_TO_THE_HOST}(?:(?:also|btw|fyi|sorry|declaring),? )?"
    rf"(?:(?:{_I_WILL_BE})?(?P<plain>v ?[/-]? ?la)"
    rf"|(?:{_I_WILL_BE})?(?:away|(?:on )?(?:holiday|vacation)))\b\*{{0,2}}:? ?{_WHEN}"
    r"[*.!]*"
)
_BACK = re.compile(
    rf"(?i)[*\s]{{0,4}}{_TO_THE_HOST}(?:(?:i['’]?m|i am) )?"
    r"(?:back(?: now| early)?[*.!\s]*$|(?:back from|off|no longer(?: on)?|ending(?: my)?) v ?[/-]? ?la\b)"
)
_LONGEST_LINE = 2000


def _day(written: str) -> Day:
    text = re.sub(rf"{_HOUR}$", "", written.lower())
    if exact := re.search(r"(\d{4})-(\d\d)-(\d\d)", text):
        return Day(year=int(exact[1]), month=int(exact[2]), day=int(exact[3]))
    if number := re.search(r"\d+", text):
        month = re.search(rf"\b{_MONTH}\b", text)
        return Day(day=int(number[0]) or 99, month=_MONTHS.index(month[0][:3]) + 1 if month else 0)
    if weekday := re.search(rf"\b{_WEEKDAY}\b", text):
        return Day(weekday=_WEEKDAYS.index(weekday[0][:3]))
    return _SUNDAY if "weekend" in text else Day(ahead=text == "tomorrow")


def _span(found: re.Match[str]) -> Span:
    first = _day(found["first"]) if found["first"] else None
    if found["unit"]:
        count = _NUMBERS.get(found["count"].lower()) or int(found["count"])
        return Span(first, length=count * _UNITS[found["unit"][0].lower()])
    if found["weekend"]:
        return Span(_FRIDAY, _SUNDAY, is_a_weekend=True)
    if found["last"]:
        return Span(first, _day(found["last"]))
    return Span(first, None if found["open"] else first)


def _clause_in(line: str) -> re.Match[str] | None:
    for found in _CLAUSE.finditer(line[:_LONGEST_LINE]):
        rest, has_an_end = line[found.end() :], _span(found) != Span()
        is_a_question = re.match(r"[^.!]*\?", rest) and not found[0].endswith((".", "!")) and not rest.startswith(",")
        # "V/LA is no excuse" is talk. "V/LA until 1/5" is meant, though its date could be read in two ways.
        is_meant = has_an_end or (found["plain"] and re.match(r"(?i)$|[,(]|(?:until|till?|for|from|thr)", rest))
        if is_meant and not is_a_question:
            return found
    return None


def absence_in(line: str) -> Span | None:
    """The absence that a line announces for its own writer, if any."""
    return _span(found) if (found := _clause_in(line)) else None


def is_only_an_absence(line: str) -> bool:
    found = _clause_in(line)
    return found is not None and not found.start() and (found.end() == len(line) or _span(found) == Span())


def says_back(line: str) -> bool:
    return _BACK.match(line) is not None


def with_absences_apart(lines: Iterable[Line]) -> Iterator[Line]:
    """Give each absence a line of its own, so that an order beside it is read as usual."""
    for line in lines:
        if line.message is not None or line.text.startswith(">") or not (found := _clause_in(line.text)):
            yield line
            continue
        end = found.end()
        if _span(found) == Span():  # the words that were not understood belong to it
            end += len(re.split(r"[.,;!] ", line.text[end:])[0])
        pieces = line.text[: found.start()], line.text[found.start() : end], line.text[end:].lstrip(" ,;.-–—")
        yield from (replace(line, text=piece.strip(), broken="") for piece in pieces if piece.strip(" *"))
