"""What a newer release has stored is refused, and not lost."""

import pytest

from mailbot.errors import StoreTrouble
from mailbot.store import games


@pytest.mark.parametrize("place", ["$.mood", "$.timer.mood", "$.state.seats[0].mood"])
def test_a_stored_field_that_is_not_known_is_an_error_and_loses_no_mail(winter, place):
    db = winter.worker.db
    db.execute("UPDATE games SET record = json_set(record, ?, 'China')", [place])
    with pytest.raises(StoreTrouble, match=r'cannot be read at "\S*mood".*upgrade') as raised:
        winter.mail("Rudi", "spy Alf")
    assert "China" not in str(raised.value)
    db.execute("UPDATE games SET record = json_remove(record, ?)", [place])
    assert "spy Alf" in winter.run().to("Rudi").text


def test_a_setup_in_a_newer_vocabulary_is_refused(winter):
    winter.worker.db.execute("UPDATE setups SET vocabulary = 3")
    with pytest.raises(StoreTrouble, match="vocabulary 3"):
        games.load(winter.worker.db, 1)
