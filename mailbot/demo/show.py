"""Play a game on the stage, from a script or with simulated players, and show it as it goes."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import replace
from importlib import resources
from pathlib import Path

from mailbot.demo.cast import Extras, cast, with_addresses
from mailbot.demo.screen import Screen, words
from mailbot.demo.seat import Rehearsal
from mailbot.demo.stage import LIST, THE_LIST, Delivered, Stage, staged
from mailbot.errors import Problem
from mailbot.fairness.written_game import written_mails
from mailbot.files.game import load_game
from mailbot.files.plan import Plan
from mailbot.model.values import Venue
from mailbot.model.words import find
from mailbot.render.filters import phase as phase_name
from mailbot.simulate.run import plan_for
from mailbot.store import games

SCRIPTS = Path(str(resources.files("mailbot.data"))) / "demos"
WAIT = "(the deadline passes)"  # as the host's line in a script


def run_demo(setup: str, out: Path, seat: str | None = None, seed: int | None = None, *, thread: bool = False) -> None:
    scripts = SCRIPTS / "on-a-list" if thread and setup == "classic" else SCRIPTS
    script = find(setup, (path.stem for path in scripts.glob("*.toml"))) if seat is None and seed is None else None
    if script:
        plan = with_addresses(load_game(scripts / f"{script}.toml"))
    else:
        plan = cast(plan_for(setup), secrets.randbelow(1_000_000) if seed is None else seed, seat)
    if thread and seat is not None:
        raise Problem("--thread shows a game, and --seat plays one by mail alone. Give one of the two.")
    screen, plan = Screen(), replace(plan, file=replace(plan.file, thread=Venue(list=LIST) if thread else None))
    with staged(out, thread=thread) as stage:
        screen.rule(words("title", setup=plan.setup))
        try:
            if seat is None:
                _watch(screen, stage, plan)
            else:
                Rehearsal(screen, stage, plan).play()
        except (EOFError, KeyboardInterrupt):
            screen.note("\n" + words("stopped"))
        screen.note(words("kept", mails=stage.mails, out=out))


def _watch(screen: Screen, stage: Stage, plan: Plan) -> None:
    script = written_mails(plan, (*plan.players, *plan.file.backups))
    screen.mail([mail for mail in stage.start(plan) if mail.name == plan.players[0]][-1])
    extras = Extras(stage)
    while not stage.game.state.over:
        phase = str(stage.game.state.phase)
        screen.rule(phase_name(phase))
        if script:
            _play_phase(screen, stage, script[phase])
        elif extras.stalled():
            screen.note(words("stalemate"))
            _show_end(screen, stage, stage.write("host", "end"))
        else:
            _play_phase(screen, stage, extras.mails(extras.open_phase()))


def _play_phase(screen: Screen, stage: Stage, mails: Iterable[tuple[str, str]]) -> None:
    turn, delivered = stage.game.state.turn, []
    for sender, text in mails:
        if text == WAIT:
            screen.note(stage.wait_for_deadline()[-1].text.partition("\n")[0])
            continue
        if stage.game.thread and sender != "host" and (post := _as_a_post(text)):
            screen.beside(sender, words("posts") + " " + post.replace("\n\n", " / "), "green")
            _show_posts(screen, delivered := stage.write(sender, post, to=LIST))
            for refusal in (mail for mail in delivered if mail.name == sender and "== Not recorded" in mail.text):
                screen.mail(refusal)
            continue
        delivered = stage.write(sender, text)
        screen.beside(sender, " / ".join(filter(None, text.splitlines())))
        answer = next(mail for mail in delivered if mail.name == sender)
        for line in re.split("== (?:What stands|The votes)", answer.text)[0].splitlines()[1:]:
            is_echo = text.startswith("vote") and line.endswith(f": {text}")
            if line and not line.startswith(("==", "|")) and not is_echo:
                screen.beside("", line, "dim")
        _show_posts(screen, delivered)
    while stage.game.state.turn == turn:
        delivered = stage.wait_for_deadline()
    _show_end(screen, stage, delivered)


def _as_a_post(mail: str) -> str:
    """What a player would say in the thread in the place of this mail, if it is public."""
    if vote := re.fullmatch(r"(?i)vote ([^;\n]+)", mail):
        return f"Vote: {vote[1]}"
    return mail.removeprefix("say:").strip() if mail.startswith("say:") else ""


def _show_posts(screen: Screen, delivered: list[Delivered]) -> None:
    for mail in [mail for mail in delivered if mail.name == THE_LIST]:
        delivered.remove(mail)
        screen.mail(mail)


def _show_end(screen: Screen, stage: Stage, delivered: list[Delivered]) -> None:
    _show_posts(screen, delivered)
    if not stage.game.thread:
        screen.box(words("post"), games.history(stage.worker.db, stage.game)[-1].post)
    for mail in delivered:
        results = mail.text.partition("== For your eyes only ==\n")[2].partition("\n\n")[0]
        if results := "\n".join(filter(None, [results, *re.findall(r"(?m)^Your die .*? shows \d+\.", mail.text)])):
            screen.beside(mail.name, words("told") + " " + re.sub("(?m)^- ", "", results), "cyan")
