"""A whole game through real Mailman 3."""

import pytest

from tests.support.club import BOT, HOST, HOUR, Mails, address, raw_mail
from tests.support.lists import LIST
from tests.support.mailman import running_list, wait_until
from tests.support.stories import FIVE

MEMBERS = [BOT, HOST, *map(address, FIVE)]


@pytest.mark.servers
@pytest.mark.long
def test_a_game_is_played_through_mailman(club):
    def copies():
        return Mails(mail for mail in club.since() if mail.message["List-Id"])

    def settle():
        """Hand Mailman what is for the list, as a provider would, until nothing more comes of it."""
        while True:
            for mail in club.since().to(LIST)[len(handed) :]:
                submit(BOT, mail.raw)
                handed.append(mail)
            wanted = len(handed) + len(posted)
            wait_until(lambda: len(copies()) == wanted * (len(MEMBERS) - 1), "a post did not come round")  # noqa: B023
            if not club.wait(1).to(LIST):
                return

    def post(name, text):
        parent = copies().to(name)[-1]
        quoted = "\r\n".join(f"> {line}" for line in parent.text.splitlines())
        headers = {"To": LIST, "In-Reply-To": parent.message["Message-ID"]}
        submit(address(name), raw_mail(name, f"{text}\r\n\r\n{quoted}", parent.subject, headers, club.now))
        posted.append(text)
        settle()

    handed, posted = [], []
    with running_list(club.folder / "mailman", club.server.smtp_port, MEMBERS) as submit:
        club.start(FIVE, setup="classic", rules={"first_phase": "day", "hammer": True}, thread={"list": LIST})
        settle()
        post("Ann", "Dan is too quiet.\r\nVote: Dan")
        post("Ben", "I doubt it.\r\ninvestigate Ann")
        post("Cat", "Vote: Zork")
        assert club.status["orders"] == {"Ann": ["vote Dan"]}
        assert all(LIST in mail.message["From"] for mail in copies())
        club.mail("Eve", "vote Dan")
        post("Cat", "vote Dan")
        assert club.status["phase"] == "N1"
        club.finish_phase(Ann="kill Eve", Ben="investigate Ann")
        settle()
        post("Ben", "I am the Cop. **Vote: Ann**")
        post("Cat", "##vote Ann")
        club.struggle(HOUR)

    assert club.status["winners"] == ["Ben", "Cat", "Dan", "Eve"]
    public = copies().to("Cat").text
    assert all(public.count(f"\n- {news}") == 1 for news in ("Dan was lynched", "Eve was killed", "Ann was lynched"))
    assert not [mail for mail in copies() if b"mb." in mail.raw or "your target" in mail.text]
    private = Mails(mail for mail in club.since() if mail.to != LIST and not mail.message["List-Id"])
    assert [mail.to for mail in private if "your post" in mail.text] == [address("Cat")]
    assert "not come back" not in private.text
