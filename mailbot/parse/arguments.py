"""Read what a verb takes from the words after it: a player, a role, a number, or two names."""

import re
from dataclasses import dataclass, replace
from itertools import islice

from engine.orders import NOBODY, Refusal, Refused, Request
from mailbot.parse.lexicon import CLOSERS, FILLERS, LINKS, NO_VOTE, NOT_NAMES, NUMBERS, SELF, after, phrase_at
from mailbot.parse.names import SPOILED, match
from mailbot.parse.vocabulary import Speaker, Word, keys_of

_LONGEST_NAME, _LONGEST_GUESS = 12, 3  # words
_MOST_LINKS = 3  # that are tried
_CARRYING = frozenset(("by", "carry", "carries", "carried", "carrier", "carrying"))
_POSSESSIVE = re.compile(r"['’]s$", re.I)


@dataclass(frozen=True)
class Taken:
    request: Request
    size: int  # how many of the words it took
    exact: bool = True  # whether each name was written in full


@dataclass(frozen=True)
class _Name:
    name: str
    size: int
    exact: bool = True


def arguments(speaker: Speaker, verb: str, words: list[Word]) -> Taken | None:
    """None if the words do not begin with what this verb takes. Raises Refused for a name that is not clear."""
    if verb in ("cancel", "unvote"):
        return _withdrawal(speaker, verb, words)
    forms = speaker.vocabulary.forms.get(verb) or {"P" if verb == "vote" else ""}
    skip, doubt = _fillers(speaker, words), None
    if verb == "vote" and (size := _no_vote(words[skip:])) and not _exact(words[skip:], speaker.vocabulary.targets):
        return Taken(Request(verb, NOBODY), skip + size)
    for form in sorted(forms - {""}, key=lambda form: (-len(form), form)) if words[skip:] else ():
        try:
            if taken := _form(speaker, Request(verb), form, words[skip:]):
                return replace(taken, size=skip + taken.size) if skip else taken
        except Refused as refused:
            # A carrier who is named badly must not be passed over, for the sender would carry it instead.
            if form == "P by Q":
                raise Refused(replace(refused.refusal, verb=verb)) from None
            doubt = doubt or refused
    if "" in forms:
        return Taken(Request(verb), 0)
    if doubt:
        raise Refused(replace(doubt.refusal, verb=verb))
    return None


def _no_vote(words: list[Word]) -> int:
    return next((size for size in (2, 1) if len(words) >= size and "".join(keys_of(words[:size])) in NO_VOTE), 0)


def _fillers(speaker: Speaker, words: list[Word]) -> int:
    """How many words stand between the verb and what it takes: "on", "for", or "from Alf to"."""
    keys, targets, skip = keys_of(words), speaker.vocabulary.targets, 0
    while skip < len(keys) - 1 and keys[skip] in FILLERS and not _exact(words[skip:], targets):
        skip += 1
    if keys[skip : skip + 1] in (["from"], ["off"]):
        to = next((i for i in range(skip + 2, min(len(keys) - 1, skip + 7)) if keys[i] in ("to", "onto", "->")), None)
        return skip if to is None else to + 1
    return skip


def _withdrawal(speaker: Speaker, verb: str, words: list[Word]) -> Taken:
    """`cancel` may name a verb, and either may repeat the target of what it withdraws."""
    keys, size, text = keys_of(words), 0, None
    if verb == "cancel":
        start = int(keys[:1] in (["the"], [":"]))
        text, size = next(iter(speaker.vocabulary.verbs_at(keys, start)), (None, 0))
        text, size = (None, 0) if text == "again" and text not in speaker.vocabulary.forms else (text, size)
        if text is None and (named := names_in(speaker, words[:4])) and keys[named[0][1] - 1] in ("on", "of", "for"):
            return Taken(Request(verb, named[0][0]), named[0][2], exact=False)  # "cancel the hit on Enzo"
    rest = size + (keys[size : size + 1] in (["from"], ["on"], ["of"], ["for"], [":"]))
    if (verb == "unvote" or text) and words[rest:] and not speaker.vocabulary.verbs_at(keys, rest):
        try:
            size = rest + _name(words[rest:], speaker.vocabulary.targets).size
        except Refused as refused:
            size = len(words) if refused.refusal.reason == "ambiguous" and len(words) == rest + 1 else size
    return Taken(Request(verb, text=text), size)


def _form(speaker: Speaker, request: Request, form: str, words: list[Word]) -> Taken | None:
    if form in ("P", "P: text"):
        found = player(speaker, words)
        return Taken(replace(request, target=found.name), found.size, found.exact)
    if form in ("N", "N: text"):
        found = role(speaker, words, request.word)
        return Taken(replace(request, role=found.name), found.size, found.exact)
    if form == "number":
        start = int(words[0].key == "x" and len(words) > 1)
        written = words[start].text.lower().strip("x")
        number = int(written) if re.fullmatch(r"-?[0-9]{1,6}", written) else NUMBERS.get(written)
        return None if number is None else Taken(replace(request, number=number), start + 1)
    if form == "N to P":
        return _gift(speaker, request, words)
    return _pair(speaker, request, form, words) if form in LINKS else None


def _gift(speaker: Speaker, request: Request, words: list[Word]) -> Taken | None:
    skip = int(words[0].key in ("a", "an", "my") and len(words) > 1)
    what = role(speaker, words[skip:], request.word)
    rest = skip + what.size + (link := phrase_at(keys_of(words), skip + what.size, LINKS["N to P"]))
    if not (link and words[rest:]):
        return None
    whom = player(speaker, words[rest:])
    return Taken(replace(request, role=what.name, target=whom.name), rest + whom.size, what.exact and whom.exact)


def _pair(speaker: Speaker, request: Request, form: str, words: list[Word]) -> Taken | None:
    keys, found, doubt = keys_of(words), [], None
    whole = _exact(words, speaker.vocabulary.targets)  # "Back to Back" holds a link of its own
    links = (
        (i, phrase_at(keys, i, LINKS[form]))
        for i in range(whole.size if whole else 1, min(len(words) - 1, _LONGEST_NAME))
    )
    for i, link in islice(((i, link) for i, link in links if link), _MOST_LINKS):
        if right := words[i + link :]:
            try:
                first = player(speaker, words[:i], possessive=keys[i] == "vote")
                if after(keys[:i], CLOSERS, first.size) < i:
                    continue
                second = role(speaker, right, request.word) if form == "P as N" else player(speaker, right)
            except Refused as refused:
                doubt = doubt or refused
                continue
            both = replace(request, role=second.name) if form == "P as N" else replace(request, second=second.name)
            found.append(Taken(replace(both, target=first.name), i + link + second.size, first.exact and second.exact))
    if not found and doubt:
        raise doubt
    return found[0] if len({taken.request for taken in found}) == 1 else None


def player(speaker: Speaker, words: list[Word], *, possessive: bool = False) -> _Name:
    targets = speaker.vocabulary.targets
    if words[0].key in SELF and not _exact(words, targets):
        return _Name(speaker.name, 1)
    if possessive and _POSSESSIVE.search(words[-1].text):
        words = [*words[:-1], replace(words[-1], key=words[-1].key[:-1], text=words[-1].text[:-2])]
    return _name(words, targets)


def role(speaker: Speaker, words: list[Word], verb: str = "") -> _Name:
    """An option or a role; or a player who is named exactly, so that the refusal can say why that will not do."""
    vocabulary, options = speaker.vocabulary, speaker.vocabulary.options.get(verb, {})
    known = {alias: name for alias, name in vocabulary.roles.items() if name in options.values()}
    return _exact(words, vocabulary.people | vocabulary.roles | options) or _name(
        words, options | known or vocabulary.roles
    )


def _exact(words: list[Word], names: dict[str, str]) -> _Name | None:
    text, found = "", None
    for size, word in enumerate(words[:_LONGEST_NAME], 1):
        if not word.key.isalnum() or (size > 1 and word.marked):
            break
        if (text := text + word.key) in names:
            found = _Name(names[text], size)
    return found


def _name(words: list[Word], names: dict[str, str]) -> _Name:
    """The name with which these words begin. It takes as many of them as it can."""
    keys, exact = keys_of(words), _exact(words, names)
    if not exact and keys[0] == "the" and (exact := _exact(words[1:], names)):
        exact = replace(exact, size=exact.size + 1)
    span = next((i for i in range(1, len(words)) if words[i].pause or not keys[i].isalnum()), len(words))
    span = next((i for i in range(1, span) if after(keys[:span], CLOSERS, i) == span), span)
    if exact and _POSSESSIVE.search(words[exact.size - 1].text) and not _POSSESSIVE.search(exact.name):
        raise Refused(Refusal("unclear"))  # "Han's" is not Hans
    if exact:
        # "Mary Anne" is not Mary and a word to spare, if there is a Mary Ann.
        longer = "".join(keys[: exact.size + 1]) if span > exact.size else ""
        rivals = set(match([longer], names).fits) - {exact.name}
        if rivals:
            raise Refused(Refusal("ambiguous", name=_written(words[: exact.size + 1]), names=(exact.name, *rivals)))
        return exact
    if not keys[0].isalnum():
        raise Refused(Refusal("unclear"))
    close: tuple[str, ...] = ()
    for size in range(min(span, _LONGEST_GUESS), 0, -1):
        if _POSSESSIVE.search(words[size - 1].text):
            raise Refused(Refusal("unclear"))
        found = match(keys[:size], names, capitals=_written(words[:size]).isupper())
        if found.name:
            return _Name(found.name, size, exact=False)
        if found.fits:
            raise Refused(Refusal("ambiguous", name=_written(words[:size]), names=found.fits))
        close = close or found.close
    if span > _LONGEST_GUESS or any(key in names for key in keys[:span]):
        raise Refused(Refusal("unclear"))
    raise Refused(Refusal("unknown_name", name=_written(words[:span]), names=close))


def _written(words: list[Word]) -> str:
    return " ".join(word.text for word in words).replace(SPOILED, "\ufffd")


def names_in(
    speaker: Speaker, words: list[Word], names: dict[str, str] | None = None, *, owners: bool = False
) -> list[tuple[str, int, int]]:
    """Each name that is written in full among these words, with where it begins and ends. `owners` adds "Nora's"."""
    names, found, start = names or speaker.vocabulary.targets, [], 0
    while start < len(words):
        word = words[start]
        exact = _exact(words[start : start + 4], names) if word.key[:2] in speaker.vocabulary.beginnings else None
        if owners and not exact and _POSSESSIVE.search(word.text) and word.key[:-1] in names:
            exact = _Name(names[word.key[:-1]], 1)
        # "us" is a word first, unless a capital shows otherwise.
        if exact and (exact.size > 1 or not word.text.islower() or word.key not in NOT_NAMES):
            found.append((exact.name, start, start + exact.size))
            start += exact.size - 1
        start += 1
    return found


def carrier_in(speaker: Speaker, order: Request, words: list[Word]) -> str | None:
    """A carrier who is named apart from the order, as in "Alf carries it"."""
    takes_one = not order.second and "P by Q" in speaker.vocabulary.forms.get(order.word, ())
    if not takes_one or _CARRYING.isdisjoint(keys_of(words)):
        return None
    return next((name for name, _, _ in names_in(speaker, words) if name != order.target), None)
