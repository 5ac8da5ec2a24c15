"""Guess the command that a host asks for in a sentence, such as "Could you modkill Rudi?". It is only proposed."""

import re
from functools import cache
from itertools import pairwise

from engine.orders import Request
from mailbot.model.commands import HOST_WORDS
from mailbot.model.records import Game
from mailbot.model.words import closest, fold_title
from mailbot.parse.arguments import names_in
from mailbot.parse.clause import orders_in
from mailbot.parse.host_line import LIKE_ORDERS, WHOLE_REST
from mailbot.parse.host_names import EVERYONE
from mailbot.parse.lexicon import (
    CONDITIONS,
    CONJUNCTIONS,
    HEDGES,
    LATER,
    NUMBERS,
    OPEN_QUESTIONS,
    PRONOUNS,
    THIRD_PERSON,
    command_words,
    words,
)
from mailbot.parse.player import speaker_for, vocabulary_of
from mailbot.parse.sentences import sentence_of
from mailbot.parse.vocabulary import Speaker, Vocabulary, Word, keys_of, words_of

_COUNTS = NUMBERS | {"a": 1, "an": 1, "another": 1, "extra": 1, "four": 4, "five": 5, "six": 6, "twelve": 12}
_LENGTH = re.compile(
    rf"\b(\d{{1,3}}|{'|'.join(_COUNTS)})(?: more| extra)? ?(h|hours?|hrs?|d|days?|mins?|minutes?|weeks?)\b"
)
_TIME = re.compile(r"(?i)\b\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)\b|\bnoon\b")
_DAY = re.compile(r"(?i)\b(?:today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d{4}-\d\d-\d\d)\b")
_PHASE = re.compile(r"\b[ndt](?:ight |ay |wilight )?\d{1,3}\b")
_EVERYONE = r"(?:every(?:one|body)|all|the (?:players|table))"
# A word for `tell`, or a typo of it. A private text that is not seen as one may go to the wrong reader.
_TELL = r"(?:tell|let|remind|warn|message|te?l+|t[a-z]ll|te[a-z]l|tlel|etll|(?:pm|dm|msg|whisper)(?=[^:]{1,60}:))"
_THEN_THE_TEXT = r"(?: that |[:,]| [-–—] | |$)"
_SPEECH = re.compile(
    rf"(?i)\b(?:(?P<word>announce(?:ment)?|story)(?: (?:to {_EVERYONE}|for [\w ]{{1,24}}(?=:)|this))?"
    rf"|{_TELL} (?:(?P<all>{_EVERYONE})|(?P<name>[^\s,:]++))(?: know)?"
    r"|(?:to|for) (?P<only>[^\s,:]+) (?:only|alone|privately))(?! (?:and|&) )" + _THEN_THE_TEXT
)
_MOST_WORDS = 4  # how many words for commands are tried in one sentence
_RELAYING = words("wants wanted like enter put record behalf")
_RULINGS = words("modkill revive role give take lynch outed replace kill protect block redirect tell")
_ANY_BACKUP = words("a an the next our my any another backup someone somebody whoever")
_ASKING = words("please send show give can could whats need like")


@cache
def _meanings() -> dict[str, str]:
    """The command that each word may stand for in a sentence."""
    forms = [kind.form for kind in HOST_WORDS.values()]
    return {word: form.word for form in forms for word in (form.word, *form.synonyms.split(), *form.hints.split())}


def likely_speech(game: Game, line: str, *, opening: bool = False) -> tuple[str, int] | None:
    """Find a loosely worded `tell`, `announce` or `story`. Returns its standard head, and where its text begins.

    With `opening`, it must be among the line's first words.
    """
    found = _to_several(game, line[:200]) or _SPEECH.search(line[:200])
    if found is None or (opening and len(line[: found.start()].split()) > 3):
        return None
    if not _is_meant(keys_of(words_of(line[: found.start()])), question=False):
        return None
    if found.re is not _SPEECH:
        return f"tell {found['readers']}:", found.end()
    if written := found["name"] or found["only"]:
        named = names_in(Speaker(vocabulary := vocabulary_of(game), ""), words_of(written), vocabulary.people)
        return (f"tell {named[0][0]}:", found.end()) if named else None
    word = _meanings()[(found["word"] or "announce").lower()]
    # "story" is mostly a noun.
    return (f"{word}:", found.end()) if word != "story" or not found.start() or ":" in found[0] else None


def _to_several(game: Game, line: str) -> re.Match[str] | None:
    """Find a loosely worded `tell` to a list of people, or to a team or a side that the setup is known to allow."""
    if not re.search(rf"(?i)\b{_TELL} ", line):
        return None
    setup = game.known_to()
    crowds = {*setup.groups, *(word for name, side in setup.factions.items() for word in (name, *side.aliases))}
    crowd = "|".join(re.escape(name) for name in sorted(crowds, reverse=True) if fold_title(name) not in EVERYONE)
    crowd = f"(?:the )?(?:{crowd or '(?!)'})"
    one = "|".join((crowd, *(re.escape(name) for name in sorted((own.name for own in game.people), reverse=True))))
    readers = rf"(?:{one})(?:(?:,? and |, | & )(?:{one}))+|{crowd}"
    return re.search(rf"(?i)\b{_TELL} (?P<readers>{readers})(?: know)?{_THEN_THE_TEXT}", line)


def likely_commands(game: Game, sentence: str, last_named: str) -> list[str]:
    """The commands that a sentence may ask for, in their standard words. `last_named` is whom "him" would mean."""
    vocabulary = vocabulary_of(game)
    words, question = words_of(vocabulary.masked(sentence)), "?" in sentence
    keys, named = keys_of(words), names_in(Speaker(vocabulary, ""), words, vocabulary.people, owners=True)
    if not CONDITIONS.isdisjoint(keys) and "possible" not in keys:  # "if possible" is no real condition
        return []
    has_pronoun = not PRONOUNS.union(("his", "their", "herself", "himself")).isdisjoint(keys)
    implied, found = [last_named] if has_pronoun and last_named else [], list[str]()
    for at, key in enumerate(keys):
        stems = (key, key.removesuffix("ing"), key.removesuffix("ing") + "e", key.removesuffix("ed"), key[:-1])
        word = next(filter(None, map(_meanings().get, stems)), None)
        has_room = len(found) < _MOST_WORDS
        if word and word not in (*WHOLE_REST, "tell", "as") and has_room and _is_meant(keys[:at], question=question):
            names = [name for name, start, _ in named if start > at] + [name for name, start, _ in named if start < at]
            if word == "kill" and not game.setup.rules.nights_wait:  # a host who referees nothing means a penalty
                word = "modkill"
            if word in LIKE_ORDERS:
                found += _for_the_result(game, word, keys, at, named)
            else:
                found.append(_spelled(game, vocabulary, word, keys, at, sentence, names + implied))
    commands = [command for command in dict.fromkeys(found) if command]
    return commands or _mistyped(sentence) or _for_a_player(game, words, named, last_named)


def _mistyped(sentence: str) -> list[str]:
    """Correct a typo in a command's word, as in "modkil Rudi"."""
    first, _, rest = sentence.partition(" ")
    alike = [w for w, kind in HOST_WORDS.items() if kind.form.pattern is not None and w[0] == first[:1].lower()]
    word = closest(first, alike, 0.8) if len(first) > 4 and len(rest.split()) < 5 else None
    # A longer form of the word, as in "Paused.", is no typo.
    return [f"{word} {rest}".strip()] if word and not first.lower().startswith(word) else []


def _is_meant(lead: list[str], *, question: bool) -> bool:
    """False if the words before a command's word negate it, put it off, make it conditional or only ask about it."""
    start = max((i + 1 for i, key in enumerate(lead) if key in (",", ":", *CONJUNCTIONS)), default=0)
    part = lead[start:]
    if question and part and part[0] in OPEN_QUESTIONS - {"whats"}:
        return False
    return not any(HEDGES.get(key) == "negation" or key in LATER or key in CONDITIONS for key in part)


def _spelled(game: Game, known: Vocabulary, word: str, keys: list[str], at: int, text: str, names: list[str]) -> str:
    """Spell out the command `word`, found at `keys[at]`. Empty if the sentence lacks something that it takes."""
    rest, backups = keys[at + 1 : at + 4], game.state.backups
    player = next((name for name in names if name not in backups), "")
    phase, length = _PHASE.search(" ".join(keys)), _LENGTH.search(" ".join(keys))
    of_a_phase = _PHASE.search(" ".join(rest)) or not {"night", "day", "twilight", "pregame", "phase"}.isdisjoint(rest)
    if HOST_WORDS[word].form.topic == "look":
        return word if keys[at] == word and not _ASKING.isdisjoint(keys[:at]) and word != "help" else ""
    if word in ("extend", "deadline"):
        time, day = _TIME.search(text), _DAY.search(text)
        if time and keys[at] in ("deadline", "extend"):
            return f"deadline {day[0] + ' ' if day else ''}{time[0]}"
        return f"extend {_COUNTS.get(length[1], length[1])}{length[2][0]}" if length else ""
    if keys[at - 1] in ("the", "a", "about") and at and word != "replace":  # it is a noun
        return ""
    if word == "resolve" or (word == "end" and of_a_phase):
        return f"resolve {phase[0] if phase else game.state.phase}" if keys[at] == "resolve" or of_a_phase else ""
    if word == "end":
        return word if keys[at] == word and (not rest or not {"game", "it", "here", "now"}.isdisjoint(rest)) else ""
    if word == "undo" and (ruling := next((key for key in rest if key in _RULINGS), "")):
        return f"undo {ruling} {player}".rstrip()
    if word in ("approve", "undo"):
        return f"{word} {phase[0]}" if phase else ""
    if word in ("give", "take", "role"):
        return _seat_ruling(game, word, keys[at:], text, player) if len(set(names)) == 1 else ""
    # In "Swati wants to kill Uma", the subject is a player and not the host.
    of_a_player = any(key in known.people for key in keys[:at][-4:])
    if word == "lynch" and (of_a_player or not THIRD_PERSON.isdisjoint(set(keys[:at]) - {"you"})):
        return ""
    if word == "replace" and player:
        backup = next((name for name in names if name in backups), "")
        if not backup and any(key in ("with", "by") and after not in _ANY_BACKUP for key, after in pairwise(keys[at:])):
            return ""  # it names an unknown backup, and the next in line must not be seated instead
        return f"replace {player} with {backup}" if backup else f"replace {player}" if "replac" in keys[at] else ""
    is_a_players_kill = of_a_player and keys[at] in ("kill", *HOST_WORDS["modkill"].form.hints.split())
    if word in ("modkill", "outed", "revive", "prod", "lynch") and "undo" not in keys[:at] and not is_a_players_kill:
        most_names = 1 if "and" in rest else 2
        return f"{word} {player}" if player and "or" not in keys and len(set(names)) <= most_names else ""
    return word if word in ("pause", "resume") and not keys[at].endswith("d") else ""


def _for_the_result(game: Game, word: str, keys: list[str], at: int, named: list[tuple[str, int, int]]) -> list[str]:
    """Spell out "please kill Nora and Alf". With a name before the verb, the sentence tells of a player's order."""
    names = [name for name, start, _ in named if start > at]
    if not game.setup.rules.nights_wait or len(names) < len(named) or {"or", "undo"} & set(keys):
        return []
    if word == "redirect":
        return [f"redirect {names[0]} to {names[1]}"] if len(names) == 2 else []
    return [f"{word} {name}" for name in (names if "and" in keys[at:] else names[:1])]


def _seat_ruling(game: Game, word: str, keys: list[str], sentence: str, player: str) -> str:
    """Spell out a ruling such as "give Rudi a protect", "take away Rudi's protect" or "role Rudi Cop"."""
    if word == "role":
        pattern = rf"(?i)\b{re.escape(player)}(?:['’]s role)?(?: is| to| as| should be)?(?: now)?(?: an?)? (.+)"
        return f"role {player}: {role[1]}" if (role := re.search(pattern, sentence)) else ""
    verbs = {key for key in keys[1:] if any(key in a.words for a in game.known_to().abilities.values())}
    uses = next((f"{key} " for key in keys if word == "give" and (key.isdigit() or NUMBERS.get(key))), "")
    return f"{word} {player}: {uses}{verbs.pop()}" if len(verbs) == 1 else ""


def _for_a_player(game: Game, words: list[Word], named: list[tuple[str, int, int]], last_named: str) -> list[str]:
    """Spell out the `as` for a relayed order, such as "Rudi texted me that he wants to spy Nora"."""
    keys, vocabulary = keys_of(words), vocabulary_of(game)
    at = next((i for i in range(len(keys)) if vocabulary.verbs_at(keys, i)), None)
    if at is None or not _is_meant(keys[:at], question=False):
        return []
    before = [name for name, start, _ in named if start < at]
    if (name := before[-1] if before else last_named) not in game.players:
        return []
    speaker, left_out = speaker_for(game, name), {*command_words(), *vocabulary.text_verbs}
    found = orders_in(speaker, sentence_of(speaker, " ".join(word.text for word in words[at:])))
    requests = [own.request for own in found if own.request and own.may_be_meant and own.verb not in left_out]
    orders = [written(request, vocabulary) for request in requests if request.target != name]
    relayed = any(request.target for request in requests) or not _RELAYING.isdisjoint(keys)
    return [f"as {name}: {'; '.join(orders)}"] if orders and relayed else []


def written(request: Request, vocabulary: Vocabulary) -> str:
    """A request in its standard words."""
    link = next((form.split()[1] for form in vocabulary.forms.get(request.word, ()) if "Q" in form), "by")
    second, as_ = request.second and f"{link} {request.second}", request.target and request.role and "as"
    parts = (request.word, request.target, second, as_, request.role, request.number)
    return " ".join(str(part) for part in parts if part is not None) + (f": {request.text}" if request.text else "")
