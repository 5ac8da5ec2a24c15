"""The one place that names the channels."""

from mailbot.channels.forum.channel import TopicChannel
from mailbot.channels.forum.membership import Membership
from mailbot.channels.forum.messages.channel import MessageChannel
from mailbot.channels.hub import Hub
from mailbot.channels.interface import Channel
from mailbot.channels.mail.channel import MailChannel
from mailbot.channels.mailing_list.channel import ListChannel
from mailbot.channels.shell import ShellChannel
from mailbot.channels.web.channel import WebChannel
from mailbot.channels.web.doorway import Doorway


def configured_channels(hub: Hub, doorway: Doorway | None = None) -> list[Channel]:
    """The channels, in the order of reading and sending. So within one second, a post goes before a mail.

    `doorway` is the site's, if this process serves it.
    """
    mail = MailChannel(hub, hub.config.mail) if hub.config.mail else None
    member = Membership(hub, hub.config.forum) if hub.config.forum else None
    by_mail, by_message = [ListChannel(hub, mail), mail] if mail else [], [MessageChannel(member)] if member else []
    by_link = [WebChannel(hub, hub.config.web, doorway)] if hub.config.web else []
    return [TopicChannel(hub, member), *by_mail, *by_message, *by_link, ShellChannel(hub)]
