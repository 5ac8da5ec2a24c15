"""Convert the older formats of the database."""
