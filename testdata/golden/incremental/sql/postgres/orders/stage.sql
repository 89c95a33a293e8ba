-- Written by gatec build for feed orders, to run on its target (postgres). Change the spec, not this file.
-- Empties the stage before a copy. Once the copy has ended well, and only then, mark the stage whole:
--   INSERT INTO "gatec_overrides" VALUES ('orders', 'stage-is-whole');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET TIME ZONE 'UTC';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;

-- Wait for any other load of this target.
SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '.gatec.orders', 0));

-- A target remembers the source table that fills it.
CREATE UNLOGGED TABLE "orders__batch" AS
SELECT CASE WHEN EXISTS (SELECT 1 FROM "gatec_memory"
      WHERE target = 'orders' AND topic = 'source' AND content <> 'erp: erp_orders')
    AND (EXISTS (SELECT 1 FROM "orders__all") OR EXISTS (SELECT 1 FROM "orders__trap")
      OR EXISTS (SELECT 1 FROM "orders__quarantine"))
    AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'accept-source')
    THEN 'another source table has filled the target; if erp: erp_orders is meant to, add the override accept-source' END AS error;

-- Stop if there is a reason to. Nothing has been changed so far.
DO $$ DECLARE reason text := (SELECT error FROM "orders__batch");
BEGIN
  IF reason IS NOT NULL THEN RAISE EXCEPTION '%', reason; END IF;
END $$;
DELETE FROM "gatec_memory" WHERE target = 'orders' AND topic = 'source';
INSERT INTO "gatec_memory" (target, topic, content)
SELECT 'orders', 'source', 'erp: erp_orders' FROM (SELECT 1 AS one) AS o;

-- Until the copy has ended well, load.sql refuses the stage.
DELETE FROM "gatec_overrides" WHERE target = 'orders' AND override = 'stage-is-whole';
DROP TABLE IF EXISTS "orders__stage";
DROP TABLE IF EXISTS "orders__keys";

-- The rows of extract.sql go here. No value of the source can stop the copy.
CREATE UNLOGGED TABLE IF NOT EXISTS "orders__stage" (
  "id" text,
  "status" text,
  "updated_at" text
);

-- The rows of keys.sql go here.
CREATE UNLOGGED TABLE IF NOT EXISTS "orders__keys" (
  "id" text,
  "updated_at" text
);
DROP TABLE "orders__batch";
COMMIT;
