"""What a mail answers, and so where its plain words go."""

from dataclasses import dataclass

from mailbot.model.commands import Audience
from mailbot.model.notices import Approval, Asked, FromHost, News, Opening, Relay, TeamOrder
from mailbot.parse.prose import Context
from mailbot.store.keys import IN_CHAT, Key

THREADS = ("talk", "team")  # a phase's mails on one of these topics are threaded
PUBLIC = ("talk", "announce")  # everyone gets the same words
RULES = "opening"
APPROVAL = "approval"
_ASKER = "ask "
_REPLIES_GO: dict[str, Audience] = {"team": "team", "team order": "team", "tell": "host", "announce": "host"}


def _in_chat(topic: str, group: str) -> str:
    return f"{topic}{IN_CHAT}{group}" if group else topic


def topic_of(news: News) -> str:
    """It is kept with the mail's key."""
    match news:
        case Relay():
            return _in_chat("team", news.remarks[0].chat) if news.to_team else "talk"
        case TeamOrder():
            return _in_chat("team order", news.group)
        case FromHost(kind="tell" | "announce"):
            return news.kind
        case Asked():
            return _ASKER + news.who
        case Opening():
            return RULES
        case Approval():
            return APPROVAL
    return ""


@dataclass(frozen=True)
class Thread:
    """The sender's own keys that a mail shows, that of the mail which it answers first."""

    keys: tuple[Key, ...] = ()
    offers: bool = True  # or its prose is part of an answer to the bot, and is meant for nobody else

    @property
    def topic(self) -> str:
        return self.keys[0].subject if self.keys else ""

    @property
    def asker(self) -> str:
        return self.topic.removeprefix(_ASKER) if self.topic.startswith(_ASKER) else ""

    @property
    def turn(self) -> int | None:
        return self.keys[0].turn if self.keys else None

    def context(self) -> Context:
        """A reply to a receipt goes nowhere unasked, but is offered to those whom its thread is with."""
        topic = next((key.subject for key in self.keys if key.topic), "")
        chat = next((key.topic.partition(IN_CHAT)[2] for key in self.keys if key.topic), "")
        offer_to = "everyone" if topic == "talk" else _REPLIES_GO.get(topic, "host")
        replies_go = _REPLIES_GO.get(self.topic)
        confidential = replies_go is not None and self.topic not in PUBLIC
        return Context(replies_go, offer_to if self.offers else None, confidential, chat)
