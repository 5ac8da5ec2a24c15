"""The list of roles and modifiers, made from the library."""

from engine.kits import is_vanilla
from mailbot.files.library import NameSyntax, library
from mailbot.files.role_builder import dealt_role
from mailbot.files.setups import load_setup, locate
from mailbot.render.templates import render


def catalogue() -> str:
    setup, stock, rows = load_setup(locate("classic")).setup, library(), []
    for name, role in stock.setup.roles.items():
        syntax = stock.grammar.names.get(name, NameSyntax())
        setup, dealt = dealt_role(setup, f"{role.faction} {syntax.sided}" if syntax.sided else syntax.example or name)
        rows.append((dealt, role.aliases, is_vanilla(setup, dealt)))
    return render("cli/roles.txt", setup=setup, rows=rows, modifiers=stock.grammar.modifiers)
