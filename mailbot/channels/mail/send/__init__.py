"""Build mails, and deliver the outbox over SMTP."""
