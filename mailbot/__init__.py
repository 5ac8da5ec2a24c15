"""An automatic host for forum Mafia."""
