"""Orders that are implied rather than given.

A choice names a player without a verb: "my target is Nora", "change that to Rudi", or the name alone. A wish describes
an order, as "can you replace me?" describes `quit`, and is only ever proposed.
"""

from collections.abc import Iterator

from engine.orders import Request
from mailbot.model.readings import Choice
from mailbot.parse.arguments import names_in
from mailbot.parse.courtesy import are_courtesies
from mailbot.parse.findings import Finding
from mailbot.parse.hedges import CORRECTS, doubt_of_lead, start_of_part
from mailbot.parse.lexicon import (
    AUXILIARIES,
    CLOSERS,
    CONJUNCTIONS,
    LATER,
    LINKS,
    NOT_NAMES,
    OPENERS,
    after,
    phrase_at,
    phrases,
    words,
)
from mailbot.parse.vocabulary import Speaker, Word, keys_of

_CHOOSING = CORRECTS | words("target pick picking choice choose go going put use using action order move tonight")
_INTENDING = words("ill lets please gonna can could want like")
_AFTER_A_CHOICE = CLOSERS | phrases("i think, i guess, it is, maybe, probably")
_PARTICLES = words("out in on at into up after me down for")
_INSTEAD = phrases("instead of, rather than")
_MOST_NAMES = 8
# Each order's wishes, parted by ";". "drop bow | out down" is "drop" or "bow", soon followed by "out" or "down".
_CUES = {
    "quit": "drop bow step sub pull | out down; replace sub | me; give take hand fill | seat spot place slot;"
    "me | out; need find want | replacement substitute sub; be | replaced; resign; withdraw | game;"
    "cant cannot | continue playing",
    "extend": "more extra another | time hour hours day; bit little | longer; push | deadline; extension extending",
    "unvote": "take pull drop remove withdraw rescind | vote; hop jump | off",
    "cancel": "take withdraw scrap undo remove | order orders action; call | off; take | back;"
    "ignore disregard | last previous earlier",
    "pass": "sit | out tight; do | nothing; hold | off fire shot; no | order move vote; nothing | tonight from;"
    "not | using; skip abstain",
    "final": "im am me all | done; done | night tonight; lock locked | in; final | answer; finalize finalise",
    "again": "same | before last target order thing; repeat",
}
_PAIRS = [
    (order, words(cue.partition("|")[0]), words(cue.partition("|")[2]))
    for order, cues in _CUES.items()
    for cue in cues.split(";")
]
_FIRST_WORDS = frozenset(word for _, first, _ in _PAIRS for word in first)
_SEATS = words("seat spot place slot")
_REACH = 3  # words after a cue's first, among which its second must be


def choice_in(speaker: Speaker, words: list[Word], *, question: bool, last: bool = False) -> Choice | None:
    """The one player whom the writer chooses in a clause, if there is one.

    With `last`, and in a question, the name must end its part of the clause.
    """
    keys, named = keys_of(words), names_in(speaker, words)
    if len(named) == 2 and not question and (instead := _instead(keys, named)):
        return instead
    found = (_chosen(speaker, words, keys, own, question=question, last=last) for own in named[:_MOST_NAMES])
    choices = [choice for choice in found if choice and choice.target != speaker.name]
    choices = [choice for choice in choices if choice.role] or choices
    return choices[-1] if choices and (len(set(choices)) == 1 or choices[-1].corrects) else None


def _instead(keys: list[str], named: list[tuple[str, int, int]]) -> Choice | None:
    (new, start, middle), (old, second, end) = named
    whole = after(keys[:start], OPENERS) == start and after(keys, CLOSERS, end) == len(keys)
    return Choice(new, corrects=True, instead_of=old) if whole and tuple(keys[middle:second]) in _INSTEAD else None


def _chosen(
    speaker: Speaker, words: list[Word], keys: list[str], named: tuple[str, int, int], *, question: bool, last: bool
) -> Choice | None:
    (name, start, end), vocabulary, breaks = named, speaker.vocabulary, (",", *CONJUNCTIONS)
    begin = start_of_part(words, start - 1 if start > 0 and keys[start - 1] == ":" else start)
    stop = next((i for i in range(end, len(keys)) if words[i].pause or keys[i] in breaks), len(keys))
    lead, rest = [key for key in keys[begin:start] if key != ":"], keys[end:stop]
    if lead[-1:] in (["from"], ["off"], ["of"], ["not"]) or not LATER.isdisjoint(rest):
        return None
    if "from" in lead:  # the name that is changed from is not the subject
        lead = lead[: lead.index("from")]
    if not doubt_of_lead(lead, keys[:begin], speaker.others(), question=question).likely:
        return None
    link = phrase_at(keys, end, LINKS["P as N"])
    roles = names_in(speaker, words[end + link : stop], vocabulary.roles) if link else []
    if roles and roles[0][1] < 2 and vocabulary.setup.rules.named_roles:
        return Choice(name, role=roles[0][0])
    unopened, ends = lead[after(lead, OPENERS) :], after(rest, _AFTER_A_CHOICE) == len(rest)
    if rest[:2] in (["is", "my"], ["is", "the"]):
        return Choice(name) if not unopened and not _CHOOSING.isdisjoint(rest) else None
    elsewhere = [*keys[:begin], *keys[stop:]]
    alone = ends and not unopened and bool(rest or lead or are_courtesies(elsewhere) or elsewhere[:1] == ["not"])
    # One word before a name, perhaps with a particle ("check out Nora"), is taken for a mistyped or unknown verb.
    verb = unopened[:1] if _PARTICLES.issuperset(unopened[1:]) else []
    commands = bool(verb) and verb[0] not in NOT_NAMES and not are_courtesies(verb)
    resolves = not _CHOOSING.isdisjoint(lead) or not _INTENDING.isdisjoint(lead) or (commands and not question)
    if alone or (resolves and (ends or not (last or question or rest[0] in AUXILIARIES))):
        corrects = not CORRECTS.isdisjoint(keys) or keys[0] == "not"
        together = not {"we", "were", "lets", "our"}.isdisjoint(lead)
        return Choice(name, corrects=corrects, together=together, tonight="tonight" in keys)
    return None


def wishes_in(speaker: Speaker, words: list[Word], *, question: bool) -> list[Finding]:
    keys, found = keys_of(words), dict[str, Finding]()
    for order, at, end in _cues(keys):
        start = start_of_part(words, at)
        # "Bruno can take my seat" is about the writer, whoever its subject is.
        part = [*keys[start:at], *(key for key in keys[at:end] if key in ("my", "me"))]
        doubt = doubt_of_lead(part, keys[:start], speaker.others(), question=question)
        # "Take Nora's seat" is nobody's wish to quit.
        is_own = keys[end - 1] not in _SEATS or "my" in keys[at:end]
        if doubt.likely and is_own and keys[at] not in speaker.vocabulary.targets:
            found.setdefault(order, Finding(order, Request(order), doubt, bare=end == len(keys)))
    return [own for order, own in found.items() if order != "cancel" or "unvote" not in found]


def _cues(keys: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each order that is wished for, as (order, start, end)."""
    for at, key in enumerate(keys[:100]):
        stem = key.removesuffix("ing")
        if forms := _FIRST_WORDS.intersection((key, stem, stem + "e", stem[:-1]) if stem != key else (key,)):
            for order, first, second in _PAIRS:
                ends = (i + 1 for i in range(at + 1, min(len(keys), at + 1 + _REACH)) if keys[i] in second)
                if not first.isdisjoint(forms) and (end := next(ends, 0) if second else at + 1):
                    yield order, at, end
