"""Handle a mail that came through a game's list. It is public, so only votes are read from it."""

import re
from dataclasses import replace

from mailbot.channels.limits import allowance
from mailbot.channels.mail import reception
from mailbot.channels.mail.identity.tokens import tokens_in
from mailbot.channels.mail.mailer import Mailer
from mailbot.channels.mail.reception import Fate
from mailbot.channels.mailing_list.headers import Proof, authors_of, list_of, own_token, proof_of
from mailbot.channels.posts import give_post, read_post, seems_to_vote
from mailbot.hosting.commands.player.requests import Show
from mailbot.hosting.handle import report
from mailbot.hosting.questions import as_player
from mailbot.model.contacts import addresses_of, by_mail
from mailbot.model.notes import Note
from mailbot.model.notices import News
from mailbot.model.questions import Choices, Question
from mailbot.model.readings import Dropped, Posted, PostRef, Report
from mailbot.model.records import Game, Person
from mailbot.model.words import without_tokens
from mailbot.read.mail import Mail
from mailbot.store import bulletins, keys, links, mails, threads
from mailbot.store.threads import Seen

_LONGEST_TEXT = 30_000
_FOOTER = re.compile(r"\n(?:_{40,}|(?:-=){8,}-?)\n")  # Mailman's and groups.io's; it is not shown on pages or by `iso`
_KEY = re.compile(rb"\bmb\.([0-9a-f]{32})\b")
_COPIES: dict[Proof, str] = {"proven": "", "carried": "~", "unproven": "?"}  # the suffix of a stored post, best first


def receive_post(mailer: Mailer, mail: Mail, arrived: int) -> Fate:
    """Handle a mail as a post if it is one, and otherwise as private mail."""
    unit = mailer.unit
    if mail.automatic not in (None, "bulk") or (not mail.automatic and mail.recipients == (unit.bot,)):
        return reception.receive(mailer, mail, arrived)
    if token := own_token(mail, unit.bot):
        bulletins.close(unit.db, token)
        return None, "own"
    followed = threads.followed(unit.db)
    if (address := list_of(mail, followed)) is None or unit.bot in mail.senders:
        return reception.receive(mailer, mail, arrived)
    # Whoever answers a private mail on the list has shown its keys to everyone.
    keys.void(unit.db, [*tokens_in(mail), *(own.decode() for own in _KEY.findall(mail.stored)[:100])])
    links.cancel_shown(unit.db, mail.text + mail.stored.replace(b"=\r\n", b"").decode("ascii", "ignore"))
    if mailer.must_wait(followed[address]):
        return followed[address], mails.PARKED
    _take(mailer, game := unit.game(followed[address]), mail, arrived, address)
    return game.id, "post"


def _take(mailer: Mailer, game: Game, mail: Mail, arrived: int, address: str) -> None:
    unit, authors = mailer.unit, authors_of(mail, address)
    owners = [game.person_at(by_mail(author)) for author in authors]
    person = next(filter(None, reversed(owners)), None)
    posted = read_post(game, person.name if person else "", mail.text, PostRef(arrived), wrapped=mail.wrapped)
    if person is None:
        is_known = any(author == unit.bot or game.host_at(by_mail(author)) for author in authors)
        if game.running and not is_known and seems_to_vote(game, posted, mail.text):
            who = ", ".join(authors)[:200] or "someone whom the list does not name"
            report(unit, game, Note("list_stranger", who), urgent=True)
        return
    is_wrapped = not mail.text and any(own.text == "message/rfc822" for own in mail.skipped)
    if mail.over_limit or is_wrapped:
        cause = "the list has wrapped it as an attachment" if is_wrapped else "it is too large"
        report(unit, game, Note("set_aside", person.name, cause), urgent=True)
    is_theirs = all(owner is person for owner in owners)
    proof = proof_of(mailer.mailbox, mail, arrived, address) if is_theirs else "unproven"
    text = "" if proof == "unproven" else without_tokens(_FOOTER.split(mail.text[:_LONGEST_TEXT])[0].rstrip())
    post = Seen(game.id, address, mail.message_id, person.name, arrived, text)
    copies = _copies_of(mailer, post)
    if copies and list(_COPIES).index(copies[0]) <= list(_COPIES).index(proof):
        return  # a reply to all comes twice, and the second copy is taken only if it has better proof
    if post.post:
        kept = replace(post, post=_stored_as(post, proof), text="" if "carried" in copies else text)
        threads.add(unit.db, kept, waiting=False)
    only_votes = replace(posted, is_new=False, asides=None)
    posted = only_votes if copies else posted
    if proof != "unproven" or not (posted.votes or posted.unclear):
        give_post(unit, game, person, replace(posted, mark=PostRef(arrived, proven=proof == "proven")))
    else:
        give_post(unit, game, person, replace(posted, votes=(), unclear=(), likely=None))
        _ask(mailer, game, person, only_votes)


def _stored_as(post: Seen, proof: Proof) -> str:
    return f"{post.author} {post.post}{_COPIES[proof]}"


def _copies_of(mailer: Mailer, post: Seen) -> list[Proof]:
    """The proof of each copy of a post that has been read before, the best first."""
    db, proofs = mailer.unit.db, _COPIES if post.post else ()
    return [proof for proof in proofs if threads.seen(db, post.game, post.thread, [_stored_as(post, proof)])]


class DidYouPost(News, template="question_post"):
    votes: str


def _ask(mailer: Mailer, game: Game, person: Person, posted: Posted) -> None:
    address = addresses_of(person.contacts)[0]
    if person.name in game.players and allowance(mailer.unit, game, by_mail(address), "questions") >= 0:
        report(mailer.unit, game, Note("post_unproven", person.name))
        shown = "\n".join([vote.source for vote in posted.votes[-5:]] + [own.source for own in posted.unclear[-5:]])
        # A copy with proof may count meanwhile, so a "no" is answered with the votes that stand.
        no = Dropped(), Show("count"), Report(Note("disowned", address), urgent=True)
        choices: Choices = {"yes": (posted,), "no": no}
        question = Question("post", as_player(game, person.name), posted.mark.at, game.state.turn, choices, shown)
        mailer.write_back(game, DidYouPost(shown), question, to=address)
