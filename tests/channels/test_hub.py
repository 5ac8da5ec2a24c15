"""A unit of work begins from what is committed."""

from contextlib import suppress

from tests.support.club import cli


def test_a_unit_that_fails_leaves_nothing_of_its_changes_to_the_next(winter):
    with winter.worker.unit() as unit:
        unit.game(1).story = "kept"
    with suppress(ZeroDivisionError), winter.worker.unit() as unit:
        unit.game(1).story = "lost"
        raise ZeroDivisionError
    with winter.worker.unit() as unit:
        assert unit.game(1).story == "kept"


def test_a_unit_sees_what_another_process_has_saved(winter):
    winter.mail("Rudi", "spy Alf")
    cli("pause", "--config", winter.config)
    with winter.worker.unit() as unit:
        assert unit.game(1).timer.paused is not None
