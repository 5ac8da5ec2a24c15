"""The mailto: buttons of a mail: one for each order that its reader could send."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from urllib.parse import quote

from engine.orders import Request
from mailbot.channels.mail.identity.tokens import YES, button_token
from mailbot.model.questions import Question
from mailbot.model.views import Table

_MOST_BYTES = 75_000  # of buttons, which leaves the whole mail under the 100 KB at which Gmail clips
_LONGEST_LABEL = 80
_MARKUP = 170  # bytes around each link


@dataclass(frozen=True)
class Row:
    lead: str  # the words that all of its orders begin with
    buttons: list[tuple[str, str]]  # the rest of an order, and its link


@dataclass(frozen=True)
class Panel:
    verb: str
    rows: list[Row]


@lru_cache(maxsize=4096)  # at a large table, most orders are in many mails
def _quoted(order: str) -> str:
    return quote(order, safe="")


def _split(request: Request, order: str) -> tuple[str, str]:
    """An order as its row's words and its button's."""
    lone = request.target or request.role or ("" if request.number is None else str(request.number))
    last = request.second or (request.role if request.target else None) or lone
    return (order.removesuffix(last).rstrip(), last) if last else ("", order)


def panels(
    table: Table, orders: list[tuple[Request, str]], bot: str, token: str, asks: Question | None = None
) -> list[Panel]:
    """If the mail asks a question, the first is its yes."""
    verbs: dict[str, list[tuple[str, str, str]]] = {}
    opening = f"mailto:{quote(bot, safe='@')}?subject={quote(f'[{table.name}] {table.phase}: ', safe='')}"
    for request, order in orders:
        words = _quoted(order)
        link = f"{opening}{words}%20mb.{button_token(token, request)}&body={words}"
        lead, label = _split(request, order)
        verbs.setdefault(request.word if lead else "", []).append((lead, label, link))
    sizes = {verb: sum(len(link) + 6 * len(label) + _MARKUP for _, label, link in rows) for verb, rows in verbs.items()}
    while sum(sizes.values()) > _MOST_BYTES:
        del sizes[max(sizes, key=sizes.__getitem__)]
    first = []
    if asks:
        label = f"Yes: {asks.shown[:_LONGEST_LABEL]}" if asks.kind in ("order", "desk") else "Yes"
        label = "It is text" if "command" in asks.choices else label
        first = [Panel("", [Row("", [(label, f"{opening}yes%20mb.{button_token(token, YES)}&body=yes")])])]
    return first + [
        Panel(verb, [Row(lead, [b[1:] for b in row]) for lead, row in groupby(_by_row(verbs[verb]), lambda b: b[0])])
        for verb in sorted(sizes, key=lambda verb: (len({b[0] for b in verbs[verb]}) > 3, not verb))
    ]


def _by_row(buttons: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    leads = list(dict.fromkeys(lead for lead, _, _ in buttons))
    return sorted(buttons, key=lambda button: leads.index(button[0]))
