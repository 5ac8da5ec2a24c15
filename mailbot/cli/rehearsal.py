"""Commands that need no mailbox."""

import json
import secrets
from pathlib import Path
from typing import Annotated

import typer

from engine.setup import Setup
from mailbot.cli.app import AsJson, GameFiles, app, render
from mailbot.errors import Problem
from mailbot.files.game import load_game
from mailbot.files.library import library
from mailbot.files.role_builder import dealt_role
from mailbot.files.role_names import exact_role
from mailbot.files.setups import library_roles, load_setup, locate, shipped
from mailbot.model.values import Clock


@app.command()
def play(files: GameFiles, as_json: AsJson = False) -> None:
    """Referee the orders written in a game file, and explain each phase step by step."""
    from mailbot import play as referee

    for played in [referee.play(load_game(path)) for path in files]:
        print(json.dumps(referee.as_json(played)) if as_json else referee.as_text(played))


@app.command()
def demo(
    setup: Annotated[
        str, typer.Option(help="A shipped setup or a file.", show_default="un-mafia-1; with --web, classic")
    ] = "",
    seat: Annotated[str | None, typer.Option(metavar="ROLE", help="Play this role yourself.")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the deal, and what simulated players do.")] = None,
    out: Annotated[Path, typer.Option(help="The folder in which to leave every mail.")] = Path("demo-mail"),
    thread: Annotated[bool, typer.Option("--thread", help="Play the days on a mailing list.")] = False,
    web: Annotated[bool, typer.Option("--web", help="Take a seat in your browser, against simulated players.")] = False,
) -> None:
    """Play a whole game by mail, through a mail server on this machine; or play one yourself on the web."""
    if web and thread:
        raise Problem("--thread shows a game by mail, and --web seats you in one. Give one of the two.")
    if web:
        from mailbot.demo.web import run_web_demo

        run_web_demo(setup or "classic", seat, seed)
        return
    from mailbot.demo.show import run_demo

    run_demo(setup or ("classic" if thread else "un-mafia-1"), out, seat, seed, thread=thread)


@app.command()
def simulate(
    game: Annotated[str, typer.Argument(metavar="GAME.toml", help="A game file, a setup file or a shipped setup.")],
    games: Annotated[
        int | None, typer.Option(min=1, help="How many games to play.", show_default="2,000, or 10,000 at random")
    ] = None,
    policy: Annotated[
        str, typer.Option(help='"goal": players claim, share results and play to win. "random": nobody thinks.')
    ] = "goal",
    seed: Annotated[int | None, typer.Option(help="Fixes the result.", show_default="the file's, or a new one")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many cores to use.", show_default="all")] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Also write a page of charts.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play a setup many times, and give each faction's and role's chance."""
    from mailbot.simulate import run
    from mailbot.simulate.results import results_of

    plan, policy = run.plan_for(game), run.policy_named(policy)
    if html and not html.parent.is_dir():  # better said before a long run than after it
        raise Problem(f"--html: there is no folder {html.parent}. Make it, or name another.")
    if html and html.resolve() == plan.path.resolve():
        raise Problem(f"--html: the page would overwrite {game}. Name another file.")
    seed = next(given for given in (seed, plan.file.seed, secrets.randbelow(1_000_000)) if given is not None)
    table, games = run.table_of(plan), games or run.DEFAULT_GAMES[policy]
    results = results_of(table, policy, seed, run.simulate(table, run.POLICIES[policy], games, seed, jobs))
    print(json.dumps(results.as_json()) if as_json else render("balance/table.txt", r=results, setup=plan.setup))
    if html:
        try:
            html.write_text(render("balance/page.html", r=results, setup=plan.setup) + "\n", encoding="utf-8")
        except OSError as error:
            raise Problem(f"--html: {html} cannot be written ({error.strerror}). Name another file.") from None


@app.command()
def check(files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Setup or game files.")]) -> None:
    """Name every fault in a setup or a game file."""
    from mailbot.doctor.file_checks import check_files

    for line in check_files(files):
        print(line)


@app.command()
def setups(
    name: Annotated[str, typer.Argument(help="A shipped setup or a file, to be described in full.")] = "",
    players: Annotated[int | None, typer.Option(min=1, help="List only those for this many players.")] = None,
) -> None:
    """List the shipped setups, or give the rules of one."""
    if not name:
        every = {key: load_setup(locate(key)).setup for key in shipped()}
        fitting = {key: own for key, own in every.items() if players in (None, *own.sizes) or not own.sizes}
        sizes = sorted({size for own in every.values() for size in own.sizes})
        print(render("cli/setups.txt", setups=fitting, players=players, sizes=sizes))
        return
    try:
        source = load_setup(locate(name))
    except ValueError as error:
        raise Problem(str(error)) from None
    print(render("parts/rules.txt", setup=source.setup, clock=Clock(**source.clock)))


@app.command()
def roles(
    name: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]", help="One role, such as Mafia 1-shot Cop.")
    ] = None,
) -> None:
    """List the roles and modifiers that a classic game can deal, or describe one role."""
    if name:
        for setup, role in _roles_named(" ".join(name)):
            print(render("cli/role.txt", setup=setup, role_name=role), end="\n\n")
        return
    setup, rows = library_roles()
    print(render("cli/roles.txt", setup=setup, rows=rows, modifiers=library().grammar.modifiers))


def _roles_named(written: str) -> list[tuple[Setup, str]]:
    """The library's role of this name, or else those of the shipped setups."""
    try:
        return [dealt_role(load_setup(locate("classic")).setup, written)]
    except ValueError as error:
        every = (load_setup(locate(key)).setup for key in shipped())
        if found := [(setup, role) for setup in every if (role := exact_role(setup, written))]:
            return found
        raise Problem(str(error)) from None
