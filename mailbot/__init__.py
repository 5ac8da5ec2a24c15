"""An automatic host for forum Mafia."""

# This registers every command, so that the parser and the store know them all whichever module a program imports.
import mailbot.hosting.handle  # noqa: F401
