"""Play a file of labelled private messages, and say what became of each."""

from engine.orders import spell
from mailbot.fairness.written_game import host_written
from mailbot.files.game import load_game
from mailbot.play import _converse
from tests.support.club import UN1, write_toml

UN2 = {
    "Kestrel": "China",
    "Marco": "Argentina",
    "Priya": "Iran",
    "Dexter": "USA",
    "Olga": "Russia",
    "Tobias": "Germany",
}
UN2 |= {"Wendy": "England", "Felix": "Australia", "Lucia": "Spain", "Hamid": "Israel", "Yuki": "Sweden"}
CLASSIC = {
    "Blaze99": "Cop",
    "MollyMae": "Doctor",
    "Gus": "Tracker",
    "DarkKnight": "2-shot Vigilante",
    "Petra": "Jailkeeper",
}
CLASSIC |= {"Ivan": "Bus Driver", "Tess": "JOAT (Cop, Doctor, Roleblocker)", "Quinn": "Townie", "Hank": "Townie"}
CLASSIC |= {"Zed": "Godfather", "Roxy": "Mafia Roleblocker", "Lenny": "Goon", "Wanda": "Watcher"}
GAMES = {
    "un1": {"setup": "un-mafia-1", "roles": UN1, "backups": {"Bruno": "bruno@example.org"}},
    "un2": {"setup": "un-mafia-2", "roles": UN2, "rolls": {"N1": 1, "N2": 1}},
    "classic": {"setup": "classic", "roles": CLASSIC},
}


def outcome(folder, message, texts):
    """What stands for the writer, and what is proposed, after their earlier orders and these texts."""
    name = message["from"]
    orders = {"N1": [f"{name}: {order}" for order in message.get("last_night", ())]}
    orders[message["phase"]] = [f"{name}: {text}" for text in (*message.get("earlier", ()), *texts)]
    table = {"seed": 1, "orders": orders, **GAMES[message["game"]]}
    hosted = host_written(load_game(write_toml(folder / "game.toml", table)), None, _converse)
    n, phase = next(own for own in enumerate(hosted.history) if str(own[1].state.phase) == message["phase"])
    seat, book = phase.state.seat_of[name], phase.book
    stands = {_plain(spell(hosted.game.setup, phase.state, order)) for order in book.orders_of(seat)}
    stands |= {"extend"} if seat in book.extend else set()
    return stands | ({"pass"} if seat in book.passed else set()), hosted.proposed[n].get(name, [])


def _plain(order):
    """A label leaves out the quotation marks round a message, and may name the two of a swap in either order."""
    head, colon, text = order.partition(": ")
    return " ".join(sorted(head.split())) if head.startswith("swap") else head + colon + text.strip("\"'“”")


def verdict(folder, message):
    """One of "recorded", "first choice", "missed" and "wrong"; for a message with no order, "quiet" or "asked"."""
    (before, _), (meant, _) = outcome(folder, message, []), outcome(folder, message, message["means"])
    stands, proposed = outcome(folder, message, [message["text"]])
    if not before & meant <= stands <= before | meant:
        return "wrong"
    if not message["means"]:
        return "asked" if proposed else "quiet"
    if stands == meant:
        return "recorded"
    return "first choice" if proposed and outcome(folder, message, [message["text"], "yes"])[0] == meant else "missed"
