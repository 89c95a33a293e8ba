-- Written by gatec build for feed invoices, to run on its target (postgres). Change the spec, not this file.
-- Makes the target's tables. It is safe to run again.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET TIME ZONE 'UTC';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
SET bytea_output = 'hex';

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
  PRIMARY KEY (target, batch)
) WITH (fillfactor = 96);

-- A row here lets the next load of a target do what it would refuse: 'allow-deletes' or 'accept-stale'.
CREATE TABLE IF NOT EXISTS "gatec_overrides" (
  target text COLLATE "C" NOT NULL,
  override text COLLATE "C" NOT NULL
) WITH (fillfactor = 96);

-- Which feed and key each target was made for.
CREATE TABLE IF NOT EXISTS "gatec_feeds" (
  target text COLLATE "C" NOT NULL,
  feed text,
  key_columns text,
  format_version bigint,
  PRIMARY KEY (target)
) WITH (fillfactor = 96);

INSERT INTO "gatec_feeds" (target, feed, key_columns, format_version)
SELECT 'invoices' AS target, 'invoices' AS feed, 'id' AS key_columns, 1 AS format_version
FROM (SELECT 1 AS one) AS o
WHERE NOT EXISTS (SELECT 1 FROM "gatec_feeds" WHERE target = 'invoices');

-- Every row that was loaded, retired ones too. _gate_batch is the batch that last changed it.
CREATE TABLE IF NOT EXISTS "invoices__all" (
  "id" bigint NOT NULL,
  "country" text,
  _gate_batch bigint,
  _gate_flags text,
  _gate_deleted_at timestamp,
  PRIMARY KEY ("id")
) WITH (fillfactor = 96);

-- Rows that passed the source's gate but are not included, waiting for a decision.
CREATE TABLE IF NOT EXISTS "invoices__trap" (
  "id" bigint NOT NULL,
  "country" text,
  _gate_batch bigint,
  _gate_since timestamp,
  PRIMARY KEY ("id")
) WITH (fillfactor = 96);

-- Rows that broke a rule. A value that does not fit its type is kept as it came.
CREATE TABLE IF NOT EXISTS "invoices__quarantine" (
  "id" text,
  "country" text,
  _gate_rules text,
  _gate_key text,
  _gate_copy bigint,
  _gate_escaped text,
  _gate_batch bigint,
  _gate_since timestamp
) WITH (fillfactor = 96);

-- The rows of extract.sql go here. It takes any text, so that one bad value cannot stop the copy.
CREATE TABLE IF NOT EXISTS "invoices__stage" (
  "id" text,
  "country" text
) WITH (fillfactor = 96);

-- Columns that the spec has gained since the tables were made.
ALTER TABLE "invoices__all"
  ADD COLUMN IF NOT EXISTS "country" text;
ALTER TABLE "invoices__trap"
  ADD COLUMN IF NOT EXISTS "country" text;
ALTER TABLE "invoices__quarantine"
  ADD COLUMN IF NOT EXISTS "country" text;
ALTER TABLE "invoices__stage"
  ADD COLUMN IF NOT EXISTS "country" text;

-- The live rows.
CREATE OR REPLACE VIEW "invoices" AS
SELECT *
FROM "invoices__all"
WHERE _gate_deleted_at IS NULL;

COMMIT;
