"""Read a reply to one of the bot's questions: a yes, a no, or a choice."""

import re
from collections.abc import Mapping

from mailbot.model.words import fold
from mailbot.parse.courtesy import are_courtesies, is_all_courtesy, is_courtesy
from mailbot.parse.hedges import RETRACTION, wavers
from mailbot.parse.lexicon import CORRECTS, HEDGES, LATER, words
from mailbot.parse.talk import split_talk
from mailbot.parse.vocabulary import keys_of, words_of
from mailbot.read.markup import STYLE, lines_of

# These are matched against folded text, which has no spaces.
_ME = "(it|that|this)(was|is|s)(me|mine|right|correct)|i(did|sent|wrote)(it|that|this)?"
_COURTESY = "please|thanks|thankyou|sorry"
_YES = re.compile(f"(yes|y|yep|yeah)({_ME})?({_COURTESY})?")
_NO = re.compile(f"(no|nope)?((it|that|this)?(wasnt|wasnot|not)(me|mine)|ididnt(send(it|that|this))?)?({_COURTESY})?")
_ALWAYS = re.compile(f"(yes(and)?)?(please)?(always|add(it|(the|that|this|my)?address)?)({_COURTESY})?")
_OPTION = re.compile(
    "(yes|yeah|ok)?(imeant?|its)?(the)?(option|number)?"
    f"((?P<first>1|1st|one|first)|(?P<second>2|2nd|two|second)|3|3rd|three|third)(one|option)?({_COURTESY})?"
)
_ASSENT = re.compile(
    r"(?i)\W{0,9}(?:(?:ok|okay|oh|ah|sorry)\W{1,3})?(?:yes+|y|yep|yup|yeah?|correct|exactly"
    r"|sure|aye|(?:i did )?indeed|absolutely|of course"
    r"|(?:that|it)(?:['’]?s| is| was) (?:right|correct|it|me)|go ahead|(?:please )?do it|please do)\b"
)
_DISSENT = re.compile(
    r"(?i)\W{0,9}(?:sorry\W{1,3})?(?:no+|nope|nah|never ?mind|nvm|forget it)(?:[,.!;–—-]+|$| (?=thank|i |sorry))"
)
_NOT_FREE = re.compile(
    r"(?i)\W{0,9}(?:(?:sorry|no|sadly|afraid)\W{1,3}){0,2}(?:i(?:['’]?m| am)? )?"
    r"(?:can['’]?t|cannot)(?: play| take it| make it| do it)?(?: any ?more| now)?\W*$"
    r"|\W{0,9}(?:(?:sorry|no|sadly)\W{1,3}){0,2}(?:i(?:['’]?m| am) )?"
    r"(?:not|no longer) (?:free|available)(?: any ?more)?\W*$"
)
_AFFIRMING = words(
    "yes that thats is it its right correct exactly what i meant mean do go ahead send record one me was did"
)
_QUALIFYING = CORRECTS | LATER | HEDGES.keys() | {"after", "better"}
_STOP = re.compile(r"[.!;](?: |$)|$")
_APPROVAL = re.compile(
    r"(?im)\bapproved?\b(?! (?:on|off|\d))"
    r"|^(?:ok|okay|lgtm|looks (?:good|fine)|send it|publish it)\b(?=[.,!]*(?: yes|$))"
)
_STORY = re.compile(r"(?i)\W{0,3}story\W{0,3}:")
_MOST_CLOSING_LINES = 12  # a host's approval is looked for in this many lines at the end of a mail


def unquoted(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not line.startswith(">"))


def _opening(text: str, name: str) -> list[tuple[str, str]]:
    """The lines that could hold the answer, each with the text below it: any greetings, and the line after them."""
    lines, found = text.strip().split("\n", 4), []
    for n, line in enumerate(lines[:4]):
        plain = STYLE.sub("", " ".join(part.text for part in lines_of(line[:200])))
        found.append((plain + line[200:], "\n".join(lines[n + 1 :])))
        if not is_courtesy(plain, name):
            break
    return found


def _is_taken_back(rest: str) -> bool:
    return any(RETRACTION.search(line) for line in rest[:2000].split("\n"))


def yes_or_no(text: str, name: str = "") -> tuple[bool | None, str]:
    """Read a first line that is only a yes or a no. Returns that answer or None, and the rest of the text."""
    for line, rest in _opening(text, name):
        word = fold(line[:200]).removesuffix(fold(name))
        if "?" not in line and _YES.fullmatch(word) and not _is_taken_back(rest):
            return True, rest
        if "?" not in line and "n" in word and _NO.fullmatch(word) and not is_courtesy(line):
            return False, rest
    return None, text


def always(text: str, name: str = "") -> str | None:
    """Read a first line such as "yes, always", which asks to keep a new address. Returns the rest, or else None."""
    for line, rest in _opening(text, name):
        word = fold(line[:200]).removesuffix(fold(name))
        if "?" not in line and _ALWAYS.fullmatch(word) and not _is_taken_back(rest):
            return rest
    return None


def assent(text: str, name: str, offered: str) -> tuple[bool | None, str]:
    """Like `yes_or_no`, but the answer may be looser and repeat words of what was `offered`: "Yep, Nora. Thanks!"."""
    said, rest = yes_or_no(text, name)
    for line, below in _opening(text, name) if said is None else ():
        if no := _DISSENT.match(line):
            return False, f"{line[no.end() :]}\n{below}"
        if (yes := _ASSENT.match(line)) and (stop := _STOP.search(line, yes.end())) and "?" not in line[: stop.end()]:
            known = _AFFIRMING.union(keys_of(words_of(offered)))
            more = [key for key in keys_of(words_of(line[yes.end() : stop.end()][:200])) if key not in known]
            if are_courtesies([key for key in more if key != "final"], name):
                final = "final\n" if "final" in more else ""  # "yes, final" also gives that order
                said, rest = True, f"{final}{line[stop.end() :]}\n{below}"
    return (None, text) if said and _is_qualified(rest) else (said, rest)


def _is_qualified(rest: str) -> bool:
    """Whether the text after a yes takes it back or limits it, as in "Yes. Tomorrow, not now"."""
    above = split_talk(rest[:2000])[0]
    statements = [part for part in re.split(r"(?<=[.!?\n])", above) if "?" not in part and ">" not in part]
    said = (keys for part in statements if any(map(str.isalnum, keys := keys_of(words_of(part)))))
    return _is_taken_back(above) or any(not _QUALIFYING.isdisjoint(keys) or wavers(keys) for keys in said)


def beside_approval(text: str, phase: str) -> tuple[str, bool] | None:
    """Find a host's approval of a held result. Returns the rest of the reply and whether its end is clear, or None."""

    def after_a_yes(lines: list[str]) -> str | None:
        said, rest = assent(_APPROVAL.sub("yes", "\n".join(lines)), "", phase)
        return unquoted(rest).strip() if said else None

    lines = text.rstrip().split("\n")
    story = next((n for n, line in enumerate(lines) if _STORY.match(line)), len(lines))
    if (rest := after_a_yes(lines[:story])) is not None and is_all_courtesy(rest):
        return "\n".join(lines[story:]), True
    for n in reversed(range(1, len(lines))[-_MOST_CLOSING_LINES:]):
        if lines[n][:1].isalpha() and after_a_yes(lines[n : n + 1]) is not None:
            below = after_a_yes(lines[n:])
            return "\n".join(lines[:n]), below is not None and (is_all_courtesy(below) or len(below.split()) == 1)
    return None


def option_chosen(text: str, name: str) -> tuple[str, str] | None:
    """Read a first line that picks a numbered option, as "2" or "the second, please" does. Also returns the rest."""
    for line, rest in _opening(text, name):
        found = _OPTION.fullmatch(fold(line[:200]).removesuffix(fold(name)))
        if found and "?" not in line and not _is_qualified(rest):
            return "yes" if found["first"] else "2" if found["second"] else "3", rest
    return None


def says_not_free(text: str, name: str) -> bool:
    """Whether a backup's whole answer is something like "Sorry, I can't"."""
    return any(_NOT_FREE.match(line[:200]) and is_all_courtesy(rest, name) for line, rest in _opening(text, name))


def text_or_command(text: str) -> tuple[str, str] | None:
    """Read whether the host wants a doubtful line sent as text ("yes") or obeyed ("command"). Also returns the rest."""
    for line, rest in _opening(text, ""):
        if found := re.fullmatch(f"(its|itis|theyare|as)?(an?)?(text|command)s?({_COURTESY})?", fold(line[:200])):
            return "yes" if found[3] == "text" else "command", rest
    return None


def game_chosen(text: str, names: Mapping[int, str]) -> tuple[int | None, str]:
    """Read a first line that names one of these games. Returns the game's id or None, and the rest of the text."""
    first, _, rest = text.strip().partition("\n")
    for game, name in names.items():
        pattern = f"(yes|sorry)?(its|itis|itwas|thisis)?(for)?(the)?(game)?{name}(game)?({_COURTESY})?"
        if re.fullmatch(pattern, fold(first[:200])):
            return game, rest
    return None, text
