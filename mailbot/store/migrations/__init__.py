"""Everything that knows an older format of the database."""
