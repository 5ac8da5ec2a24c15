"""Set a mailbox up: write its files, and try it out."""
