"""Finding the spam folder where the server flags none."""

import pytest

from tests.support.club import DAY

pytestmark = pytest.mark.servers


@pytest.mark.parametrize("folder", ["Junk", "spam", "[Gmail]/Spam", "Junk E-mail", "Courrier indésirable"])
def test_a_usual_name_is_read(winter, folder):
    assert "spy Alf" in winter.answer("Rudi", "spy Alf", folder=folder)


@pytest.mark.parametrize("folder", ["Archive", "Projects/Spam"])
def test_other_folders_are_not(winter, folder):
    assert not winter.mail("Rudi", "spy Alf", folder=folder)


@pytest.mark.parametrize(("setting", "read"), [("quarantine", ["Nora"]), ("none", [])])
def test_the_configuration_has_the_last_word(winter, setting, read):
    winter.configure(spam_folder=setting)
    winter.deliver("Rudi", "spy Alf", folder="Junk")
    winter.mail("Nora", "spy Uma", folder="Quarantine")
    assert list(winter.status["orders"]) == read


def test_orders_count_in_order_of_arrival_across_folders(winter):
    winter.deliver("Rudi", "spy Alf")
    winter.mail("Rudi", "spy Nora", folder="Junk")
    assert winter.status["orders"] == {"Rudi": ["spy Nora"]}


def test_a_glance_sees_new_spam(winter):
    for name in ("Alf", "Nora", "Uma"):
        assert winter.answer("Rudi", f"spy {name}", folder="Junk")
        assert not winter.run() + winter.run()


def test_an_old_mail_dated_in_the_future_hides_no_new_one(club):
    club.deliver("Nora", "spy Uma", at=club.now + 400 * DAY)
    club.start()
    club.mail("Rudi", "spy Alf", folder="Junk")
    assert club.status["orders"] == {"Rudi": ["spy Alf"]}
