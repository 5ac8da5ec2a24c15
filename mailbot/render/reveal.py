"""What a game's last post reveals: who was who, and what was done at night."""

from collections.abc import Sequence

from mailbot.hosting.digest import final_lines, former_roles
from mailbot.model.records import Game, Resolved
from mailbot.render.pages.public_facts import sentence
from mailbot.render.pages.whole_story import orders_by_hand
from mailbot.render.templates import render


def reveal_text(game: Game, history: Sequence[Resolved], templates: str) -> str:
    actions = {}
    for phase in history:
        lines = [f"{player}, {' '.join(order.split())}" for player, order in orders_by_hand(game.setup, phase)]
        done = (event for event in phase.events if event.kind == "action" and event.outcome != "by_hand")
        lines += [sentence(event, game.setup, templates) for event in done]
        if lines or phase.state.phase.when == "night":
            actions[str(phase.state.phase)] = lines
    cast = {"seats": final_lines(game, history), "former": former_roles(game)}
    return render("parts/reveal.txt", templates, setup=game.setup, actions=actions, **cast)
