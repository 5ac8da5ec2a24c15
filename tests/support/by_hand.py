"""The two kinds of game in which the host resolves something."""

from tests.support.club import address

CARDS = {
    "Rudi": {"role": "The Poltergeist", "side": "Ghosts", "team": "Ghosts", "text": "Each night, frighten someone."},
    "Nora": {"role": "The Banshee", "side": "Ghosts", "team": "Ghosts", "text": "Once, wail.\nSomeone dies."},
    "Uma": {"role": "The Medium", "side": "Living", "text": "Each night, learn whether one player is a ghost."},
    "Alf": {"role": "The Cook", "side": "Living", "text": "Bake a pie."},
    "Jade": {"role": "The Maid", "side": "Living", "text": "Dust the stairs."},
    "Carl": {"role": "The Cat", "side": "Cats", "text": "Survive."},
}
TOWER = {"setup": "by-hand", "cards": CARDS, "rules": {"max_extensions": 0}}
LAKE_ROLES = {
    "Gus": "Goon", "Mia": "Goon", "Sia": "Siren", "Rob": "Roleblocker", "Trey": "Tracker", "Bo": "Bus Driver",
    "Dora": "Doctor", "Toni": "Townie", "Vera": "Townie",
}  # fmt: skip
LAKE = {
    "setup": "classic",
    "rules": {"max_extensions": 0, "nights_wait": True},
    "by_hand": {"Siren": {"text": "Whoever you sing to loses a vote.", "verb": "sing"}},
}


def start_tower(club, **changes):
    return club.start({}, **TOWER | {"players": {name: address(name) for name in CARDS}} | changes)


def start_lake(club, roles=LAKE_ROLES, **changes):
    return club.start(roles, **LAKE | changes)
