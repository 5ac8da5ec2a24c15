"""Match words against the phrases of data/phrases.toml, which explains how they are written."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import Any

_SIGNS = {"..": r"(?:\S+ ){0,3}?", "^": "(?<=^ )", "$": "$"}
_WORDS = {"COMMA": ",", "SLASH": "/", "WORD": r"\w+", "NUMBER": r"\d+"}


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("mailbot.data") / f"{name}.toml").read_text(encoding="utf-8"))


def members(name: str) -> frozenset[str]:
    """The words of a class, such as "LATER"."""
    return frozenset(table("phrases")["classes"][name].split("/"))


def _choices(word: str) -> str:
    if word in (classes := table("phrases")["classes"]) or ("/" in word and word != "/"):
        return "|".join(map(_choices, classes.get(word, word).split("/")))
    return _WORDS.get(word) or re.escape(word.removesuffix("-")).replace("_", " ") + r"\w*" * word.endswith("-")


@cache
def pattern(text: str) -> re.Pattern[str]:
    def step(word: str) -> str:
        return _SIGNS.get(word) or f"(?:(?:{_choices(word.removesuffix('?'))}) ){'?' * word.endswith('?')}"

    return re.compile("(?<= )(?:" + "|".join("".join(map(step, own.split())) for own in text.split(",")) + ")")


def spaced(keys: Iterable[str]) -> str:
    return " " + "".join(f"{key} " for key in keys)


def fits(name: str, keys: Iterable[str]) -> bool:
    """Whether the words hold one of the phrases of an entry, such as "mood.request"."""
    section, entry = name.split(".")
    return pattern(table("phrases")[section][entry]).search(spaced(keys)) is not None


def fitting(section: str, keys: Iterable[str]) -> list[dict[str, Any]]:
    """Those entries of a list, such as "signs", that fit the words."""
    text = spaced(keys)
    return [entry for entry in table("phrases")[section] if pattern(entry["when"]).search(text)]
