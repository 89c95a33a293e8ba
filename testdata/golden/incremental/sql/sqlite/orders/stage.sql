-- Written by gatec build for feed orders, to run on its target (sqlite). Change the spec, not this file.
-- Empties the stage before a copy. Once the copy has ended well, and only then, mark the stage whole:
--   INSERT INTO "gatec_overrides" VALUES ('orders', 'stage-is-whole');

BEGIN IMMEDIATE;

-- A target remembers the source table that fills it.
CREATE TEMPORARY TABLE "orders__batch" AS
SELECT CASE WHEN EXISTS (SELECT 1 FROM "gatec_memory"
      WHERE target = 'orders' AND topic = 'source' AND content <> 'erp: erp_orders')
    AND (EXISTS (SELECT 1 FROM "orders__all") OR EXISTS (SELECT 1 FROM "orders__trap")
      OR EXISTS (SELECT 1 FROM "orders__quarantine"))
    AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'accept-source')
    THEN 'another source table has filled the target; if erp: erp_orders is meant to, add the override accept-source' END AS error;

-- Stop if there is a reason to. Nothing has been changed so far.
SELECT error
FROM "orders__batch"
WHERE error IS NOT NULL;
CREATE TEMPORARY TABLE gatec_stop (error CONSTRAINT "the batch failed for the reason above, and changed nothing" CHECK (error IS NULL));
INSERT OR ROLLBACK INTO gatec_stop SELECT error FROM "orders__batch";
DROP TABLE gatec_stop;
DELETE FROM "gatec_memory" WHERE target = 'orders' AND topic = 'source' AND EXISTS (SELECT 1 FROM "orders__batch");
INSERT INTO "gatec_memory" (target, topic, content)
SELECT 'orders', 'source', 'erp: erp_orders' FROM (SELECT 1 AS one) AS o WHERE EXISTS (SELECT 1 FROM "orders__batch");

-- Until the copy has ended well, load.sql refuses the stage.
DELETE FROM "gatec_overrides" WHERE target = 'orders' AND override = 'stage-is-whole';
DROP TABLE IF EXISTS "orders__stage";
DROP TABLE IF EXISTS "orders__keys";

-- The rows of extract.sql go here. No value of the source can stop the copy.
CREATE TABLE IF NOT EXISTS "orders__stage" (
  "id",
  "status",
  "updated_at",
  _gate_escaped TEXT
);

-- The rows of keys.sql go here.
CREATE TABLE IF NOT EXISTS "orders__keys" (
  "id",
  "updated_at",
  _gate_escaped TEXT
);
DROP TABLE "orders__batch";
COMMIT;
