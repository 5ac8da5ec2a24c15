"""Test the bot's account on a forum. Nothing is posted, and no folder of messages is opened."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from mailbot.channels.forum.member.board import Board
from mailbot.channels.forum.member.discourse import Discourse
from mailbot.channels.forum.member.engines import open_board, recognise
from mailbot.channels.forum.member.phpbb import Phpbb
from mailbot.doctor.diagnosis import Diagnosis
from mailbot.doctor.forum_guest import clock_of, robots_of
from mailbot.doctor.forum_messages import try_messages
from mailbot.doctor.games import Sample
from mailbot.doctor.mailbox import Doctor
from mailbot.doctor.threads import first_pages, limits_on_discourse, notes_on
from mailbot.errors import ForumTrouble
from mailbot.files.config import ForumLogin
from mailbot.model.contacts import Account
from mailbot.model.values import Venue

_A_MINUTE = 61  # seconds, in which Discourse allows a user's key 20 requests
T = TypeVar("T")


def examine_forum(doctor: Doctor, login: ForumLogin, games: Sequence[Sample]) -> Iterator[Diagnosis]:
    try:
        engine = recognise(login.url, doctor.clock)
    except ForumTrouble as trouble:
        yield Diagnosis("fail", "forum_unreached", {"problem": str(trouble), "gone": trouble.gone})
        return
    yield Diagnosis("ok", "forum_engine", {"engine": engine})
    yield Diagnosis("ok" if login.url.startswith("https:") else "note", "forum_tls")
    yield clock_of(login, doctor.clock)
    yield robots_of(login, engine, doctor.clock)
    with closing(open_board(login, engine, doctor.clock, doctor.config.database)) as board:
        yield from _Member(doctor, login, board).examine(games)


@dataclass(frozen=True)
class _Member:
    doctor: Doctor
    login: ForumLogin
    board: Board

    def examine(self, games: Sequence[Sample]) -> Iterator[Diagnosis]:
        try:
            if isinstance(self.board, Phpbb):
                self.board.own.log_in()  # a session that is kept would hide a wrong password
            self._patiently(self.board.me)
        except ForumTrouble as trouble:
            yield Diagnosis("fail", "forum_bad_login", {"problem": str(trouble)})
            yield Diagnosis("note", "forum_untested")
            return
        yield Diagnosis("ok", "forum_login", {"engine": self.board.engine, "is_a_users": self.board.is_rationed})
        parts = [("Messages", self._messages(games)), ("Members", self._members(games))]
        parts += [
            ("Thread", self._topic(own, own.venue)) for own in games if own.venue and self.login.posts_in(own.venue)
        ]
        for part, findings in parts:
            try:
                yield from findings
            except ForumTrouble as trouble:
                yield Diagnosis("fail", "forum_trouble", {"part": part, "problem": str(trouble)})

    def _patiently(self, ask: Callable[[], T]) -> T:
        """Ask once more after a minute, if the forum's limit on requests has been reached."""
        try:
            return ask()
        except ForumTrouble as trouble:
            if not (trouble.passing and 0 < trouble.wait <= _A_MINUTE):
                raise
        self.doctor.sleep(_A_MINUTE)
        return ask()

    def _find(self, name: str) -> Account | None:
        return self._patiently(lambda: self.board.find(name))

    def _messages(self, games: Sequence[Sample]) -> Iterator[Diagnosis]:
        board = self.board
        if isinstance(board, Phpbb):
            may_send = board.own.open("ucp.php?i=pm&mode=compose").form("form#postform") is not None
            if not may_send or _is_newly_registered(board):
                yield Diagnosis("note", "forum_newly_registered", {"sure": may_send})
        else:
            may_send = not (isinstance(board, Discourse) and board.user.get("can_send_private_messages") is False)
        yield Diagnosis("ok" if may_send else "fail", "forum_may_send", {"engine": board.engine})
        if not may_send:
            return
        game = next((own for own in games if own.host), None)
        host = self._find(game.host) if game and isinstance(game.host, str) else game and game.host
        if game and isinstance(host, Account) and host.id != board.me().id:
            yield from try_messages(self.doctor, board, host, len(game.players))
        else:
            yield Diagnosis("note", "forum_no_host", {"has_game": bool(games), "is_named": bool(game)})

    def _members(self, games: Sequence[Sample]) -> Iterator[Diagnosis]:
        found = {name: self._find(name) for own in games for name in own.members}
        strangers = [name for name, account in found.items() if not account]
        if strangers:
            yield Diagnosis("fail", "forum_strangers", {"names": strangers})
        if any(account and account.id == self.board.me().id for account in found.values()):
            yield Diagnosis("fail", "forum_own_account")
        elif found and not strangers:
            yield Diagnosis("ok", "forum_members", {"names": list(found)})

    def _topic(self, game: Sample, venue: Venue) -> Iterator[Diagnosis]:
        with closing(self.board.site(venue)) as site:
            pages = self._patiently(lambda: first_pages(site))
            yield Diagnosis("ok", "forum_topic", {"posts": sum(len(page.posts) for page in pages), "url": venue.url})
            rights = self._patiently(self.board.topic(site).rights)
        facts = {"engine": self.board.engine, "wanted": venue.close_at_night}
        if self.board.engine == Discourse.engine:
            yield from limits_on_discourse(rights, self.login.user)
        if rights.may_reply is not None:
            yield Diagnosis("ok" if rights.may_reply else "fail", "forum_may_reply", facts)
        if rights.may_close is not None and venue.close_at_night is not False:
            yield Diagnosis(
                "ok" if rights.may_close else "fail" if venue.close_at_night else "note", "forum_may_lock", facts
            )
        yield from notes_on(pages, game, self.login.user)


def _is_newly_registered(board: Phpbb) -> bool:
    """Only the group's English name tells, since its id differs between boards."""
    profile = board.own.open(f"memberlist.php?mode=viewprofile&u={board.me().id}")
    return any("newly registered" in group.text().lower() for group in profile.page.css("select[name=g] option"))
