"""What each kind of list does to a post, for tests that need no real one."""

from tests.support.club import BOT, address, raw_mail

LIST = "game@lists.example.org"
BY_THE_LIST = {"Authentication-Results": "mx.google.com; dkim=pass header.i=@lists.example.org"}
FOOTERS = {
    "Google Groups": '-- \nYou received this message because you are subscribed to the Google Groups "game" group.',
    "groups.io": "-=-=-=-=-=-=-=-=-=-=-=-\nGroups.io Links: You receive all messages sent to this group.",
    "Mailman": f"{'_' * 47}\nGame mailing list -- {LIST}\nTo unsubscribe send an email to game-leave@lists.example.org",
}


def headers_of(author, kind="Mailman", rewritten=False):
    own = {"To": LIST, "List-Id": "<game.lists.example.org>", "List-Post": f"<mailto:{LIST}>", "Precedence": "list"}
    if kind == "groups.io":
        del own["List-Post"]
        own |= {"Precedence": "Bulk", "Mailing-List": f"list {LIST}; contact game+owner@lists.example.org"}
    if kind == "Mailman":
        own["X-MailFrom"] = author
    if rewritten:
        own |= {"From": f"Someone via game <{LIST}>", "Reply-To": author} | {
            "Google Groups": {"X-Original-From": f"Someone <{author}>", "X-Original-Sender": author},
            "groups.io": {"From": f'"Someone via groups.io" <{author.replace("@", "=")}@lists.example.org>'},
            "Mailman": {},
        }[kind]
    return own


def post(club, name, text, kind="Mailman", rewritten=False, headers=None, subject="Re: [game] Day 1"):
    club.now += 1
    headers = headers_of(address(name), kind, rewritten) | (headers or {})
    proof = headers.pop("Authentication-Results", None)
    on_top = f"Authentication-Results: {proof}\r\n".encode() if proof else b""
    club.imap.deliver(on_top + raw_mail(name, f"{text}\n\n{FOOTERS[kind]}", subject, headers, club.now), club.now)


def echo(club, sent):
    """Bring the bot's own posts back to it."""
    for mail in sent.to(LIST):
        added = "".join(f"{name}: {value}\r\n" for name, value in headers_of(BOT).items() if name != "To")
        club.imap.deliver(added.encode() + mail.raw, club.now)
    return sent
