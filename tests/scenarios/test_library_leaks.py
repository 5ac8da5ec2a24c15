"""The leak test for every setup that `entitled.py` does not restate, and for random mixes of the library.

Two games that differ in who holds which role are played side by side, by mail. Each person's mail must be the same in
both for as long as they know the same. Whom an event of the engine's is for is taken on trust here, and tried in
test_random_games.py and the cases. All else is on trial: cards, receipts, refusals, buttons, chats, and which phase
follows which.
"""

from collections import Counter
from contextlib import ExitStack
from difflib import unified_diff

import pytest

from engine import knowledge
from mailbot.files import game as game_files
from tests.support.club import Club, address, raw_mail
from tests.support.entitled import RESTATED
from tests.support.leaks import Leak, masked
from tests.support.library_twins import STEPS, knows, mails, twin_deals
from tests.support.random_games import MIX, REFEREED
from tests.support.tray import Tray


@pytest.fixture(autouse=True)
def _any_deal_will_do(monkeypatch):
    """Even a random one in which a Companion has nobody to know."""
    monkeypatch.setattr(game_files, "check_promises", lambda shaper, plan: None)


def advance(club, step, verbs, seed):
    """What each person wrote, and the mails that were sent."""
    if step == "deadline":
        return {}, club.deadline_passes()
    club.now += 4000
    written = {}
    for sender, text in list(mails(club.game, step, verbs, seed)):
        own = written[sender] = [*written.get(sender, ()), text]
        headers = {"Message-ID": f"<{club.now:.0f}.{len(own)}.{address(sender)}>"}
        club.imap.deliver(raw_mail(sender, text, headers=headers, now=club.now), club.now)
    return written, club.run()


def compare(folder, name, seed, phases):
    """Raise Leak, or count the mails that were compared, by the kind of phase."""
    deals, rules, verbs = twin_deals(name, seed)
    blind, counts = set(deals[0]), Counter()
    with ExitStack() as stack:
        clubs = []
        for side in "ab":
            (folder / f"{side}{seed}").mkdir()
            clubs.append(stack.enter_context(Club(folder / f"{side}{seed}", Tray)))
        table = {"setup": "classic" if name == MIX else name, "rules": rules, "backups": None, "seed": seed + 1}
        steps = [({}, club.start(deal, **table)) for club, deal in zip(clubs, deals, strict=True)]
        for step in STEPS * phases:
            for person in sorted(blind):
                wrote, facts = [written.get(person) for written, _ in steps], [knows(club, person) for club in clubs]
                if wrote[0] != wrote[1] or facts[0] != facts[1] or any(club.game.state.over for club in clubs):
                    blind.remove(person)
                    continue
                these, those = (
                    [masked(m.raw, c.game.commitment) for m in s[1].to(person)]
                    for c, s in zip(clubs, steps, strict=True)
                )
                if these != those:
                    diff = unified_diff(*("\n".join(own).splitlines() for own in (these, those)), lineterm="", n=1)
                    where = f"{name}, game {seed}: {person}, before the {step} of {clubs[0].game.state.phase}"
                    raise Leak("\n".join([where, *map(str, deals), *(line[:300] for line in list(diff)[:30])]))
                counts[clubs[0].game.state.phase.when] += len(these)
            if not blind:
                break
            steps = [advance(club, step, verbs, seed) for club in clubs]
    return counts


@pytest.mark.parametrize("name", [name for name in REFEREED if name not in RESTATED])
@pytest.mark.sampled(3)
def test_who_has_which_role_changes_no_mail(tmp_path, name, request):
    counts, seed, (least, phases) = Counter(), 0, (1000, 6) if request.config.getoption("--long", False) else (120, 3)
    while counts.total() < least and (seed := seed + 1) < 100:
        counts += compare(tmp_path, name, seed, phases)
    assert counts.total() >= least


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.sampled(2)
def test_nor_does_which_roles_a_closed_game_has(tmp_path, seed, request):
    if seed >= 8 and not request.config.getoption("--long", False):
        pytest.skip("needs --long")
    assert compare(tmp_path, MIX, seed, 3).total() > 10


def test_finds_a_verb_that_gives_away_a_closed_games_role(tmp_path, monkeypatch):
    monkeypatch.setattr(knowledge, "_without_secrets", lambda setup, kit: setup)
    with pytest.raises(Leak):
        compare(tmp_path, MIX, 0, 1)
