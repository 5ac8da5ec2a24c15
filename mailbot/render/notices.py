"""Turn a notice into the values of its template, and into words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from engine.knowledge import known_to
from engine.setup import Setup
from mailbot.errors import log_fault
from mailbot.fairness.export import export_of, undone_outcomes
from mailbot.hosting.commands.host.views import Digested
from mailbot.hosting.digest import digest_of, post_of
from mailbot.model.answers import Done
from mailbot.model.contacts import BY_MAIL, Medium
from mailbot.model.notices import Bulletin, ChatsReleased, Closing, DeskAnswer, HostOpening, Notice, Opening, PhaseEnded
from mailbot.model.views import Digest, Table, Transcript
from mailbot.model.words import without_tokens
from mailbot.render.pages.site import story_file
from mailbot.render.posts import medium_at, post_text, to_paste, vote_lines
from mailbot.render.reveal import reveal_text
from mailbot.render.templates import render

_MOST_ORDERS = 30_000  # characters in the closing mail's body; its attachments have them all


@dataclass(frozen=True)
class Attachment:
    name: str
    kind: str
    content: bytes


@dataclass
class Wording:
    """Words the notices of one unit of work. What many readers share, such as the rules or a post, is cached."""

    templates: str
    now: float
    medium: Medium = BY_MAIL  # of the readers' channel
    _cache: dict[int, tuple[object, Any]] = field(default_factory=dict)

    def words(self, notice: Notice, thread: str = "") -> tuple[str, str, Sequence[Attachment]]:
        """The notice's subject, its text and its attachments. `thread` names the message that it answers, if any."""
        values = self.values(notice)
        words = render(f"mail/{notice.news.template}.txt", self.templates, thread=thread, **values)
        subject, _, text = without_tokens(words).partition("\n")
        if notice.link:  # only now, since any other link in the text has to be masked
            text += "\n\n" + render("parts/link.txt", self.templates, link=notice.link, kind=notice.news.template)
        return subject, text.strip(), values.get("attachments", ())

    def values(self, notice: Notice) -> dict[str, Any]:
        news, setup, table, reader = notice.news, notice.setup, notice.table, notice.audience
        named = {"name": reader.name} if reader.name and reader.kind == "person" else {}
        via = medium_at(table, self.medium)
        values = {"zone": reader.zone, "seat": reader.seat, "now": self.now, "via": via, **named, **vars(news)}
        if setup is None or table is None:
            return values
        values |= {"setup": setup, "table": table, "is_a_reply": notice.reply, "heads": reader.heads}
        if "digest" in values:
            values["digest"] = self._digest(values["digest"], setup, table)
        match news:
            case Opening() | HostOpening():
                rules = {"setup": known_to(setup, None), "via": via, **_as_in_an_opening(table)}
                values["rules"] = self._cached(table.clock, lambda: render("parts/rules.txt", self.templates, **rules))
            case PhaseEnded():
                text = partial(post_text, setup, news.post, self.templates, is_news=True)
                values["post"] = self._cached(news.post, text)
            case Bulletin():
                values |= self._bulletin(news, setup, table)
            case DeskAnswer():
                values["done"] = [self._done(done, setup, table) for done in news.done]
            case Closing():
                values |= self._cached(news, lambda: self._closing(news, setup))
            case ChatsReleased():
                values["attachments"] = self._cached(news, lambda: self._story(news.closing, news.released))
        return values

    def _bulletin(self, news: Bulletin, setup: Setup, table: Table) -> dict[str, Any]:
        count, ended = news.outlook.count, news.ended
        rules = {"setup": setup, "via": medium_at(table, self.medium), **_as_in_an_opening(table)}
        rules["keeps_markup"] = keeps_markup = "://" in table.thread
        return {
            "keeps_markup": keeps_markup,
            "revealed": reveal_text(news.reveal.game, news.reveal.history, self.templates) if news.reveal else "",
            "votes": vote_lines(count, table.clock.timezone, self.templates, medium_at(table)) if count else [],
            "post": to_paste(table, setup, ended, "", self.templates, is_news=True) if ended else "",
            "rules": render("parts/rules.txt", self.templates, **rules) if news.about == "opening" else "",
        }

    def _cached(self, of: object, make: Callable[[], Any]) -> Any:
        if id(of) not in self._cache:
            self._cache[id(of)] = of, make()  # keep `of` alive, so that its id is not reused
        return self._cache[id(of)][1]

    def _digest(self, digest: Digest, setup: Setup, table: Table) -> Digest:
        if (post := digest.public) is None:
            return digest
        text = "" if post.open else post_text(setup, post, self.templates)
        return replace(digest, post=text, paste=to_paste(table, setup, post, text, self.templates, self.now))

    def _done(self, done: Done, setup: Setup, table: Table) -> Done:
        if not isinstance(done.result, Digested):
            return done
        return replace(done, result=Digested(self._digest(done.result.digest, setup, table)))

    def _story(self, news: Closing, chats: Sequence[Transcript] = ()) -> list[Attachment]:
        undone, setup = undone_outcomes(news.undone), news.game.setup
        try:
            export = export_of(news.game, news.history, undone, news.sealed_setup)
            told = [replace(p, post=p.post or post_text(setup, post_of(p), self.templates)) for p in news.history]
            page = story_file(news.game, told, undone, export, chats, self.templates)
        except Exception as error:  # which must not keep a game from ending
            log_fault(f"A mail of game {news.game.id} goes without its page", error)
            return []
        return [Attachment("story.html", "text/html; charset=utf-8", page.encode())]

    def _closing(self, news: Closing, setup: Setup) -> dict[str, Any]:
        undone = undone_outcomes(news.undone)
        export = export_of(news.game, news.history, undone, news.sealed_setup)
        attachments = [Attachment("game.toml", "application/toml", export.encode()), *self._story(news)]
        phases = [digest_of(setup, p.state, p.book, p.after, p.events, rulings=p.rulings) for p in news.history]
        size = len(ascii([digest.orders for digest in phases]))  # a player's messages are among them
        rulings = [(digest.phase, ruling) for digest in phases for ruling in digest.rulings]
        shown = {"phases": phases if size <= _MOST_ORDERS else [], "rulings": rulings, "undone": undone}
        return shown | {"attachments": attachments, "export": export}


def _as_in_an_opening(table: Table) -> dict[str, Any]:
    """The values for the rules in their short form."""
    return {"clock": table.clock, "conduct": table.conduct, "brief": True}
