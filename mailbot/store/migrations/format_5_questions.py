"""Part of the migration from format 4, which kept questions with keys, as proposals and as consents."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlite_utils import Database

from mailbot.model.questions import Question
from mailbot.model.values import is_same_mailbox
from mailbot.parse.posts.signups import wish_in
from mailbot.store.codec import decode
from mailbot.store.migrations.format_5_choices import without_choices
from mailbot.store.questions import reference_of

Json = dict[str, Any]
_HELD_MAILS = ("sender", "address", "game")
_DROPPED, _HOST_DROPPED = {"kind": "dropped"}, {"kind": "unclear", "refusal": {"reason": "host_dropped"}}


def name_at(people: Sequence[Json], address: str, otherwise: str = "") -> str:
    return next((person["name"] for person in people if ["mail", address] in person["contacts"]), otherwise)


def convert_questions(db: Database, records: dict[int, Json]) -> None:
    """Convert the old questions. A proposal or a consent that the game's record no longer lists has lapsed."""
    query = "SELECT token, kind, arrived, held, game, address, turn FROM old_questions JOIN keys USING (token)"
    for row in list(db.query(f"{query} ORDER BY issued")):
        kind, record = row["kind"], records.get(row["game"], {})
        has_commands = kind not in (*_HELD_MAILS, "say", "join")
        fields = _from_commands(row, record) if has_commands else _from_text(row, record)
        fields = {"kind": kind, "at": row["arrived"], "turn": row["turn"]} | fields
        # A list asks whether someone posted a vote, and its "no" drops it. The hammer's question has an unvote there.
        by_channel = not has_commands or (kind == "post" and fields["choices"]["no"][0]["kind"] == "dropped")
        lapsed = kind == "order" or (kind == "consent" and fields["about"] not in record.get("awaited", {}))
        ref = _store(db, fields, row["held"] if kind in _HELD_MAILS else b"", by_channel=by_channel, lapsed=lapsed)
        db.execute("UPDATE keys SET question = ? WHERE token = ?", [ref, row["token"]])
    for game, record in records.items():
        for name, proposals in record.get("proposals", {}).items():
            for proposal in proposals:
                _reopen(db, {"kind": "player", "game": game, "name": name}, record["state"]["turn"], proposal)


def _reopen(db: Database, asked: Json, turn: int, proposal: Json) -> None:
    choices = {"yes": [proposal | {"kind": "accept"}], "no": [_DROPPED | {"proposal": proposal}]}
    fields = {"kind": "order", "asked": asked, "at": proposal["at"], "turn": turn, "choices": choices}
    fields["shown"] = ", ".join(proposal["orders"])
    ref = _store(db, fields, b"", by_channel=False, lapsed=False, conflict="IGNORE")
    db.execute("UPDATE questions SET lapsed = 0, id = (SELECT max(id) + 1 FROM questions) WHERE ref = ?", [ref])


def _store(
    db: Database, fields: Json, message: bytes, *, by_channel: bool, lapsed: bool, conflict: str = "REPLACE"
) -> str:
    """Store a question. Its `ref` is computed by the current code, since a restore must arrive at the same one."""
    body, asked = without_choices(json.dumps(fields)), fields["asked"]
    ref = reference_of(replace(decode(Question, body), message=message))
    row = [ref, asked["game"], fields["kind"], asked["name"], lapsed, by_channel, body, message]
    db.execute(f"INSERT OR {conflict} INTO questions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    return ref


def _disowned(row: Json) -> Json:
    return {"kind": "report", "note": {"kind": "disowned", "who": row["address"]}, "urgent": True}


def _asked(row: Json, record: Json, player: str) -> Json:
    name = player or name_at(record.get("cohosts", ()), row["address"], "host")
    return {"kind": "player" if player else "host", "game": row["game"], "name": name}


def _from_commands(row: Json, record: Json) -> Json:
    held, about = json.loads(row["held"]), ""
    choices = {word: held[word] for word in ("yes", "no", "command") if held.get(word)}
    first = choices["yes"][0]
    if row["kind"] == "order":
        choices["yes"][0] = first["proposal"] | {"kind": "accept"}
    elif row["kind"] == "desk":
        choices["no"] = [_HOST_DROPPED]
    elif row["kind"] == "post":
        choices["no"].append(_disowned(row))
    elif row["kind"] == "consent":
        about = first.get("name", held["who"])
        first["command"] = record.get("awaited", {}).get(about)
    return {"asked": _asked(row, record, held["who"]), "choices": choices, "shown": held["shown"], "about": about}


def _from_text(row: Json, record: Json) -> Json:
    """These questions held a whole mail, or the text of some talk."""
    from mailbot.read import read_headers, read_mail  # slow to import, and every command loads this module

    kind, address = row["kind"], row["address"]
    newcomer = {"kind": "newcomer", "game": row["game"], "name": address}
    if kind == "game":
        return {"asked": newcomer, "choices": {"yes": []}}
    if kind == "join":
        mail = read_mail(row["held"])
        part, name = wish_in(mail.text, "" if mail.is_reply or mail.is_forward else mail.subject) or ("join", "")
        joining = {"kind": "join", "part": part, "name": name, "contact": ["mail", address]}
        return {"asked": newcomer, "choices": {"yes": [joining]}}
    asked = _asked(row, record, name_at(record["people"], address))
    is_host = asked["kind"] == "host"
    if kind == "say":
        talk = {"kind": "talk", "to": "everyone", "text": row["held"].decode(), "has_orders": True}
        return {"kind": "talk", "asked": asked, "choices": {"yes": [talk], "no": [_DROPPED]}}
    choices: Json = {"yes": [], "no": [_disowned(row), _HOST_DROPPED if is_host else _DROPPED]}
    if kind == "address":
        other, people = read_headers(row["held"]).sender or "", (*record["people"], record["host"], *record["cohosts"])
        owners = [person for person in people if ["mail", address] in person["contacts"]]
        known = [own for _, own in owners[0]["contacts"]] if owners else []
        learn = {"kind": "recognised", "name": asked["name"], "address": other, "is_host": is_host}
        choices["yes"] = [learn | {"keep": is_same_mailbox(other, known)}]
        choices["always"] = [learn | {"keep": True}]
    return {"asked": asked, "choices": choices}
