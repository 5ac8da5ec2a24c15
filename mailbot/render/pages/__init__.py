"""A game's web pages: public facts while it runs, and the whole story after its end."""
