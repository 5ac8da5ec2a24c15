"""The ways in and out: mail, a mailing list, a forum and the shell."""
