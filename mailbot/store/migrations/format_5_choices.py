"""Up to format 4, stored orders could hold a `choice`: a name with no verb, which hosting turned into an order.

The reader does that now. So that a restore comes out as before, each choice is replaced with what it once became.
"""

import json
from typing import Any

from sqlite_utils import Database

_Json = dict[str, Any]


def convert_choices(db: Database) -> None:
    query = """SELECT unit, place, game, body FROM commands
        WHERE kind = 'orders' AND json_extract(body, '$.choice') IS NOT NULL"""
    for unit, place, game, text in db.execute(query).fetchall():
        body = json.loads(text)
        proposed = _proposed(db, unit)
        body["likely"] = proposed or body["likely"]
        body["requests"] += _entered(db, game, unit, body["choice"]) if body["choice"].get("instead_of") else []
        db.table("commands").update((unit, place), {"body": json.dumps(body)})
    db.register_function(without_choices)
    for table, column in (("commands", "body"), ("notices", "news")):
        db.execute(f"""UPDATE {table} SET {column} = without_choices({column}) WHERE instr({column}, '"choice"')""")


def without_choices(text: str) -> str:
    return json.dumps(json.loads(text, object_hook=_without_choice))


def _without_choice(fields: _Json) -> _Json:
    return {name: value for name, value in fields.items() if name != "choice" or "requests" not in fields}


def _proposed(db: Database, unit: int) -> list[_Json]:
    """The requests about which the answer to this unit of work asked."""
    query = """SELECT value FROM notices, json_tree(news)
        WHERE unit = ? AND key = 'requests' AND path LIKE '%.proposal'"""
    return [request for (requests,) in db.execute(query, [unit]) for request in json.loads(requests)]


def _entered(db: Database, game: int, unit: int, choice: _Json) -> list[_Json]:
    """The order that "Jade instead of Alf" entered, if it did. That has the new name as its source."""
    query = """SELECT value FROM entries, json_each(body, '$.requests') WHERE game = ?
        AND arrived IN (SELECT at FROM commands WHERE unit = ?) AND json_extract(value, '$.source') = ?"""
    return [json.loads(request) for (request,) in db.execute(query, [game, unit, choice["target"]])][:1]
