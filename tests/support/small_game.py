"""A small classic game, for the tests of the desk."""

from tests.support.club import HOST, cli

SEVEN = {
    "Gus": "Goon",
    "Mia": "Goon",
    "Cora": "Cop",
    "Dora": "Doctor",
    "Toni": "Townie",
    "Vera": "Townie",
    "Emil": "Townie",
}
COHOST = "second@example.org"


def start(club, roles=SEVEN, **changes):
    return club.start(roles, **{"setup": "classic", "rules": {"max_extensions": 0}} | changes)


def readers(sent, words=""):
    """Who was sent these words, or anything at all."""
    return {mail.to.partition("@")[0].title() for mail in sent if words in mail.text}


def ruled(club, text):
    """The host's answer, and all else that was sent."""
    sent = club.mail(HOST, text)
    (answer,) = [mail for mail in sent if mail.is_answer and mail.to == HOST]
    sent.remove(answer)
    return answer.text, sent


def verified(club):
    """What `mailbot verify` says of the game, which is ended first if need be."""
    if not club.status["over"]:
        cli("end", "--config", club.config)
    cli("export", "--config", club.config, "--out", club.folder / "export.toml")
    return cli("verify", club.folder / "export.toml").output
