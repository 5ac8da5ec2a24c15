"""A club whose bot is a member of a forum, and whose players write to it there."""

import re
from contextlib import contextmanager
from unittest.mock import patch

from mailbot.channels.forum.channel import TopicChannel
from mailbot.channels.forum.member import phpbb_site
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.channel import MessageChannel
from mailbot.channels.registry import configured_channels
from mailbot.channels.shell import answer_to, type_commands
from mailbot.files.config import load_config
from mailbot.files.game import load_game
from mailbot.worker import Worker
from tests.support.club import UN1, Club, address, game_table, write_toml
from tests.support.discourse_site import KEY, USER_KEY, DiscourseSite
from tests.support.phpbb import PASSWORD, Phpbb
from tests.support.stories import FIVE
from tests.support.tray import Tray

ENGINES = {"phpBB": Phpbb, "Discourse": DiscourseSite}
MOD = "Mod"  # the host's name on the forum
LOOK = 60
SEVEN = FIVE | {"Gus": "goon", "Fay": "townie"}
_SETTLED = 59  # seconds of quiet


class Messages(list):
    def __add__(self, more):
        return Messages([*self, *more])

    def to(self, name):
        return Messages(message for message in self if name in message.to)

    @property
    def text(self):
        return "\n".join(message.text for message in self)


class ForumClub(Club):
    """There is no [mail], unless some people play `by_mail`. `mails` has what they were sent."""

    def __init__(self, folder, engine="phpBB", by_mail=(), key=KEY, **login):
        super().__init__(folder, Tray)
        self.forum, self.by_mail, self.key, self.login = ENGINES[engine](lambda: self.now), set(by_mail), key, login

    def __enter__(self):
        self.forum.__enter__()
        self._pausing = patch.object(phpbb_site, "pause", self._pause)
        self._pausing.start()
        (self.folder / "forum.password").write_text(PASSWORD)
        (self.folder / "forum.key").write_text(self.key)
        self.forum.join(MOD)
        return super().__enter__()

    def __exit__(self, *error):
        super().__exit__()
        self._pausing.stop()
        self.forum.__exit__()

    def _pause(self, seconds):
        self.now += seconds

    def configure(self, top=None, **login):
        """Write mailbot.toml, and begin afresh with a worker that has read it."""
        self.login |= login
        top = {"forum": {"url": self.forum.root, "password_file": "forum.password"} | self.login} | (top or {})
        if self.by_mail:
            super().configure(top)
        else:
            self.config = write_toml(self.folder / "mailbot.toml", top)
        self.restart()

    def restart(self):
        if hasattr(self, "worker"):
            self.worker.__exit__()
        self.worker = Worker(load_config(self.config), lambda: self.now, self._channels)

    def _channels(self, hub):
        if not self.by_mail:
            return configured_channels(hub)
        member, (_, *by_mail, shell) = Membership(hub, hub.config.forum), self.server.channels(hub)
        return [TopicChannel(hub, member), *by_mail, MessageChannel(member), shell]

    def contact(self, name):
        if name in self.by_mail:
            return address(name)
        return f"forum:{self.forum.join(name).name}"

    def open(self, roles=UN1, topic=True, **changes):
        """Start a game, and send nothing yet."""
        table = game_table(roles, host=self.contact(MOD), thread={"url": self.forum.url} if topic else None)
        table |= {key: {name: self.contact(name) for name in table[key]} for key in ("players", "backups")}
        path = write_toml(self.folder / "game.toml", table | changes)
        self.worker.start([load_game(path, by_mail=True, channels=self.worker.private_channels)])

    def start(self, roles=UN1, topic=True, **changes):
        self.open(roles, topic, **changes)
        return self.run()

    def classic(self, roles=SEVEN, first_phase="night", **changes):
        rules = {"hammer": True, "first_phase": first_phase}
        return self.start(roles, **{"setup": "classic", "rules": rules, "backups": {}} | changes)

    def one_pass(self):
        with self.watching() as sent:
            self.worker.run_pass()
        return sent

    def run(self):
        """Make passes as the worker would, until nothing more can be sent soon. Return the bot's new messages."""
        with self.watching() as sent:
            for _ in range(1000):
                self.worker.run_pass()
                wait, sending = self.worker.next_wait(), self.worker.channels["forum"]._next_sending - self.now
                if sending > _SETTLED and (wait is None or wait > 1):
                    return sent
                self.now += wait
        raise AssertionError("the worker never comes to rest")

    @contextmanager
    def watching(self):
        before, sent = len(self.forum.sent), Messages()
        yield sent
        sent += self.forum.sent[before:]

    @property
    def sent(self):
        return Messages(self.forum.sent)

    @property
    def mails(self):
        return self.since()

    def write(self, sender, markup, **options):
        """Put a message in the bot's inbox, a second after the last."""
        self.now += 1
        return self.forum.write(sender, markup, **options)

    def tell(self, sender, markup, **options):
        """Write a message, wait for the next look, and return all that was sent."""
        self.write(sender, markup, **options)
        return self.wait(LOOK)

    def answer(self, sender, markup, **options):
        return self.tell(sender, markup, **options).to(sender).text

    def orders(self, **texts):
        for name, text in texts.items():
            self.deliver(name, text) if name in self.by_mail else self.write(name, text)
        return self.wait(LOOK)

    def post(self, **texts):
        """These members post in the topic, and the bot looks at it."""
        for name, markup in texts.items():
            self.now += 1
            self.forum.post(name, markup)
        return self.wait(180)

    def bold(self, text):
        return f"[b]{text}[/b]" if self.forum.engine == "phpBB" else f"**{text}**"

    def shell(self, text):
        with self.worker.step(text) as unit:
            type_commands(unit, unit.game(1), text)
        return answer_to(self.worker, unit)[0]

    @property
    def posted(self):
        """The bot's posts in the topic, as a reader sees them."""
        return [post.text for post in self.forum.posts if post.author == "mailbot"]

    def requests(self, pattern=""):
        return [own for own in self.forum.asked if re.search(pattern, f"{own.command} {own.path}")]


__all__ = ["ENGINES", "KEY", "LOOK", "MOD", "SEVEN", "USER_KEY", "ForumClub", "Messages"]
