"""The questions that wait for an answer. An answered one is deleted; one that was overtaken stays, marked as lapsed."""

import json
from collections.abc import Iterable
from dataclasses import astuple, replace
from hashlib import sha256
from typing import Any

from sqlite_utils import Database

from mailbot.model.commands import AnyCommand
from mailbot.model.questions import Question, QuestionKind
from mailbot.store.codec import decode, encode

_APART = {"message", "ref", "lapsed"}  # the fields that have columns of their own


def reference_of(question: Question) -> str:
    """A question's id, which is a hash of its content, so that old keys still find it when a restore asks it again.

    For a player, only the first command of the "yes" is hashed, since further questions may be queued behind it.
    """
    yes = question.choices.get("yes", ())
    given = encode(tuple[AnyCommand, ...], yes[:1] if question.asked.kind == "player" else yes)
    content = json.loads(given, object_hook=_without_blanks)  # so that a new, empty field changes no hash
    asked = [question.kind, *astuple(question.asked), question.at, content, sha256(question.message).hexdigest()]
    return sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:32]


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def add(db: Database, question: Question, *, by_channel: bool = False) -> Question:
    """Store a question, or renew it, and return it with its `ref`.

    One that a channel asks is not in the journal, so a restore copies it instead of asking it again.
    """
    ref, body = reference_of(question), encode(Question, question, exclude=_APART)
    values = [ref, question.asked.game, question.kind, question.asked.name, by_channel, body, question.message]
    db.execute("INSERT OR REPLACE INTO questions VALUES (NULL, ?, ?, ?, ?, 0, ?, ?, ?)", values)
    return replace(question, ref=ref)


def _where(db: Database, condition: str, *values: object) -> list[Question]:
    rows = db.execute(f"SELECT body, ref, message, lapsed FROM questions WHERE {condition} ORDER BY id", values)
    return [
        replace(decode(Question, body), ref=ref, message=message, lapsed=bool(lapsed))
        for body, ref, message, lapsed in rows
    ]


def get(db: Database, ref: str) -> Question | None:
    return next(iter(_where(db, "ref = ?", ref)), None) if ref else None


def waiting(db: Database, game: int, kind: QuestionKind, name: str | None = None) -> list[Question]:
    """A game's questions of one kind that have not lapsed, the latest last. With `name`, only those to that person."""
    return _where(db, "game = ? AND kind = ? AND NOT lapsed AND coalesce(who = ?, 1)", game, kind, name)


def lapse(db: Database, overtaken: Iterable[Question]) -> None:
    db.conn.executemany("UPDATE questions SET lapsed = 1 WHERE ref = ?", [(question.ref,) for question in overtaken])


def remove(db: Database, ref: str) -> None:
    db.execute("DELETE FROM questions WHERE ref = ?", [ref])
