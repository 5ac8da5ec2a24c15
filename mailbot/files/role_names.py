"""Read a role's name as hosts write it: a side, modifiers and roles, as in "Town Macho Odd-Night Cop"."""

import re
from dataclasses import dataclass, field, replace

from engine.kits import is_vanilla
from engine.setup import Setup
from mailbot.files.library import Modified, NameSyntax, library
from mailbot.model.words import closest, fold, suggest

_TOKEN = re.compile(r"[(\[](.*?)(?:[)\]]\s*$|[)\]](?![^(\[]*[)\]])|$)|[^\W\d_]+|\d+|[,/;+&]")
_NUMBERS = {word: str(n) for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)}
_LONGEST, _MOST_WORDS = 400, 6
_VOWELS = frozenset("aeiouy")


@dataclass(frozen=True)
class Piece:
    """One role of a name, with what was written about it."""

    name: str
    own: bool  # it is the setup's, and not the library's
    modifiers: tuple[Modified, ...] = ()
    roles: tuple["Piece", ...] = ()  # the roles in its detail, as in "Jack of All Trades (Cop, Doctor)"
    text: str = ""
    number: int = 0  # the number of its group, as in "Mason 2"


@dataclass
class ParsedName:
    side: str = ""
    third_party: bool = False
    vanilla: str = ""  # a role in the name that has a side and nothing more
    pieces: list[Piece] = field(default_factory=list)
    loose: list[Modified] = field(default_factory=list)  # modifiers with no role after them


def exact_role(setup: Setup, written: str) -> str | None:
    if written in setup.roles:
        return written
    folded = fold(written)
    return next((name for name, role in setup.roles.items() if folded in map(fold, (name, *role.aliases))), None)


def read_name(setup: Setup, written: str, *, sided: bool = False) -> ParsedName:
    """Parse a role's name into its side, roles and modifiers. Raises ValueError with the fix."""
    tokens, name, at = list(_TOKEN.finditer(written[:_LONGEST])), ParsedName(), 0
    words = ["(" if token[1] is not None else _NUMBERS.get(fold(token[0]), fold(token[0]) or ",") for token in tokens]
    known = _phrases(setup)
    if not tokens or len(written) > _LONGEST:
        raise _unknown(setup, written, written, known)
    while at < len(words):
        if words[at] in ("(", ","):
            if words[at] == "(":
                _bracket(setup, name, tokens[at][1], sided or bool(name.side))
            at += 1
            continue
        is_all_left = not (name.side or name.pieces or "," in words[at:])
        whole = exact_role(setup, written[tokens[at].start() :]) if is_all_left else None
        phrase = ("own", whole, len(words), 0) if whole else _phrase(words[at:], known, setup.library)
        kind, found, size, number = phrase
        if kind == "modifier":
            name.loose.append((found, number))
        elif kind in ("own", "library"):
            _add_role(setup, name, Piece(found, kind == "own", tuple(name.loose)))
        elif kind == "side":
            _set_side(name, found)
        elif not kind and words[at].isdigit() and len(words[at]) < 3 and name.pieces and not name.pieces[-1].number:
            name.pieces[-1] = replace(name.pieces[-1], number=int(words[at]))
        elif not kind:
            raise _unknown(setup, written, tokens[at][0], known)
        name.third_party |= kind == "no side"
        at += size
    if not setup.library and (name.side or len(name.pieces) > 1):
        raise _unknown(setup, written, written, known)
    if sided or name.side or name.vanilla:
        name.pieces = [_with_side(piece) for piece in name.pieces] if setup.library else name.pieces
    return name


def syntax_of(piece: Piece) -> NameSyntax:
    return NameSyntax() if piece.own else library().grammar.names.get(piece.name, NameSyntax())


def sides_of(setup: Setup, name: ParsedName, written: str) -> tuple[str, str]:
    """The side that is meant, and the one that these roles would have by themselves."""
    stock, grammar = library().setup, library().grammar
    factions, third = stock.factions | setup.factions, grammar.third_parties
    roles = [((setup if piece.own else stock).roles[piece.name], syntax_of(piece)) for piece in name.pieces]
    alone = [role.faction for role, _ in roles if role.goal or role.secret_goals or role.faction in third]
    bound = [*alone, *(role.faction for role, syntax in roles if syntax.one_side)]
    usual = (*bound, *sorted((role.faction for role, _ in roles), key=lambda side: side == grammar.usual_side), "")[0]
    plain = (stock.roles | setup.roles)[name.vanilla].faction if name.vanilla else ""
    side = name.side or plain or usual or grammar.usual_side
    if plain and plain != side and not (factions[plain].team and factions[side].team):
        raise ValueError(f'"{written}" has two sides: a {name.vanilla} is of the {plain}. Remove one.')
    if other := next((other for other in bound if other != side), None):
        raise ValueError(f'"{written}" holds a role that can only be of one side, {other}. Remove the other.')
    if any(role.outsider for role, _ in roles) and not factions[side].team:
        raise ValueError(f'"{written}" stands outside a team, and the {side} has none. Write another side.')
    if name.third_party and not (alone or side in third):
        raise ValueError(f'"{written}" does not say which third party. Add one, such as "Serial Killer".')
    if setup.library and not (alone or factions[side].goal or setup.rules.survivors_win == "all"):
        raise ValueError(f'"{written}" has no way to win. Add a role of the {side} that has a goal.')
    return side, usual


def _set_side(name: ParsedName, side: str) -> None:
    if name.side not in ("", side):
        raise ValueError(f"this has two sides, {name.side} and {side}. Remove one.")
    name.side = side


def _add_role(setup: Setup, name: ParsedName, piece: Piece) -> None:
    source = setup if piece.own else library().setup
    if is_vanilla(source, piece.name) and not source.roles[piece.name].abilities and syntax_of(piece) == NameSyntax():
        name.vanilla = piece.name
        return
    name.loose = []
    if syntax_of(piece).detail == "before" and name.pieces and not piece.modifiers:
        before = name.pieces.pop()
        piece = replace(piece, modifiers=before.modifiers, roles=(replace(before, modifiers=()),))
    name.pieces.append(piece)


def _bracket(setup: Setup, name: ParsedName, inside: str, sided: bool) -> None:
    last = name.pieces[-1] if name.pieces and not name.loose else None
    detail = syntax_of(last).detail if last and not (last.roles or last.text) else None
    if last and detail == "text":
        name.pieces[-1] = replace(last, text=" ".join(inside.split()))
        return
    inner = read_name(setup, inside, sided=sided)
    if last and detail and inner.pieces and not (inner.loose or inner.side):
        name.pieces[-1] = replace(last, roles=tuple(inner.pieces))
    elif not detail:  # as in "Town (Cop, Doctor)" or "Cop (1-shot)"
        _set_side(name, inner.side or name.side)
        name.vanilla = name.vanilla or inner.vanilla
        for piece in inner.pieces:
            _add_role(setup, name, replace(piece, modifiers=(*name.loose, *piece.modifiers)))
        name.loose += inner.loose


def _with_side(piece: Piece) -> Piece:
    names = library().grammar.names
    twin = next((name for name, syntax in names.items() if fold(syntax.sided) == fold(piece.name)), None)
    piece = replace(piece, roles=tuple(map(_with_side, piece.roles)))
    return replace(piece, name=twin, own=False) if twin else piece


def _spelling(folded: str) -> str:
    """Normalise a word, so that British and American spellings match, and so do single and doubled letters."""
    return re.sub(r"([^\d])\1", r"\1", folded.replace("our", "or").replace("z", "s"))


def _phrases(setup: Setup) -> dict[str, tuple[str, str]]:
    """Map each spelling to its kind and its proper name. Later entries override earlier ones."""
    grammar = library().grammar
    sources = [("library", library().setup), ("own", setup)] if setup.library else [("own", setup)]
    found = {w: ("modifier", name) for name, m in grammar.modifiers.items() for w in (name, *m.aliases)}
    found |= dict.fromkeys(grammar.no_side, ("no side", "")) | dict.fromkeys(grammar.plain, ("plain", ""))
    sides = {w: ("side", n) for _, s in sources for n, side in s.factions.items() for w in (n, *side.aliases)}
    found |= sides
    for kind, source in sources:
        for name, role in source.roles.items():
            if kind == "library" and grammar.names.get(name, NameSyntax()).sided:
                continue
            if role.unlisted and role.power:  # it was put together from the others
                continue
            for word in (name, *role.aliases):
                side, _, rest = word.rpartition(" ")
                if not (side in sides and rest in source.roles) and not (word in sides and not source.rules_of(name)):
                    found[word] = kind, name
    exact = {fold(word.replace("{N}", "0")): meaning for word, meaning in found.items()}
    return {_spelling(word): meaning for word, meaning in exact.items() if setup.library} | exact


def _phrase(words: list[str], known: dict[str, tuple[str, str]], lenient: bool) -> tuple[str, str, int, int]:
    """Find the longest known phrase at the start of the words. Returns its kind, name, length in words and number."""
    runs = [words[:size] for size in range(min(len(words), _MOST_WORDS), 0, -1) if {"(", ","}.isdisjoint(words[:size])]
    for run in runs:
        numbers = [int(word) if len(word) < 3 else 0 for word in run if word.isdigit()]
        for key in ("".join(run), "".join("0" if word.isdigit() else word for word in run)):
            if (found := known.get(key) or (known.get(_spelling(key)) if lenient else None)) and all(numbers):
                return *found, len(run), numbers[0] if numbers else 0
    for run in runs if lenient else ():
        if len(near := {found for key, found in known.items() if _is_typo(_spelling("".join(run)), key)}) == 1:
            return *near.pop(), len(run), 0
    return "", "", 1, 0


def _is_typo(written: str, meant: str) -> bool:
    """Accept only a typo that cannot be another word: a "Defective Cop" is no Detective, nor a "Farmer" a Framer."""
    if len(meant) < 6 or abs(len(written) - len(meant)) > 1 or not (written + meant).isalpha():
        return False
    at = next((i for i, pair in enumerate(zip(written, meant, strict=False)) if pair[0] != pair[1]), len(meant) - 1)
    rest, wanted = written[at:], meant[at:]
    if rest[1:] == wanted[1:] and {rest[:1], wanted[:1]} <= _VOWELS:
        return True
    lost_or_swapped = rest == wanted[1:] or rest[1:] == wanted or rest[1::-1] + rest[2:] == wanted
    return len(meant) > 7 and at > 0 and lost_or_swapped


def _unknown(setup: Setup, written: str, word: str, known: dict[str, tuple[str, str]]) -> ValueError:
    listed = [name for name, role in setup.roles.items() if role.by_hand or not role.unlisted]
    if not setup.library:
        return ValueError(f'"{written}" is no role of {setup.title}. {suggest(word, listed)}')
    close = closest(word, [*listed, *(name for _, name in known.values() if name and "{" not in name)], 0.75)
    general = "`mailbot roles` lists the words that are."
    fix = f'Did you mean "{close}"?' if close else general
    which = "" if fold(word) == fold(written) else f': "{word}" is not known'
    return ValueError(f'"{written[:_LONGEST]}" is no role of {setup.title}{which}. {fix}')
