"""Read a verb's arguments from the words after it: a player, a role, a number, or two names.

A form says what a verb takes, as in "P as N". P and Q stand for players, and N for a role or an option.
"""

import re
from dataclasses import dataclass, replace

from engine.orders import NOBODY, Refusal, Refused, Request
from mailbot.parse.lexicon import CLOSERS, FILLERS, LINKS, NO_VOTE, NOT_NAMES, NUMBERS, SELF, after, phrase_at
from mailbot.parse.names import SPOILED, match
from mailbot.parse.vocabulary import Speaker, Word, keys_of

_LONGEST_NAME, _LONGEST_GUESS = 12, 3  # words
_MOST_LINKS = 3  # how many linking words, such as "to" or "as", are tried as the divide between two names
_POSSESSIVE = re.compile(r"['’]s$", re.I)


@dataclass(frozen=True)
class Arguments:
    request: Request
    size: int  # how many words they take up
    exact: bool = True  # whether each name was written in full


@dataclass(frozen=True)
class _Name:
    name: str
    size: int
    exact: bool = True


def arguments(speaker: Speaker, verb: str, words: list[Word]) -> Arguments:
    """Raises Refused if the words do not begin with what this verb takes, or a name is not clear."""
    if verb in ("cancel", "unvote"):
        return _withdrawal(speaker, verb, words)
    forms = speaker.vocabulary.forms.get(verb) or {"P" if verb == "vote" else ""}
    if "text" in forms:
        return Arguments(Request(verb), 0)
    skip, doubt = _filler_count(speaker, words), None
    rest = words[skip:]
    no_vote = next((size for size in (2, 1) if len(rest) >= size and "".join(keys_of(rest[:size])) in NO_VOTE), 0)
    if verb == "vote" and no_vote and not _exact_name(rest, speaker.vocabulary.targets):
        return Arguments(Request(verb, NOBODY), skip + no_vote)
    longest_first = sorted(forms - {""}, key=lambda form: (-len(form), form)) if rest else []
    for form in longest_first:
        try:
            if taken := _read_form(speaker, Request(verb), form, rest):
                return replace(taken, size=skip + taken.size)
        except Refused as refused:
            # A misspelled carrier must be refused. If it were ignored, the sender would carry the action instead.
            if form == "P by Q":
                raise Refused(replace(refused.refusal, verb=verb)) from None
            doubt = doubt or refused
    if "" in forms:
        return Arguments(Request(verb), 0)
    raise Refused(replace(doubt.refusal if doubt else Refusal("unclear"), verb=verb))


def _filler_count(speaker: Speaker, words: list[Word]) -> int:
    """How many words stand between the verb and what it takes: "on", "for", or "from Alf to"."""
    keys, targets, skip = keys_of(words), speaker.vocabulary.targets, 0
    while skip < len(keys) - 1 and keys[skip] in FILLERS and not _exact_name(words[skip:], targets):
        skip += 1
    if keys[skip : skip + 1] in (["from"], ["off"]):
        to = next((i for i in range(skip + 2, min(len(keys) - 1, skip + 7)) if keys[i] in ("to", "onto", "->")), None)
        return skip if to is None else to + 1
    return skip


def _withdrawal(speaker: Speaker, verb: str, words: list[Word]) -> Arguments:
    """`cancel` may name a verb, and either may repeat the target of what it withdraws."""
    keys, size, text = keys_of(words), 0, None
    if verb == "cancel":
        start = 1 if keys[:1] in (["the"], [":"]) else 0
        text, size = next(iter(speaker.vocabulary.verbs_at(keys, start)), (None, 0))
        text, size = (None, 0) if text == "again" and text not in speaker.vocabulary.forms else (text, size)
        if text is None and (named := names_in(speaker, words[:4])) and keys[named[0][1] - 1] in ("on", "of", "for"):
            return Arguments(Request(verb, named[0][0]), named[0][2], exact=False)  # "cancel the hit on Enzo"
    rest = size + 1 if keys[size : size + 1] in (["from"], ["on"], ["of"], ["for"], [":"]) else size
    if (verb == "unvote" or text) and words[rest:] and not speaker.vocabulary.verbs_at(keys, rest):
        try:
            size = rest + _name(words[rest:], speaker.vocabulary.targets).size
        except Refused as refused:
            size = len(words) if refused.refusal.reason == "ambiguous" and len(words) == rest + 1 else size
    return Arguments(Request(verb, text=text), size)


def _read_form(speaker: Speaker, request: Request, form: str, words: list[Word]) -> Arguments | None:
    if form in ("P", "P: text"):
        found = player(speaker, words)
        return Arguments(replace(request, target=found.name), found.size, found.exact)
    if form in ("N", "N: text"):
        found = role(speaker, words, request.word)
        return Arguments(replace(request, role=found.name), found.size, found.exact)
    if form == "number":
        start = 1 if words[0].key == "x" and len(words) > 1 else 0
        written = words[start].text.lower().strip("x")
        number = int(written) if re.fullmatch(r"-?[0-9]{1,6}", written) else NUMBERS.get(written)
        return None if number is None else Arguments(replace(request, number=number), start + 1)
    if form == "N to P":
        return _gift(speaker, request, words)
    return _pair(speaker, request, form, words) if form in LINKS else None


def _gift(speaker: Speaker, request: Request, words: list[Word]) -> Arguments | None:
    skip = 1 if words[0].key in ("a", "an", "my") and len(words) > 1 else 0
    what = role(speaker, words[skip:], request.word)
    link = phrase_at(keys_of(words), skip + what.size, LINKS["N to P"])
    rest = skip + what.size + link
    if not (link and words[rest:]):
        return None
    whom = player(speaker, words[rest:])
    return Arguments(replace(request, role=what.name, target=whom.name), rest + whom.size, what.exact and whom.exact)


def _pair(speaker: Speaker, request: Request, form: str, words: list[Word]) -> Arguments | None:
    keys, found, doubt = keys_of(words), [], None
    whole = _exact_name(words, speaker.vocabulary.targets)  # the "to" in a name like "Back to Back" is no link
    places = range(whole.size if whole else 1, min(len(words) - 1, _LONGEST_NAME))
    links = [(i, i + size) for i in places if (size := phrase_at(keys, i, LINKS[form]))]
    for start, end in (link for link in links[:_MOST_LINKS] if link[1] < len(words)):
        try:
            first = player(speaker, words[:start], possessive=keys[start] == "vote")
            if after(keys[:start], CLOSERS, first.size) < start:
                continue
            second = role(speaker, words[end:], request.word) if form == "P as N" else player(speaker, words[end:])
        except Refused as refused:
            doubt = doubt or refused
            continue
        both = replace(request, role=second.name) if form == "P as N" else replace(request, second=second.name)
        found.append(Arguments(replace(both, target=first.name), end + second.size, first.exact and second.exact))
    if not found and doubt:
        raise doubt
    return found[0] if len({taken.request for taken in found}) == 1 else None


def player(speaker: Speaker, words: list[Word], *, possessive: bool = False) -> _Name:
    targets = speaker.vocabulary.targets
    if words[0].key in SELF and not _exact_name(words, targets):
        return _Name(speaker.name, 1)
    if possessive and _POSSESSIVE.search(words[-1].text):
        words = [*words[:-1], replace(words[-1], key=words[-1].key[:-1], text=words[-1].text[:-2])]
    return _name(words, targets)


def role(speaker: Speaker, words: list[Word], verb: str = "") -> _Name:
    """Read an option or a role. A player's exact name is accepted too, so that the refusal can say why it is wrong."""
    vocabulary, options = speaker.vocabulary, speaker.vocabulary.options.get(verb, {})
    known = {alias: name for alias, name in vocabulary.roles.items() if name in options.values()}
    exact = _exact_name(words, vocabulary.people | vocabulary.roles | options)
    return exact or _name(words, (options | known) or vocabulary.roles)


def _exact_name(words: list[Word], names: dict[str, str]) -> _Name | None:
    text, found = "", None
    for size, word in enumerate(words[:_LONGEST_NAME], 1):
        if not word.key.isalnum() or (size > 1 and word.marked):
            break
        if (text := text + word.key) in names:
            found = _Name(names[text], size)
    return found


def _name(words: list[Word], names: dict[str, str]) -> _Name:
    """The name with which these words begin, using as many of them as it can. Raises Refused if there is none."""
    keys, exact = keys_of(words), _exact_name(words, names)
    if not exact and keys[0] == "the" and (exact := _exact_name(words[1:], names)):
        exact = replace(exact, size=exact.size + 1)
    span = next((i for i in range(1, len(words)) if words[i].pause or not keys[i].isalnum()), len(words))
    span = next((i for i in range(1, span) if after(keys[:span], CLOSERS, i) == span), span)
    if exact and _POSSESSIVE.search(words[exact.size - 1].text) and not _POSSESSIVE.search(exact.name):
        raise Refused(Refusal("unclear"))  # "Han's" is not Hans
    if exact:
        # If both Mary and Mary Ann play, "Mary Anne" is ambiguous, and not "Mary" with a stray word.
        longer = "".join(keys[: exact.size + 1]) if span > exact.size else ""
        if rivals := set(match([longer], names).fits) - {exact.name}:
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
    """Each name written in full among these words, as (name, start, end). With `owners`, "Nora's" counts too."""
    names, found, start = names or speaker.vocabulary.targets, [], 0
    while start < len(words):
        word = words[start]
        exact = _exact_name(words[start : start + 4], names)
        if owners and not exact and _POSSESSIVE.search(word.text) and word.key[:-1] in names:
            exact = _Name(names[word.key[:-1]], 1)
        # A name that is also a common word needs a capital: "us" is a pronoun, and "US" a name.
        if exact and (exact.size > 1 or not word.text.islower() or word.key not in NOT_NAMES):
            found.append((exact.name, start, start + exact.size))
            start += exact.size - 1
        start += 1
    return found
