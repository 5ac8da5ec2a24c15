"""Set the bot up: write its files, and try out its mailbox and its account on a forum."""
