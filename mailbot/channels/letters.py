"""What the thread's channel has the mail channel write."""

from mailbot.model.notices import News


class DidYouPost(News, template="question_post"):
    votes: str


class ToPaste(News, template="to_paste"):
    is_passed_on = True

    title: str
    paste: str
    cause: str = ""  # why the bot has not posted it itself, if it was to
