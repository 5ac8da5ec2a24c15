"""The migration from format 2: the outbox records what each mail is for, and whose fault a failure is."""

# A mail that was queued in the second in which its game's phase opened is that phase's opening.
SQL = """
ALTER TABLE outbox ADD kind TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD tells INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD cause TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD blamed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD bounces INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD owed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outbox_owed ON outbox (recipient) WHERE owed;
CREATE INDEX outbox_tells ON outbox (game, sent) WHERE tells;
DROP INDEX outbox_retry;
CREATE INDEX outbox_retry ON outbox (game, retry) WHERE retry IS NOT NULL;
DROP INDEX outbox_sent;
CREATE INDEX outbox_sent ON outbox (sent, rank, cause) WHERE sent IS NOT NULL;
CREATE TABLE failing (address TEXT PRIMARY KEY, since INTEGER NOT NULL, attempts INTEGER NOT NULL,
    error TEXT NOT NULL, proven INTEGER NOT NULL) WITHOUT ROWID;
ALTER TABLE games ADD waiting INTEGER NOT NULL DEFAULT 0;
CREATE INDEX games_waiting ON games (waiting) WHERE waiting;
UPDATE outbox SET kind = 'opening', tells = 2, blamed = retry IS NULL, owed = retry IS NULL
    WHERE sent IS NULL AND rank = 0 AND coalesce(error, '') NOT IN ('restored', 'readdressed')
    AND queued = (SELECT json_extract(record, '$.timer.opened') FROM games WHERE id = game AND NOT over)
"""
