"""Private links as a channel: who holds one, what they send, and what waits to be shown. `site/` has the pages."""
