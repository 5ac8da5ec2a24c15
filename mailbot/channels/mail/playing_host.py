"""A mail from a host who plays. It is a player's, but for the lines that begin "host:"."""

import re
from dataclasses import replace

from mailbot.parse.markup import was_wrapped
from mailbot.read.mail import Mail

_LABEL = re.compile(r"(?im)^[ \t*-]{0,9}host\*{0,2} ?[:：]\*{0,2} ?")


def unmarked(mail: Mail, *, first: bool = False) -> Mail:
    """Without the labels, or only without one at its very start."""

    def plain(text: str) -> str:
        return _LABEL.sub("", text, int(first)) if not first or _LABEL.match(text) else text

    return replace(mail, text=plain(mail.text), with_quotes=plain(mail.with_quotes))


def split_off_the_hosts(mail: Mail) -> tuple[Mail | None, Mail, bool]:
    """The host's part, if any; the player's; and whether it is sure where the one ends.

    A text ends with its labelled lines, or an order below an announcement would be published. But a client may have
    broken a long line, so what looks like its rest goes with it, and the host is asked first.
    """
    hosts, own, sure, last = list[str](), list[str](), True, ""
    for line in (mail.with_quotes or mail.text).split("\n"):
        if label := _LABEL.match(line):
            hosts.append(line[label.end() :])
        elif last and line.strip() and mail.wrapped and not line.startswith(">") and was_wrapped(last, line):
            hosts[-1], sure = f"{hosts[-1].rstrip()} {line}", False
        else:
            own.append(line)
            line = ""
        last = line
    if not hosts:
        return None, mail, True
    rest, written = "\n".join(own).strip(), "\n".join(line for line in own if not line.startswith(">")).strip()
    at_the_desk = replace(mail, text="\n".join(hosts), with_quotes="", subject="", wrapped=False)
    return at_the_desk, replace(mail, text=written, with_quotes=rest if mail.with_quotes else ""), sure
