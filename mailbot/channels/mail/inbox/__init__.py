"""Read the mailbox over IMAP: by UID, in order of arrival, and without changing anything in it."""
