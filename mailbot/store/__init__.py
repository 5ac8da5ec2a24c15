"""All SQL.

Queries that run for every message are plain SQL, because sqlite-utils' table API takes over ten times as long for a
row.
"""
