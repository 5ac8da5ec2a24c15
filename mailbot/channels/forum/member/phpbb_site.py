"""A member's visit to phpBB: logging in, and filling in forms. Nothing here depends on the forum's language."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailbot.channels.forum.topic.markup import attribute, joined, printable
from mailbot.channels.forum.topic.refusals import CHALLENGE, is_challenge
from mailbot.channels.forum.topic.web import Fetched, Fields, Site, as_trouble
from mailbot.errors import ForumTrouble, TooSoon
from mailbot.files.config import ForumLogin, password
from mailbot.model.values import Venue

FORM_AGE = 1  # seconds; phpBB refuses a form that comes back within the second in which it was made
_AFTER_A_REFUSAL = 900  # seconds before the next login, after a ban or a CAPTCHA
_CAPTCHA = """input[name=confirm_id], input[name=qa_confirm_id], input[name=confirm_code], .captcha-panel,
    .g-recaptcha, .h-captcha, .cf-turnstile, input[name=recaptcha_token]"""
_CROSSING = "topic_cur_post_id"  # with this field, someone else's post in between would stop the bot's

pause = time.sleep  # tests move their own clock instead


class NotUnderstood(ForumTrouble):
    def __init__(self, site: Site, what: str, page: "Screen") -> None:
        fix = "Its theme may have changed. Log in as the bot, and choose the style prosilver in its preferences."
        said = f'It says: "{page.notice}"' if page.notice else fix
        super().__init__(f"{site.name} {CHALLENGE}" if is_challenge(page.text) else f"{site.name} {what}. {said}")


@dataclass(frozen=True)
class Form:
    action: str
    fields: Fields  # those that a browser would send unasked: the hidden ones, and the ticked boxes
    made: float  # when it came, by the bot's clock
    node: LexborNode

    def has(self, name: str) -> bool:
        return any(own == name for own, _ in self.fields)


class Screen:
    """One of phpBB's pages."""

    def __init__(self, fetched: Fetched, at: float) -> None:
        self.url, self.text, self.at, self.redirected = fetched.url, fetched.text, at, 300 <= fetched.status < 400
        self.page = LexborHTMLParser(fetched.text)

    def words(self, selector: str) -> str:
        node = self.page.css_first(selector)
        return printable(node.text(separator=" ")).strip()[:300] if node else ""

    @property
    def notice(self) -> str:
        """The text of a page that has nothing else, such as that of a ban."""
        return self.words("#message p")

    @property
    def error(self) -> str:
        return self.words("form .error")

    @property
    def goes_on_to(self) -> str:
        """Where a page that reports a success leads."""
        return attribute(self.page.css_first("meta[http-equiv=refresh i]"), "content")

    def form(self, selector: str) -> Form | None:
        if (node := self.page.css_first(selector)) is None:
            return None
        inputs = node.css("input[type=hidden][name], input[type=checkbox][checked][name]")
        fields = [(attribute(own, "name"), own.attributes.get("value", "on") or "") for own in inputs]
        kept = [(name, value) for name, value in fields if name != _CROSSING]
        return Form(joined(self.url, attribute(node, "action")), kept, self.at, node)


class PhpbbSite(Site):
    """Logs in whenever it finds that it is logged out, as after an idle hour."""

    def __init__(self, login: ForumLogin, venue: Venue, clock: Callable[[], float], database: str) -> None:
        super().__init__(venue, clock, database, member=f"{login.url} {login.user}")
        self.login = login

    @property
    def own_id(self) -> int:
        """The bot's id, or 0 if it is logged out. phpBB's guest has the id 1."""
        return int(own) if (own := self.cookie("_u")).isdecimal() and own != "1" else 0

    def get(self, url: str) -> Fetched:
        if self.own_id:
            try:
                page = super().get(url)
            except ForumTrouble as trouble:
                if self.own_id or trouble.passing:
                    raise
            else:
                if self.own_id:
                    return page
        self.log_in()
        page = super().get(url)
        if not self.own_id:
            raise NotUnderstood(self, "forgets my login at once", Screen(page, 0))
        return page

    def open(self, path: str) -> Screen:
        return Screen(self.get(joined(self.login.url, path)), self.clock())

    def submit(
        self, form: Form, fields: dict[str, str], more: Fields = (), *, not_before: float = 0, waits: bool = True
    ) -> Screen:
        """A form that leads to a confirmation is not checked for its age, so it need not wait."""
        own = [(name, value) for name, value in form.fields if name not in fields]
        if (wait := max(form.made + FORM_AGE, not_before) - self.clock()) > 0 and waits:
            pause(min(wait, 2 * FORM_AGE))
        return Screen(self.request("POST", form.action, form=[*own, *fields.items(), *more]), self.clock())

    def confirm(self, asking: Screen, what: str) -> None:
        """Answer "Are you sure?". The answer must be the button's own word, in whatever language."""
        if (form := asking.form("form#confirm")) is None:
            raise NotUnderstood(self, f"does not let me {what}", asking)
        self.submit(form, {"confirm": attribute(form.node.css_first("[name=confirm]"), "value")}, waits=False)

    def write(self, form: Form, subject: str, markup: str, not_before: float) -> Screen:
        """Submit a post or a message. Raises TooSoon for the flood interval, the only error that a preview lacks."""
        fields = {"subject": subject[:120], "message": markup, "disable_smilies": "on"}
        answer = self.submit(form, fields | {"post": "Submit"}, not_before=not_before)
        if not answer.redirected and (answer.form("form#login") or not self.own_id):
            raise ForumTrouble(f"{self.name} has logged me out. I log in again.", passing=True, wait=1)
        if answer.page.css_first(_CAPTCHA):
            raise ForumTrouble(f"{self.name} wants a CAPTCHA for each text. Ask the admin to exempt {self.login.user}.")
        if answer.error and not self.submit(form, fields | {"preview": "Preview"}).error:
            raise TooSoon(f'{self.name} says: "{answer.error}"', passing=True)
        return answer

    def log_in(self, *, insist: bool = False) -> None:
        """Three wrong passwords bring a CAPTCHA, so one that was refused is sent again only if told to `insist`."""
        with as_trouble():
            secret = password(self.login)
        # Too short to reveal the password, and long enough to show that it has been changed.
        fingerprint = sha256(secret.encode()).hexdigest()[:4]
        refused = self._jar.path.with_suffix(".refused") if self._jar.path else None
        if refused and refused.exists() and not insist:
            known, _, said = refused.read_text("utf-8").partition(" ")
            if known == fingerprint:
                raise self._wrong_password(said)
        self._jar.cookies.clear()
        answer = Screen(super().get(joined(self.login.url, "ucp.php?mode=login")), self.clock())
        if (form := answer.form("form#login")) and not answer.page.css_first(_CAPTCHA):
            answer = self.submit(form, {"username": self.login.user, "password": secret, "login": "Login"})
        if self.own_id:
            if refused:
                refused.unlink(missing_ok=True)
        elif answer.page.css_first(_CAPTCHA):
            raise ForumTrouble(
                f"{self.name} wants a CAPTCHA at the login, as it does after three wrong passwords. Log in once as "
                f"{self.login.user} in a browser, and check my password.",
                wait=_AFTER_A_REFUSAL,
            )
        elif answer.notice:
            cause = f'{self.name} does not let {self.login.user} in, as after a ban. It says: "{answer.notice}"'
            raise ForumTrouble(f"{cause} Ask its admin.", wait=_AFTER_A_REFUSAL)
        elif form is None:
            raise NotUnderstood(self, "shows no login form that I know", answer)
        elif not (answer.form("form#login") and answer.error):  # the password may well be right
            cause = f"{self.name} has neither accepted my login nor refused it. Check `url` under [forum]."
            raise ForumTrouble(cause, passing=True, wait=_AFTER_A_REFUSAL)
        else:
            if refused:
                refused.write_text(f"{fingerprint} {answer.error}", "utf-8")
            raise self._wrong_password(answer.error)

    def _wrong_password(self, said: str) -> ForumTrouble:
        return ForumTrouble(
            f"{self.name} refused the login of {self.login.user}" + (f' ("{said}")' if said else "") + ". To avoid a "
            "lock-out, I do not try that password again. Correct it, or try it once more with `mailbot login`."
        )

    def _why_forbidden(self, page: str) -> str:
        said = Screen(Fetched("", 403, page), 0).notice
        return (f' ("{said}")' if said else "") + f". Ask the admin what {self.login.user} may do there."
