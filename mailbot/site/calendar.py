"""A game's deadlines as a calendar feed."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from icalendar import Alarm, Calendar, Component, Event

from mailbot.channels.web.addresses import public_url
from mailbot.model.records import Game, Resolved
from mailbot.render.pages.public_facts import PublicFacts
from mailbot.site.state import Site

_HOUR = timedelta(hours=1)


def _fill(component: Component, **values: Any) -> None:
    for name, value in values.items():
        component.add(name.replace("_", "-"), value)


def calendar_of(site: Site, game: Game, facts: PublicFacts, history: Sequence[Resolved]) -> str:
    """A phase keeps its event when its deadline moves, so that a calendar moves it too."""
    calendar, url = Calendar(), public_url(site.config.site, game)
    _fill(calendar, prodid="-//mailbot//EN", version="2.0", x_wr_calname=game.name)
    calendar.add("refresh-interval", _HOUR, parameters={"VALUE": "DURATION"})
    ends = [(phase.state, phase.at, phase.at) for phase in history]
    ends += [(game.state, facts.deadline, facts.deadline - game.timer.given)] if facts.deadline else []
    for state, at, changed in ends:
        event, end = Event(), datetime.fromtimestamp(at, UTC)
        summary = site.words("site/deadline.txt", name=game.name, phase=state.phase)
        _fill(event, uid=f"{game.commitment[:16]}-{state.turn}@mailbot", summary=summary, url=url)
        _fill(event, dtstart=end, dtstamp=datetime.fromtimestamp(changed, UTC))
        if state is game.state:
            event.add_component(alarm := Alarm())
            _fill(alarm, action="DISPLAY", description=summary, trigger=-_HOUR)
        calendar.add_component(event)
    return str(calendar.to_ical().decode())
