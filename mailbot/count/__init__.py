"""`mailbot count`: the vote counter, which needs no mailbox and no running game."""
