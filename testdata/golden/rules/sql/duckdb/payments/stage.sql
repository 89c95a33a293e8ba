-- Written by gatec build for feed payments, to run on its target (duckdb). Change the spec, not this file.
-- Empties the stage before a copy. Once the copy has ended well, and only then, mark the stage whole:
--   INSERT INTO "gatec_overrides" VALUES ('payments', 'stage-is-whole');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';
BEGIN;

-- A target remembers the source table that fills it.
CREATE TEMPORARY TABLE "payments__batch" AS
SELECT CASE WHEN EXISTS (SELECT 1 FROM "gatec_memory"
      WHERE target = 'payments' AND topic = 'source' AND content <> 'shop: shop_payments')
    AND (EXISTS (SELECT 1 FROM "payments__all") OR EXISTS (SELECT 1 FROM "payments__trap")
      OR EXISTS (SELECT 1 FROM "payments__quarantine"))
    AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'payments' AND override = 'accept-source')
    THEN 'another source table has filled the target; if shop: shop_payments is meant to, add the override accept-source' END AS error;

-- Stop if there is a reason to. Nothing has been changed so far.
SELECT error(s.error)
FROM "payments__batch" AS s
WHERE s.error IS NOT NULL;
DELETE FROM "gatec_memory" WHERE target = 'payments' AND topic = 'source';
INSERT INTO "gatec_memory" (target, topic, content)
SELECT 'payments', 'source', 'shop: shop_payments' FROM (SELECT 1 AS one) AS o;

-- Until the copy has ended well, load.sql refuses the stage.
DELETE FROM "gatec_overrides" WHERE target = 'payments' AND override = 'stage-is-whole';
DROP TABLE IF EXISTS "payments__stage";

-- The rows of extract.sql go here. No value of the source can stop the copy.
CREATE TABLE IF NOT EXISTS "payments__stage" (
  "id" VARCHAR,
  "amount" VARCHAR,
  "postcode" VARCHAR,
  _gate_escaped VARCHAR
);
DROP TABLE "payments__batch";
COMMIT;
