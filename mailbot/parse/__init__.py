"""Turn what someone wrote into requests and commands. Verbs must be spelled exactly, but names may be misspelled."""
