"""The mail channel: from the inbox to commands, and from notices to the outbox."""
