"""A private message from any channel, and the topics that say what it replies to."""

import re
from dataclasses import dataclass, replace
from typing import Protocol

from mailbot.channels.prose import ReplyContext
from mailbot.channels.subjects import bare_subject
from mailbot.model.commands import Readers
from mailbot.model.notices import Approval, Asked, Conceding, FromHost, News, Opening, OrderForHost, Relay, TeamOrder
from mailbot.read.mail import Limit, Mail
from mailbot.read.markup import was_wrapped

# A topic is a stored label that says what a notice was about. It decides who reads a reply to that notice.
THREADS = ("talk", "team")  # a phase's messages on one of these topics are threaded
PUBLIC = ("talk", "announce")  # everyone gets the same words
RULES = "opening"
APPROVAL = "approval"
_ASKER = "ask "  # stands before the name of a player who has asked the host something
_IN_CHAT = "\n"  # stands between a topic and the name of its group
_REPLIES_GO: dict[str, Readers] = {"team": "team", "team order": "team", "tell": "host", "announce": "host"}
_LABEL = re.compile(r"(?im)^[ \t*-]{0,9}host\*{0,2} ?[:：]\*{0,2} ?")


def _in_chat(topic: str, group: str) -> str:
    return f"{topic}{_IN_CHAT}{group}" if group else topic


def topic_of(news: News) -> str:
    """A notice's topic, or "" if it has no bearing on who reads a reply. The channel stores it with the notice."""
    match news:
        case Relay():
            return _in_chat("team", news.remarks[0].chat) if news.to_team else "talk"
        case TeamOrder() | Conceding():
            return _in_chat("team order", news.group)
        case FromHost(kind="tell" | "announce"):
            return news.kind
        case Asked() | OrderForHost():
            return _ASKER + news.who
        case Opening():
            return RULES
        case Approval():
            return APPROVAL
    return ""


def subject_of(topic: str) -> str:
    """A topic without its group."""
    return topic.partition(_IN_CHAT)[0]


class Quotes(Protocol):
    """Knows what a channel has sent a person in private, so that none of it is passed on in their talk."""

    def without_private(self, text: str) -> str: ...

    def pasted(self, text: str) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Message:
    text: str  # the new writing, without quotes or a signature
    with_quotes: str = ""  # the same with the quotes that stand inside it, each line after "> "; if there are any
    subject: str = ""  # if its writer chose one, since that may hold an order
    wrapped: bool = False  # the writer's client may have broken long lines
    over_limit: Limit | None = None  # if set, it was too large to be read
    skipped: tuple[str, ...] = ()  # the kinds of text that were not read
    left_out: tuple[str, ...] = ()  # the skipped kinds that are also missing when it is passed on as talk
    topics: tuple[str, ...] = ()  # of the notice that it answers, and then of the earlier ones in that thread
    turn: int | None = None  # of the notice that it answers
    quotes: Quotes | None = None
    unaware: bool = False  # its writer has not yet been sent the news of the open phase
    offers: bool = True  # whether to offer to pass its prose on; not if that is part of an answer to the bot
    on_a_page: bool = False  # it was typed into a form on the site

    @property
    def whole(self) -> str:
        return self.with_quotes or self.text

    @property
    def topic(self) -> str:
        return subject_of(self.topics[0]) if self.topics else ""

    @property
    def asker(self) -> str:
        """The player whose question a host is answering."""
        return self.topic.removeprefix(_ASKER) if self.topic.startswith(_ASKER) else ""

    def context(self) -> ReplyContext:
        """Who reads this reply's prose. A reply to a receipt is only offered, to the readers of its thread."""
        topic, _, chat = next(filter(None, self.topics), "").partition(_IN_CHAT)
        offer_to = "everyone" if topic == "talk" else _REPLIES_GO.get(topic, "host")
        replies_go = _REPLIES_GO.get(self.topic)
        confidential = replies_go is not None and self.topic not in PUBLIC
        return ReplyContext(replies_go, offer_to if self.offers else None, confidential, chat, self.on_a_page)


def as_message(mail: Mail, game_name: str) -> Message:
    """What was read as a Message, without the context of the notice that it answers."""
    has_own_subject = not (mail.is_reply or mail.is_forward or mail.over_limit)
    skipped = tuple(dict.fromkeys(part.kind for part in mail.skipped))
    left_out = tuple(kind for kind in skipped if kind != "quote" or mail.has_other_quotes)
    subject = bare_subject(mail.subject, game_name) if has_own_subject else ""
    return Message(mail.text, mail.with_quotes, subject, mail.wrapped, mail.over_limit, skipped, left_out)


def without_labels(message: Message, *, first: bool = False) -> Message:
    """A host who plays begins each command with "host:". Remove those labels, or only one at the very start."""

    def plain(text: str) -> str:
        if not first:
            return _LABEL.sub("", text)
        return text[label.end() :] if (label := _LABEL.match(text)) else text

    return replace(message, text=plain(message.text), with_quotes=plain(message.with_quotes))


def split_at_labels(message: Message) -> tuple[Message | None, Message, bool]:
    """Split the message of a host who plays: the host's part, if any; the player's; and whether the split is sure.

    Only labelled lines are the host's, or an order below an announcement would be published with it. But a mail client
    may have wrapped a long line. What looks like its rest is joined to it, and the split is then not sure.
    """
    hosts, own, sure, last = list[str](), list[str](), True, ""
    for line in message.whole.split("\n"):
        if label := _LABEL.match(line):
            hosts.append(line[label.end() :])
        elif last and line.strip() and message.wrapped and not line.startswith(">") and was_wrapped(last, line):
            hosts[-1], sure = f"{hosts[-1].rstrip()} {line}", False
        else:
            own.append(line)
            line = ""
        last = line
    if not hosts:
        return None, message, True
    rest, written = "\n".join(own).strip(), "\n".join(line for line in own if not line.startswith(">")).strip()
    commands = replace(message, text="\n".join(hosts), with_quotes="", subject="", wrapped=False, topics=(), turn=None)
    return commands, replace(message, text=written, with_quotes=rest if message.with_quotes else ""), sure
