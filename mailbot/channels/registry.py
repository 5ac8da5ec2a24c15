"""The one place that names the channels."""

from mailbot.channels.forum.channel import ForumChannel
from mailbot.channels.hub import Hub
from mailbot.channels.interface import Channel
from mailbot.channels.mail.channel import MailChannel
from mailbot.channels.mailing_list.channel import ListChannel
from mailbot.channels.shell import ShellChannel


def configured_channels(hub: Hub) -> list[Channel]:
    """The channels, in the order of reading and sending. So within one second, a post goes before a mail."""
    mail = MailChannel(hub, hub.config.mail) if hub.config.mail else None
    return [ForumChannel(hub), *([ListChannel(hub, mail), mail] if mail else []), ShellChannel(hub)]
