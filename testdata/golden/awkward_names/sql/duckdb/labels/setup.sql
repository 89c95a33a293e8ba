-- Written by gatec build for feed labels, to run on its target (duckdb). Change the spec, not this file.
-- Makes the target's tables. It is safe to run again.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';
BEGIN;

-- One row for each run of each feed in this schema.
CREATE TABLE IF NOT EXISTS "gatec_batches" (
  feed VARCHAR NOT NULL,
  target VARCHAR NOT NULL,
  batch BIGINT NOT NULL,
  status VARCHAR,
  mode VARCHAR,
  backfill BOOLEAN,
  started_at TIMESTAMP,
  finished_at TIMESTAMP,
  extracted BIGINT,
  inserted BIGINT,
  updated BIGINT,
  unchanged BIGINT,
  stale BIGINT,
  trapped BIGINT,
  quarantined BIGINT,
  flagged BIGINT,
  released BIGINT,
  deleted BIGINT,
  discarded BIGINT,
  in_trap BIGINT,
  in_quarantine BIGINT,
  violations VARCHAR,
  earliest_modified TIMESTAMP,
  fingerprint VARCHAR,
  source_fingerprint VARCHAR,
  error VARCHAR,
  skipped BIGINT,
  live_before BIGINT,
  load_plan VARCHAR,
  PRIMARY KEY (target, batch)
);

-- A row here lets the next load of a target do what it would refuse.
CREATE TABLE IF NOT EXISTS "gatec_overrides" (
  target VARCHAR NOT NULL,
  override VARCHAR NOT NULL
);

-- Which feed and key each target was made for.
CREATE TABLE IF NOT EXISTS "gatec_feeds" (
  target VARCHAR NOT NULL,
  feed VARCHAR,
  key_columns VARCHAR,
  format_version BIGINT,
  PRIMARY KEY (target)
);

-- What each target remembers of its source.
CREATE TABLE IF NOT EXISTS "gatec_memory" (
  target VARCHAR NOT NULL,
  topic VARCHAR NOT NULL,
  content VARCHAR,
  PRIMARY KEY (target, topic)
);
INSERT INTO "gatec_feeds" (target, feed, key_columns, format_version)
SELECT 'order', 'labels', 'CustId', 2
FROM (SELECT 1 AS one) AS o
WHERE NOT EXISTS (SELECT 1 FROM "gatec_feeds" WHERE target = 'order');

-- Every row that was loaded, retired ones too. _gate_batch is the batch that last changed it.
CREATE TABLE IF NOT EXISTS "order__all" (
  "CustId" VARCHAR NOT NULL,
  "unit label" VARCHAR,
  _gate_batch BIGINT,
  _gate_flags VARCHAR,
  _gate_deleted_at TIMESTAMP,
  PRIMARY KEY ("CustId")
);

-- Rows that passed the source's gate but are not included, waiting for a decision.
CREATE TABLE IF NOT EXISTS "order__trap" (
  "CustId" VARCHAR NOT NULL,
  "unit label" VARCHAR,
  _gate_batch BIGINT,
  _gate_since TIMESTAMP,
  PRIMARY KEY ("CustId")
);

-- Rows that broke a rule. A value that does not fit its type is kept as it came.
CREATE TABLE IF NOT EXISTS "order__quarantine" (
  "CustId" VARCHAR,
  "unit label" VARCHAR,
  _gate_rules VARCHAR,
  _gate_key VARCHAR,
  _gate_copy BIGINT,
  _gate_escaped VARCHAR,
  _gate_batch BIGINT,
  _gate_since TIMESTAMP,
  PRIMARY KEY (_gate_key, _gate_copy)
);

-- The rows of extract.sql go here. No value of the source can stop the copy.
CREATE TABLE IF NOT EXISTS "order__stage" (
  "CustId" VARCHAR,
  "unit label" VARCHAR,
  _gate_escaped VARCHAR
);

-- Columns that the spec has gained since the tables were made.
ALTER TABLE "order__all" ADD COLUMN IF NOT EXISTS "unit label" VARCHAR;
ALTER TABLE "order__trap" ADD COLUMN IF NOT EXISTS "unit label" VARCHAR;
ALTER TABLE "order__quarantine" ADD COLUMN IF NOT EXISTS "unit label" VARCHAR;

-- Tables of format version 1 become version 2.
UPDATE "gatec_feeds" SET format_version = 2 WHERE target = 'order' AND format_version = 1;

-- The live rows.
CREATE OR REPLACE VIEW "order" AS
SELECT "CustId", "unit label", "_gate_batch", "_gate_flags", "_gate_deleted_at"
FROM "order__all"
WHERE _gate_deleted_at IS NULL;
COMMIT;
