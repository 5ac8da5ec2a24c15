"""The web pages and their forms. They only read a game; what changes one is stored for the worker to take."""
