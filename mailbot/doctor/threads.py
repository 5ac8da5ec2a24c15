"""Test the games' threads by reading them. Nothing is posted, since everyone would see it."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice

from mailbot.channels.forum.topic import discourse
from mailbot.channels.forum.topic.pages import Page
from mailbot.channels.forum.topic.posting import Rights
from mailbot.channels.forum.topic.walk import walk
from mailbot.channels.forum.topic.web import Site
from mailbot.channels.mail.inbox.folders import Inbox
from mailbot.channels.mail.inbox.session import Moved
from mailbot.channels.mailing_list.headers import came_by_a_list, list_of, proof_of
from mailbot.doctor.diagnosis import Diagnosis
from mailbot.doctor.games import Sample
from mailbot.doctor.mailbox import Doctor
from mailbot.errors import Problem
from mailbot.hosting.accounts import Accounts
from mailbot.read import read_headers

_PAGES_TRIED, _MAILS_SAMPLED = 3, 100
_TRUSTED = 2  # the trust level from which Discourse does not limit a new account's replies


def examine_thread(doctor: Doctor, game: Sample) -> Iterator[Diagnosis]:
    """Test a list, or a topic that is read without the [forum] account."""
    if not (venue := game.venue):
        return
    if venue.list:
        yield from _list(doctor, venue.list) if doctor.config.mail else [Diagnosis("fail", "list_without_mailbox")]
        return
    try:
        with closing(Site(venue, database=doctor.config.database)) as site:
            pages = first_pages(site)
            account = list(_account(site)) if venue.api_key_file else []
    except Problem as problem:
        yield Diagnosis("fail", "thread_unread", {"problem": str(problem)})
        return
    posts = sum(len(page.posts) for page in pages)
    yield Diagnosis("ok", "topic", {"engine": pages[0].engine, "posts": posts, "venue": venue})
    yield from account
    yield from notes_on(pages, game)


def first_pages(site: Site) -> list[Page]:
    return [page for page, _ in islice(walk(site), _PAGES_TRIED)]


def notes_on(pages: Sequence[Page], game: Sample, bot: str = "") -> Iterator[Diagnosis]:
    """Notes on the posts' times and authors. `bot` is the [forum] account, if that is the one that read them."""
    posts = [post for page in pages for post in page.posts]
    accounts = Accounts.of(game.players, game.aliases, on_discourse=pages[0].engine == discourse.NAME)
    known = {name.casefold() for name in (bot, *game.members, *(account.name for account in game.accounts))}
    if any(post.at is None for post in posts):
        yield Diagnosis("note", "inexact_times")
    others = [post.author for post in posts if not accounts.owner(post.author) and post.author.casefold() not in known]
    if others and (game.players or not bot):  # in the bot's own topic, they may be there to sign up
        yield Diagnosis("note", "other_authors", {"names": list(dict.fromkeys(others))[:20]})


def _account(site: Site) -> Iterator[Diagnosis]:
    """Whether the account of a game's own key may do what the game needs."""
    user = {"user": site.venue.api_user}
    try:
        rights = discourse.DiscourseTopic(site).rights()
    except Problem as problem:  # a key may be limited to reading topics and writing posts
        yield Diagnosis("note", "account_unknown", user | {"problem": str(problem)})
        return
    findings = []
    if rights.may_reply is False:
        findings.append(Diagnosis("fail", "account_may_not_reply", user))
    if site.venue.close_at_night and rights.may_close is False:
        findings.append(Diagnosis("fail", "account_may_not_close", user))
    findings += limits_on_discourse(rights, site.venue.api_user)
    yield from findings or [Diagnosis("ok", "account_is_fit", user)]


def limits_on_discourse(rights: Rights, user: str) -> Iterator[Diagnosis]:
    if rights.trust_level is None:
        yield Diagnosis("note", "account_unknown", {"user": user, "problem": ""})
    elif not rights.is_staff and rights.trust_level < _TRUSTED:
        yield Diagnosis("fail", "account_is_new", {"user": user, "level": rights.trust_level})
    if rights.trust_level is not None and not (rights.is_staff or rights.owns_the_topic):
        yield Diagnosis("note", "account_in_a_row", {"user": user})


def _list(doctor: Doctor, address: str) -> Iterator[Diagnosis]:
    try:
        with closing(Inbox(doctor.mail)) as inbox:
            inbox.present()
            latest = [read_headers(raw) for raw in inbox.latest_headers(_MAILS_SAMPLED)]
    except (Problem, Moved) as problem:
        yield Diagnosis("note", "thread_untested", {"problem": str(problem)})
        return
    mails = [mail for mail in latest if came_by_a_list(mail) and list_of(mail, [address])]
    proofs = {proof_of(doctor.mail, mail, int(mail.date.timestamp() if mail.date else 0), address) for mail in mails}
    if not mails:
        yield Diagnosis("note", "list_unseen", {"address": address})
    elif proofs == {"proven"}:
        yield Diagnosis("ok", "list", {"address": address})
    elif "carried" in proofs and "unproven" not in proofs:
        yield Diagnosis("note", "list_carried", {"address": address})
    else:
        yield Diagnosis("note", "list_unproven", {"address": address})
