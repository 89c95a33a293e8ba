-- Written by gatec build for feed bills, to run on its target (postgres). Change the spec, not this file.
-- Empties the stage before a copy. Once the copy has ended well, and only then, mark the stage whole:
--   INSERT INTO "gatec_overrides" VALUES ('bills', 'stage-is-whole');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET TIME ZONE 'UTC';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;

-- Wait for any other load of this target.
SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '.gatec.bills', 0));

-- A target remembers the source table that fills it.
CREATE UNLOGGED TABLE "bills__batch" AS
SELECT CASE WHEN EXISTS (SELECT 1 FROM "gatec_memory"
      WHERE target = 'bills' AND topic = 'source' AND content <> 'shop: shop_bills')
    AND (EXISTS (SELECT 1 FROM "bills__all") OR EXISTS (SELECT 1 FROM "bills__trap")
      OR EXISTS (SELECT 1 FROM "bills__quarantine"))
    AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'bills' AND override = 'accept-source')
    THEN 'another source table has filled the target; if shop: shop_bills is meant to, add the override accept-source' END AS error;

-- Stop if there is a reason to. Nothing has been changed so far.
DO $$ DECLARE reason text := (SELECT error FROM "bills__batch");
BEGIN
  IF reason IS NOT NULL THEN RAISE EXCEPTION '%', reason; END IF;
END $$;
DELETE FROM "gatec_memory" WHERE target = 'bills' AND topic = 'source';
INSERT INTO "gatec_memory" (target, topic, content)
SELECT 'bills', 'source', 'shop: shop_bills' FROM (SELECT 1 AS one) AS o;

-- Until the copy has ended well, load.sql refuses the stage.
DELETE FROM "gatec_overrides" WHERE target = 'bills' AND override = 'stage-is-whole';
DROP TABLE IF EXISTS "bills__stage";

-- The rows of extract.sql go here. No value of the source can stop the copy.
CREATE UNLOGGED TABLE IF NOT EXISTS "bills__stage" (
  "ref" text COLLATE "C",
  "status" text,
  "amount" numeric(12, 2),
  "due" date
);
DROP TABLE "bills__batch";
COMMIT;
