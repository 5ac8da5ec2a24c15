"""The forms of the host's page: the box for any words, a form for each command, and the links."""

import secrets
from string import Formatter

from flask import abort, request
from flask.typing import ResponseReturnValue

from mailbot.channels.web.addresses import (
    cancel_for_renewal,
    holder_for,
    may_hand_out,
    may_take_signups,
    new_link,
    path_of,
    url_of,
)
from mailbot.channels.web.notices import REFUSAL
from mailbot.hosting.commands.host.clock import Approve, Resolve
from mailbot.hosting.commands.host.speech import Announce, Story, Tell
from mailbot.hosting.commands.site import ShowPosts
from mailbot.model.commands import HOST_WORDS, HostCommand
from mailbot.model.records import Person
from mailbot.parse.host_line import LONGEST_TEXT
from mailbot.site import forms, sheet_form
from mailbot.site.visitors import Visitor
from mailbot.store import links

# The line that each form stands for. It is then read as if the host had typed it. `_speech` has the other commands.
LINES = {
    **{word: word for word in ("help", "status", "digest", "log", "preview", "pause", "resume", "activity")},
    **{
        word: f"{word} {{name}}" for word in ("modkill", "revive", "lynch", "outed", "prod", "drop", "protect", "block")
    },
    **{word: f"{word} {{name}} {{contact}}" for word in ("player", "backup", "spectator", "address")},
    **{word: f"{word} {{name}}: {{what}}" for word in ("as", "role", "give", "take")},
    **{word: f"{word} {{phase}}" for word in ("resolve", "approve")},
    **{word: f"{word} {{what}}" for word in ("chat", "concede", "approval", "undo")},
    "release": "release {what} chats",
    "kill": "kill {name} {when}",
    "redirect": "redirect {name} to {to}",
    "end": "end {winners}",
    "extend": "extend {length}",
    "deadline": "deadline {date} {time}",
    "replace": "replace {name} with {backup}",
    "thread": "thread {address}",
    "alias": "alias {name} is {alias}",
    "votes": "votes:\n{lines}",
}
# Players see what these do, or learn a secret from it, so even an `undo` cannot take all of it back.
ASKS_FIRST = {"resolve", "approve", "undo", "end", "as", "votes", "address", "player", "drop", "release"}
ASKS_FIRST |= {word for word, command in HOST_WORDS.items() if command.form.topic == "rulings"}


def take_form(visitor: Visitor) -> ResponseReturnValue:
    word, action = forms.line("word"), forms.line("action")
    if action:
        return _ACTIONS.get(action, lambda _: abort(400))(visitor)
    if "press" in request.form:
        visitor.send(text=forms.line("press"), asks=forms.line("asks"))
    elif "story" in request.form:
        return _story_and_result(visitor, word)
    elif word in LINES:
        return _command(visitor, word)
    elif word and forms.text("words"):
        visitor.send(commands=(_speech(word),))
    elif text := forms.text("text"):
        visitor.send(text=text, asks=forms.line("asks"))
    return forms.back_to("answer")


def _command(visitor: Visitor, word: str) -> ResponseReturnValue:
    names = [name for _, name, _, _ in Formatter().parse(LINES[word]) if name]
    values = {name: forms.text(name) if name == "lines" else forms.line(name) for name in names}
    if values.get("contact") == "":
        values["contact"] = "web"
    if word == "address" and "hydra" in request.form:
        values["contact"] = f"heads {values['contact']}"
    if word == "end" and (winners := request.form.getlist("winners")):
        values["winners"] = "with " + ", ".join(" ".join(name.split()) for name in winners)
    line, form = LINES[word].format(**values).strip(), HOST_WORDS[word].form
    if (word in ASKS_FIRST or values.get("when")) and not forms.is_confirmed():
        return visitor.ask_first(word, words="" if "phase" in values else line, **values)
    visitor.send(text=line, pressed=form.topic in ("clock", "phases", "result", "rulings") or word in ("as", "votes"))
    return _back_from(visitor, word)


def _back_from(visitor: Visitor, word: str) -> ResponseReturnValue:
    """Closing a night that waits leads on to its sheet."""
    to_the_sheet = word == "resolve" and visitor.game.night_waits and not (visitor.game.timer.held or visitor.is_veiled)
    return forms.back_to("answer", "preview" if to_the_sheet else "")


def _text(name: str) -> str:
    return text if len(text := forms.text(name)) <= LONGEST_TEXT else abort(413)


def _speech(word: str) -> HostCommand:
    """The command of the form for `tell` or `announce`. Its text is not parsed, so no line of it can be a command."""
    if word == "tell":
        names = tuple(dict.fromkeys(request.form.getlist("name"))) or abort(400)
        readers, listed = names if len(names) > 1 else (), ", ".join(names)
        return Tell(listed, readers, timing="now", text=_text("words"), source=f"tell {listed}:")
    return Announce(text=_text("words"), source="announce:") if word == "announce" else abort(400)


def _story_and_result(visitor: Visitor, word: str) -> ResponseReturnValue:
    """Save the story, and the night's sheet if the form has one. Beside a preview, it may go on to send the result."""
    game, story = visitor.game, _text("story")
    phase = str(game.state.phase)  # the form's turn tells if that is its page's phase
    has_sheet = "who0" in request.form and not visitor.is_veiled
    commands = sheet_form.commands_of(game, int(visitor.site.now())) if has_sheet else []
    # A host who plays must not learn a cohost's story by guessing it, so theirs always counts as new.
    if story != game.story or visitor.is_veiled:
        commands.append(Story(text=story, source="story:"))
    is_saved = True
    if commands and not forms.is_confirmed():
        is_saved = visitor.send(text=f"story: {story}", commands=tuple(commands), pressed=True)
        is_saved = not has_sheet or (is_saved and getattr(visitor.inbox(1).answer, "kind", REFUSAL) != REFUSAL)
    if word == "winners" and is_saved:
        return forms.go_to(f"{request.path}?view=end#end")
    if word not in ("approve", "resolve") or not is_saved:
        return forms.back_to("answer", "preview" if request.args.get("view") and game.running else "")
    if not forms.is_confirmed():
        return visitor.ask_first(word, words=story, phase=phase)
    command = (Approve if word == "approve" else Resolve)(phase, source=f"{word} {phase}")
    visitor.send(text=command.source, commands=(command,), pressed=True)
    return _back_from(visitor, word)


def _make_links(visitor: Visitor) -> ResponseReturnValue:
    """Renew one person's link if the form names someone. Otherwise make further links."""
    game, name = visitor.game, forms.line("name")
    allowed = [own for own in game.listeners if may_hand_out(game, own, by_cohost=not visitor.is_veiled)]
    if name:
        return _renew_link(visitor, next((own for own in allowed if own.name == name), None) or abort(403))
    return _further_links(visitor, [own for own in allowed if own.needs_a_link])


def _renew_link(visitor: Visitor, person: Person) -> str:
    if not forms.is_confirmed():
        return visitor.ask_first("renew", words="", name=person.name, nonce=secrets.token_hex(32))
    site, game, token = visitor.site, visitor.game, links.token_from(f"{forms.nonce()} {person.name}")
    with site.writing() as db:
        if links.holder_of(db, links.digest_of(token)) is None:  # otherwise the page has only been reloaded
            cancel_for_renewal(db, game, person, "seat")
            links.add(db, holder_for(game, person), token)
    return _show_links(visitor, {person.name: url_of(site.config.site, "seat", token)})


def _further_links(visitor: Visitor, people: list[Person]) -> str:
    site, game = visitor.site, visitor.game
    if "missing" in request.form:
        linked = links.with_a_link(site.db, game.id, "seat")
        # A second tap finds that none is missing, and its page must not be empty.
        people = [own for own in people if holder_for(game, own).contact not in linked] or people
    with site.writing() as db:
        made = {own.name: new_link(db, site.config.site, holder_for(game, own)) for own in people}
    return _show_links(visitor, made)


def _show_links(visitor: Visitor, made: dict[str, str]) -> str:
    site = visitor.site
    site.doorway.wake_worker()
    return site.page("links", view="", made=made, is_local=site.config.site.is_local, **visitor.values())


def _open_own_seat(visitor: Visitor) -> ResponseReturnValue:
    if not (visitor.is_veiled and (person := visitor.game.playing_host)):
        abort(403)
    with visitor.site.writing() as db:
        return forms.go_to(path_of("seat", links.add(db, holder_for(visitor.game, person))))


def _set_signup(visitor: Visitor) -> ResponseReturnValue:
    game, action = visitor.game, forms.line("action")
    if links.signup_code(visitor.site.db, game.id) and not forms.is_confirmed():
        return visitor.ask_first(action, words="")
    with visitor.site.writing() as db:
        if action == "signup" and may_take_signups(game):
            links.open_signup(db, game.id)
        else:
            links.close_signup(db, game.id)
    return forms.back_to("links")


def _show_posts(visitor: Visitor) -> ResponseReturnValue:
    show = forms.line("action") == "show_posts"
    if show and not forms.is_confirmed():
        return visitor.ask_first("show_posts", words="")
    visitor.send(commands=(ShowPosts(show),))
    return forms.back_to("links")


_ACTIONS = {
    "links": _make_links,
    "own_seat": _open_own_seat,
    "signup": _set_signup,
    "close_signup": _set_signup,
    "show_posts": _show_posts,
    "hide_posts": _show_posts,
}
