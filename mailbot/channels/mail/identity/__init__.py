"""Decide whether a mail is from whom it claims."""
