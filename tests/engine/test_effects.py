"""Every effect is whole, is stored as it always was, and is known by name only to engine/effects/."""

import ast
import json
import re
import tomllib
from dataclasses import fields
from typing import get_args, get_type_hints

import pytest

from engine.effects.base import Behaviour
from engine.rule import EFFECTS, OPTION_DEFAULTS, Ability, DeedKind, Effect, EffectStage, Place, Trait, effect_keys
from mailbot.errors import StoreTrouble
from mailbot.render.templates import render
from mailbot.store.codec import decode, encode
from tests.support.paths import ROOT

SOURCE = [path for folder in ("engine", "mailbot") for path in (ROOT / folder).rglob("*.py")]
OUTSIDE = [path for path in SOURCE if not path.is_relative_to(ROOT / "engine/effects")]
CLASSES = {kind.__name__ for kind in EFFECTS.values()}


def test_every_effect_has_its_words_and_its_row_in_the_docs():
    words = tomllib.loads((ROOT / "templates/words/effects.toml").read_text("utf-8"))
    table = (ROOT / "docs/reference/vocabulary.md").read_text("utf-8").partition("| `do` |")[2].partition("\n\n")[0]
    documented = [name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])]
    assert sorted(EFFECTS) == sorted(key for key, text in words.items() if text.strip())
    assert sorted(EFFECTS) == sorted(documented)


@pytest.mark.parametrize("do", EFFECTS)
def test_every_effect_has_its_function(do):
    assert EFFECTS[do].apply is not Behaviour.apply


@pytest.mark.parametrize("do", EFFECTS)
def test_an_effect_declares_only_what_exists(do):
    kind, spec = EFFECTS[do], EFFECTS[do].spec
    assert spec.stage in get_args(EffectStage)
    assert set(spec.places) <= set(get_args(Place))
    assert set(spec.traits) <= set(get_args(Trait))
    assert set(spec.deeds) <= set(get_args(DeedKind))
    assert set(spec.needs) <= set(spec.options)
    # A file's table is read before its kind is known, so an option has one type and one default for all kinds.
    hints = get_type_hints(kind, include_extras=True)
    for option in (field for field in fields(kind) if field.name in spec.options):
        assert (hints[option.name], option.default) == (effect_keys()[option.name], OPTION_DEFAULTS[option.name])


def uses_of_names(source):
    """The lines that test an effect's name, look something up by it, or use the class of one effect."""

    def is_name(node):
        return getattr(node, "attr", None) == "do" or getattr(node, "id", None) == "do"

    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare() if any(map(is_name, (node.left, *node.comparators))):
                yield node.lineno
            case ast.Match(subject=key) | ast.Subscript(slice=key) if is_name(key):
                yield node.lineno
            case ast.Call(func=ast.Attribute(attr="get"), args=[key, *_]) if is_name(key):
                yield node.lineno
            case ast.Subscript(value=ast.Name(id="EFFECTS"), slice=ast.Constant()):
                yield node.lineno
            case ast.Call(
                func=ast.Attribute(attr="has_effect"),
                args=[ast.List(elts=[ast.Constant(), *_]) | ast.Tuple(elts=[ast.Constant(), *_])],
            ):
                yield node.lineno
            case ast.Attribute(attr="does", value=owner) if getattr(owner, "id", None) != "self":
                yield node.lineno
            case ast.alias(name=name) | ast.Attribute(attr=name) if name in CLASSES:
                yield node.lineno


def test_no_code_outside_the_effects_asks_for_an_effects_name():
    found = [f"{path}:{line}" for path in OUTSIDE for line in uses_of_names(path.read_text("utf-8"))]
    assert found == [], "ask for a trait instead"


@pytest.mark.parametrize(
    "code",
    [
        'effect.do == "guard"',
        "e.do in SHIELDS",
        '"kill" in ability.does',
        "WEIGHTS[effect.do]",
        "WEIGHTS.get(effect.do)",
        'EFFECTS["guard"]',
        'ability.has_effect(["kill"])',
        "match effect.do:\n    case _: pass",
        "from engine.effects.harm import GuardEffect",
    ],
)
def test_such_a_use_is_found(code):
    assert list(uses_of_names(code))


def test_a_template_uses_an_effects_name_only_to_find_its_words():
    paths = [path for path in (ROOT / "templates").rglob("*") if path.suffix in (".txt", ".html", ".toml")]
    uses = [line.strip() for path in paths for line in re.findall(r".*\.(?:do|does)\b.*", path.read_text("utf-8"))]
    assert uses == ['{%- filter trim %}{% include "words/effects.toml#" ~ f.do %}{% endfilter %}']


@pytest.mark.parametrize(
    "text",
    [
        '{"do":"guard","if_":{"is_":["Town"]},"announce":"saved","actions":["kill"],"outgoing":true,"absorbs":2}',
        '{"do":"inspect","to":["everyone"],"learn":["role"],"spares":["kill"],"as_role":"Goon"}',
        '{"do":"swap","absorbs":2}',  # an option of another kind, which is kept
    ],
)
def test_an_effect_is_stored_as_one_flat_table(text):
    effect = decode(Effect, text)
    assert type(effect) is EFFECTS[json.loads(text)["do"]]
    assert encode(Effect, effect, exclude_defaults=True) == text


def test_an_effect_that_was_stored_with_every_option_loads():
    assert decode(Effect, json.dumps({"do": "die"} | OPTION_DEFAULTS)) == EFFECTS["die"]()


@pytest.mark.parametrize("text", ['{"do":"die","mood":1}', '{"do":"dance"}', '{"do":"die","stray":[]}', "{}"])
def test_a_stored_effect_that_is_not_known_is_an_error(text):
    with pytest.raises(StoreTrouble):
        decode(Effect, text)


def test_a_hosts_template_can_read_any_option_of_any_effect(tmp_path):
    template = "{% set f = a.effects[0] %}{{ f.do }} {{ f.after }} {{ f.absorbs }} {{ f.to[0] }} {{ 'kill' in a.does }}"
    (tmp_path / "own.txt").write_text(template)
    assert render("own.txt", str(tmp_path), a=Ability((EFFECTS["kill"](after=2),))) == "kill 2 None actor True"
