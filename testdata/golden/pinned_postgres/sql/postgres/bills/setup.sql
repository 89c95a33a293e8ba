-- Written by gatec build for feed bills, to run on its target (postgres). Change the spec, not this file.
-- Makes the target's tables. It is safe to run again.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;
SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '.gatec.gatec_feeds', 0));

-- One row for each run of each feed in this schema.
CREATE TABLE IF NOT EXISTS "gatec_batches" (
  feed text COLLATE "C" NOT NULL,
  target text COLLATE "C" NOT NULL,
  batch bigint NOT NULL,
  status text,
  mode text,
  backfill boolean,
  started_at timestamp,
  finished_at timestamp,
  extracted bigint,
  inserted bigint,
  updated bigint,
  unchanged bigint,
  stale bigint,
  trapped bigint,
  quarantined bigint,
  flagged bigint,
  released bigint,
  deleted bigint,
  discarded bigint,
  in_trap bigint,
  in_quarantine bigint,
  violations text,
  earliest_modified timestamp,
  fingerprint text,
  source_fingerprint text,
  error text,
  skipped bigint,
  live_before bigint,
  load_plan text,
  PRIMARY KEY (target, batch)
) WITH (fillfactor = 96);

-- A row here lets the next load of a target do what it would refuse.
CREATE TABLE IF NOT EXISTS "gatec_overrides" (
  target text COLLATE "C" NOT NULL,
  override text COLLATE "C" NOT NULL
) WITH (fillfactor = 96);
DO $$ BEGIN
  IF EXISTS (SELECT 1 FROM pg_class WHERE oid = '"gatec_overrides"'::regclass AND relreplident = 'd')
AND NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = '"gatec_overrides"'::regclass AND indisprimary) THEN
    ALTER TABLE "gatec_overrides" REPLICA IDENTITY FULL;
  END IF;
END $$;

-- Which feed and key each target was made for.
CREATE TABLE IF NOT EXISTS "gatec_feeds" (
  target text COLLATE "C" NOT NULL,
  feed text,
  key_columns text,
  format_version bigint,
  PRIMARY KEY (target)
) WITH (fillfactor = 96);

-- What each target remembers of its source.
CREATE TABLE IF NOT EXISTS "gatec_memory" (
  target text COLLATE "C" NOT NULL,
  topic text COLLATE "C" NOT NULL,
  content text,
  PRIMARY KEY (target, topic)
) WITH (fillfactor = 96);
INSERT INTO "gatec_feeds" (target, feed, key_columns, format_version)
SELECT 'bills', 'bills', 'ref', 2
FROM (SELECT 1 AS one) AS o
WHERE NOT EXISTS (SELECT 1 FROM "gatec_feeds" WHERE target = 'bills');

-- Every row that was loaded, retired ones too. _gate_batch is the batch that last changed it.
CREATE TABLE IF NOT EXISTS "bills__all" (
  "ref" text COLLATE "C" NOT NULL,
  "status" text,
  "amount" numeric(12, 2),
  "due" date,
  _gate_batch bigint,
  _gate_flags text,
  _gate_deleted_at timestamp
) WITH (fillfactor = 96);

-- Rows that passed the source's gate but are not included, waiting for a decision.
CREATE TABLE IF NOT EXISTS "bills__trap" (
  "ref" text COLLATE "C" NOT NULL,
  "status" text,
  "amount" numeric(12, 2),
  "due" date,
  _gate_batch bigint,
  _gate_since timestamp,
  PRIMARY KEY ("ref")
) WITH (fillfactor = 96);

-- Rows that broke a rule. A value that does not fit its type is kept as it came.
CREATE TABLE IF NOT EXISTS "bills__quarantine" (
  "ref" text,
  "status" text,
  "amount" text,
  "due" text,
  _gate_rules text,
  _gate_key text COLLATE "C",
  _gate_copy bigint,
  _gate_escaped text,
  _gate_batch bigint,
  _gate_since timestamp,
  PRIMARY KEY (_gate_key, _gate_copy)
) WITH (fillfactor = 96);

-- The rows of extract.sql go here. No value of the source can stop the copy.
CREATE UNLOGGED TABLE IF NOT EXISTS "bills__stage" (
  "ref" text COLLATE "C",
  "status" text,
  "amount" numeric(12, 2),
  "due" date
);

-- Columns that the spec has gained since the tables were made.
ALTER TABLE "bills__all"
  ADD COLUMN IF NOT EXISTS "status" text,
  ADD COLUMN IF NOT EXISTS "amount" numeric(12, 2),
  ADD COLUMN IF NOT EXISTS "due" date;
ALTER TABLE "bills__trap"
  ADD COLUMN IF NOT EXISTS "status" text,
  ADD COLUMN IF NOT EXISTS "amount" numeric(12, 2),
  ADD COLUMN IF NOT EXISTS "due" date;
ALTER TABLE "bills__quarantine"
  ADD COLUMN IF NOT EXISTS "status" text,
  ADD COLUMN IF NOT EXISTS "amount" text,
  ADD COLUMN IF NOT EXISTS "due" text;

-- Tables of format version 1 become version 2.
DO $$ BEGIN
  IF EXISTS (SELECT 1 FROM pg_class WHERE oid = '"bills__quarantine"'::regclass AND relreplident = 'd')
AND NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = '"bills__quarantine"'::regclass AND indisprimary) THEN
    ALTER TABLE "bills__quarantine" REPLICA IDENTITY FULL;
  END IF;
END $$;
UPDATE "gatec_feeds" SET format_version = 2 WHERE target = 'bills' AND format_version = 1;

-- The live rows.
CREATE OR REPLACE VIEW "bills" AS
SELECT "ref", "status", "amount", "due", "_gate_batch", "_gate_flags", "_gate_deleted_at"
FROM "bills__all"
WHERE _gate_deleted_at IS NULL;
COMMIT;
