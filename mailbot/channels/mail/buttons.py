"""The mailto: buttons of a mail: one for each order that its reader could send."""

from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

from engine.orders import Request
from mailbot.channels.mail.identity.tokens import ANSWERS, button_token
from mailbot.hosting.questions import accept_in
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


def _split(request: Request, order: str) -> tuple[str, str]:
    """Split an order into its row's lead and its button's label: "spy Nora" gives "spy" and "Nora"."""
    lone = request.target or request.role or ("" if request.number is None else str(request.number))
    last = request.second or (request.role if request.target else None) or lone
    return (order.removesuffix(last).rstrip(), last) if last else ("", order)


def panels(
    table: Table, orders: list[tuple[Request, str]], bot: str, token: str, asks: Question | None = None
) -> list[Panel]:
    """One panel for each verb. If the mail asks a question, a panel with its "yes" comes first."""
    verbs: dict[str, dict[str, Row]] = {}
    sizes = Counter[str]()
    opening = f"mailto:{quote(bot, safe='@')}?subject={quote(f'[{table.name}] {table.phase}: ', safe='')}"
    for request, order in orders:
        words = quote(order, safe="")
        link = f"{opening}{words}%20mb.{button_token(token, request)}&body={words}"
        lead, label = _split(request, order)
        verb = request.word if lead else ""
        verbs.setdefault(verb, {}).setdefault(lead, Row(lead, [])).buttons.append((label, link))
        sizes[verb] += len(link) + 6 * len(label) + _MARKUP
    while sizes.total() > _MOST_BYTES:
        del sizes[max(sizes, key=sizes.__getitem__)]
    in_order = sorted(sizes, key=lambda verb: (len(verbs[verb]) > 3, not verb))  # those with many rows go last
    shown = [Panel(verb, list(verbs[verb].values())) for verb in in_order]
    if asks:
        label = f"Yes: {asks.shown[:_LONGEST_LABEL]}" if asks.kind in ("order", "desk") else "Yes"
        label = "It is text" if "command" in asks.choices else label
        labels = {"yes": label}
        if asks.kind == "order" and (first := accept_in(asks)).others:
            options = zip(ANSWERS, (first, *first.others), strict=False)
            labels = {
                word: f"{n}. {', '.join(own.orders)[:_LONGEST_LABEL]}" for n, (word, own) in enumerate(options, 1)
            }
        links = {word: f"{opening}{word}%20mb.{button_token(token, Request(word))}&body={word}" for word in labels}
        shown.insert(0, Panel("", [Row("", [(labels[word], link) for word, link in links.items()])]))
    return shown
