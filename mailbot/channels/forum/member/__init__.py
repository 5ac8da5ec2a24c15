"""The bot as a member of a forum: its login, its inbox and its messages, on phpBB and on Discourse."""
