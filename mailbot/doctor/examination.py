"""All that `mailbot doctor` tries, in order: the mailbox, the account on the forum, and the threads."""

from collections.abc import Iterator
from pathlib import Path

from mailbot.doctor.diagnosis import Diagnosis
from mailbot.doctor.forum import examine_forum
from mailbot.doctor.games import samples
from mailbot.doctor.mailbox import Doctor
from mailbot.doctor.threads import examine_thread
from mailbot.errors import BadFile
from mailbot.files.config import Config
from mailbot.render.templates import render


def examine(doctor: Doctor, game: Path | None, folder: Path | None) -> Iterator[Diagnosis]:
    """`folder` is the configuration's, where a game.toml may be. With None, only running games are tried."""
    config, games = doctor.config, []
    if config.mail:
        yield from doctor.examine()
    try:
        games = samples(config, game, folder)
    except BadFile as bad:
        yield Diagnosis("fail" if game else "note", "thread_untested", {"problem": str(bad)})
    if config.forum:
        yield from examine_forum(doctor, config.forum, games)
    for own in games:
        if not (config.forum and own.venue and config.forum.posts_in(own.venue)):
            yield from examine_thread(doctor, own)


def worded(finding: Diagnosis, config: Config) -> str:
    return render("cli/doctor.txt", config.templates, f=finding, mail=config.mail, forum=config.forum, **finding.facts)
