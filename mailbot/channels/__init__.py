"""The ways in and out: mail, a mailing list, a forum, the web and the shell."""
