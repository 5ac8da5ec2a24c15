"""The mail channel's own mails. No game's record holds these, and a restore does not repeat them."""

from mailbot.channels.mail.send.quota import Usage
from mailbot.model.commands import Part
from mailbot.model.notices import News
from mailbot.read.mail import Limit


class AboutAMail(News):
    """A question that quotes a mail."""

    written: str
    subject: str
    too_long: bool
    over_limit: Limit | None

    @property
    def is_whole(self) -> bool:
        """Whether the mail is quoted in full. If not it is not held, since a "yes" must confirm nothing unseen."""
        return not (self.too_long or self.over_limit)


class WhichGame(AboutAMail, template="question_game"):
    names: list[str]


class DidYouSend(AboutAMail, template="question_sender"):
    why: str


class OtherAddress(AboutAMail, template="question_address"):
    address: str
    same_mailbox: bool  # it is another spelling of one of their addresses, so a plain "yes" adds it


class ConfirmPlace(News, template="question_join"):
    part: Part
    wanted: str


class SetAside(News, template="set_aside"):
    pass


class ClockCheck(News, template="clock_check"):
    pass


class AccountCheck(News, template="account_check"):
    pass


class NearLimit(News, template="sending_limit"):
    usage: Usage
