"""What works on a game from outside: playing, checking, simulating, and setting a mailbox up."""
