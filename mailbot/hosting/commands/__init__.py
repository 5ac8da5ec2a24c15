"""Each command's spellings, type, help and handler, together. `hosting/handle.py` imports every module here."""
