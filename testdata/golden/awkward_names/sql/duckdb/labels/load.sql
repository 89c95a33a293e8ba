-- Written by gatec build for feed labels, to run on its target (duckdb). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard, first run: INSERT INTO "gatec_overrides" VALUES ('order', 'allow-deletes');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';
BEGIN;

-- What holds for the whole batch.
CREATE TEMPORARY TABLE "order__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'order') AS batch,
  make_timestamp(epoch_us(now())) AS started_at,
  CASE WHEN NOT EXISTS (SELECT 1 FROM "order__all") AND NOT EXISTS (SELECT 1 FROM "order__trap")
    AND NOT EXISTS (SELECT 1 FROM "order__quarantine") THEN 1 ELSE 0 END AS is_first;

-- The keys that come more than once.
CREATE TEMPORARY TABLE "order__duplicates" AS
SELECT r."CustId" FROM "order__stage" AS r WHERE r."CustId" IS NOT NULL GROUP BY r."CustId" HAVING COUNT(*) > 1;

-- Judge each row. One that is clean, and either unchanged or part of the first batch, needs no more and is left out.
CREATE TEMPORARY TABLE "order__work" AS
WITH _gate_checked AS (
  SELECT s.*,
    -- The include half.
    CASE WHEN s."unit label" IN ('d''or', 'x\') THEN 1 ELSE 0 END AS _gate_included,
    CASE WHEN s._gate_escaped IS NOT NULL THEN 1 ELSE 0 END AS _gate_invalid,
    CASE WHEN s."CustId" IS NULL THEN 1 ELSE 0 END AS _gate_lacking,
    CASE WHEN d."CustId" IS NOT NULL THEN 1 ELSE 0 END AS _gate_duplicate,
    -- The stored row with this key. Is it the same, is it newer, and does today's spec let it be live?
    CASE WHEN t._gate_deleted_at IS NOT NULL THEN 'retired' WHEN t."CustId" IS NOT NULL THEN 'live' END AS _gate_stored,
    CASE WHEN t."unit label" IS NOT DISTINCT FROM s."unit label" THEN 1 ELSE 0 END AS _gate_same,
    CASE WHEN t."unit label" IN ('d''or', 'x\') THEN 1 ELSE 0 END AS _gate_passes,
    t._gate_flags AS _gate_old_flags
  FROM "order__stage" AS s
  LEFT JOIN "order__duplicates" AS d ON d."CustId" = s."CustId"
  LEFT JOIN "order__all" AS t ON t."CustId" = s."CustId"
), _gate_judged AS (
  SELECT c.*,
    CASE
      WHEN c._gate_invalid = 1 OR c._gate_lacking = 1 OR c._gate_duplicate = 1 THEN 'quarantined'
      WHEN c._gate_included = 0 THEN 'trapped'
      WHEN COALESCE(c._gate_stored, 'retired') <> 'live' THEN 'inserted'
      WHEN c._gate_same = 1 THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE WHEN c._gate_invalid = 1 OR c._gate_lacking = 1 OR c._gate_duplicate = 1
      THEN NULLIF(concat_ws(',', CASE WHEN c._gate_invalid = 1 THEN 'type' END,
        CASE WHEN c._gate_lacking = 1 THEN 'required' END,
        CASE WHEN c._gate_duplicate = 1 THEN 'duplicate-key' END), '') END AS _gate_rules
  FROM _gate_checked AS c
)
SELECT j.*, p._gate_since AS _gate_trapped_since, q._gate_since AS _gate_quarantined_since
FROM _gate_judged AS j
LEFT JOIN "order__trap" AS p ON p."CustId" = j."CustId"
LEFT JOIN (
  SELECT q._gate_key, MIN(q._gate_since) AS _gate_since FROM "order__quarantine" AS q GROUP BY q._gate_key
) AS q ON q._gate_key = substr(COALESCE(j."CustId", 'null'), 1, 200)
WHERE j._gate_outcome <> CASE WHEN (SELECT is_first FROM "order__batch") = 1 THEN 'inserted' ELSE 'unchanged' END
  OR j._gate_old_flags IS NOT NULL;

-- The live rows to retire, and those whose flags alone change.
CREATE TEMPORARY TABLE "order__amended" AS
SELECT a."CustId", a._gate_fate, a._gate_flags
FROM (
  SELECT w."CustId",
    MAX(w._gate_old_flags) AS _gate_old_flags,
    CASE WHEN COUNT(CASE WHEN w._gate_passes = 0 THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0
      THEN 'evicted' ELSE 'reflagged' END AS _gate_fate,
    CASE WHEN COUNT(CASE WHEN w._gate_outcome IN ('trapped', 'quarantined') THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0 THEN 'held' END AS _gate_flags
  FROM "order__work" AS w
  WHERE w._gate_stored = 'live'
  GROUP BY w."CustId"
  HAVING COUNT(CASE WHEN w._gate_outcome = 'updated' THEN 1 END) <= 0
) AS a
WHERE a._gate_fate <> 'reflagged' OR a._gate_flags IS DISTINCT FROM a._gate_old_flags
UNION ALL
SELECT t."CustId", 'gone' AS _gate_fate, CAST(NULL AS VARCHAR) AS _gate_flags
FROM "order__all" AS t
WHERE t._gate_deleted_at IS NULL AND NOT EXISTS (SELECT 1 FROM "order__stage" AS x WHERE x."CustId" = t."CustId");

-- The quarantine as it will be.
CREATE TEMPORARY TABLE "order__rejects" AS
SELECT q.*, ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."CustId", q."unit label") AS _gate_copy
FROM (
  SELECT w."CustId", w."unit label", w._gate_rules, w._gate_escaped,
    substr(COALESCE(w."CustId", 'null'), 1, 200) AS _gate_key,
    COALESCE(w._gate_quarantined_since, (SELECT started_at FROM "order__batch")) AS _gate_since
  FROM "order__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
CREATE TEMPORARY TABLE "order__summary" AS
SELECT (SELECT batch FROM "order__batch") AS batch,
  (SELECT started_at FROM "order__batch") AS started_at,
  CAST('ok' AS VARCHAR) AS status, CAST('full' AS VARCHAR) AS mode,
  CAST('9d3cb1a1b211348c' AS VARCHAR) AS fingerprint,
  CASE WHEN (SELECT is_first FROM "order__batch") = 1
    OR COALESCE((SELECT fingerprint FROM "gatec_batches"
        WHERE target = 'order' AND fingerprint IS NOT NULL
        ORDER BY batch DESC
        LIMIT 1), '') <> '9d3cb1a1b211348c' THEN TRUE ELSE FALSE END AS backfill,
  n.extracted,
  c.inserted + CASE WHEN (SELECT is_first FROM "order__batch") = 1 THEN n.extracted - c.judged ELSE 0 END AS inserted,
  c.updated,
  c.unchanged + CASE WHEN (SELECT is_first FROM "order__batch") = 0 THEN n.extracted - c.judged ELSE 0 END AS unchanged,
  0 AS stale, c.trapped, c.quarantined, n.deleted, 0 AS flagged, c.released,
  CAST(NULL AS TIMESTAMP) AS earliest_modified,
  c.trapped AS in_trap, c.quarantined AS in_quarantine, 0 AS discarded,
  ('{"type": ' || CAST(c.broke_1 AS VARCHAR) || ', "required": ' || CAST(c.broke_2 AS VARCHAR) || ', "duplicate-key": '
    || CAST(c.broke_3 AS VARCHAR) || '}') AS violations,
  CASE
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_feeds"
        WHERE target = 'order' AND feed = 'labels' AND key_columns = 'CustId' AND format_version = 2)
      THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (SELECT COUNT(*)
        FROM (
          SELECT lower(column_name) AS column_name, lower(replace(data_type, ' ', '')) AS column_type
          FROM information_schema.columns
          WHERE lower(table_catalog) = lower(current_database()) AND lower(table_schema) = lower(current_schema()) AND lower(table_name) = lower('order__all')
        ) AS c
        WHERE (c.column_name || ' ' || c.column_type) IN ('custid varchar', 'unit label varchar')) < 2
      THEN 'the stored columns or types are not the spec''s; run gatec migrate'
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'order' AND override = 'stage-is-whole')
      THEN 'the stage is not marked whole; use run.sh, or see stage.sql'
    WHEN n.deleted > 0 AND (n.deleted = n.live OR (n.deleted > 10 AND 100.0 * n.deleted > 50.0 * n.live))
      AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'order' AND override = 'allow-deletes')
      THEN ('the batch would retire ' || CAST(n.deleted AS VARCHAR) || ' of ' || CAST(n.live AS VARCHAR)
        || ' live rows, which the guard refuses; if that is meant, add the override allow-deletes')
  END AS error
FROM (
  SELECT COUNT(*) AS judged,
    COUNT(CASE WHEN w._gate_outcome = 'trapped' THEN 1 END) AS trapped,
    COUNT(CASE WHEN w._gate_outcome = 'quarantined' THEN 1 END) AS quarantined,
    COUNT(CASE WHEN w._gate_outcome = 'inserted' THEN 1 END) AS inserted,
    COUNT(CASE WHEN w._gate_outcome = 'updated' THEN 1 END) AS updated,
    COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) AS unchanged,
    COUNT(CASE WHEN COALESCE(w._gate_trapped_since, w._gate_quarantined_since) IS NOT NULL
      AND (w._gate_outcome IN ('inserted', 'updated')
        OR (w._gate_outcome = 'unchanged' AND strpos((',' || w._gate_old_flags || ','), ',held,') > 0))
      THEN 1 END) AS released,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',type,') > 0 THEN 1 END) AS broke_1,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',required,') > 0 THEN 1 END) AS broke_2,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',duplicate-key,') > 0 THEN 1 END) AS broke_3
  FROM "order__work" AS w
) AS c
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "order__stage" AS w) AS extracted,
    (SELECT COUNT(*) FROM "order__amended" AS a WHERE a._gate_fate <> 'reflagged') AS deleted,
    (SELECT COUNT(*) FROM "order__all" AS t WHERE t._gate_deleted_at IS NULL) AS live
) AS n;

-- Stop if there is a reason to. Nothing has been changed so far.
SELECT error(s.error)
FROM "order__summary" AS s
WHERE s.error IS NOT NULL;

-- The first batch loads the rows that needed no more work.
INSERT INTO "order__all" ("CustId", "unit label", _gate_batch)
SELECT w."CustId", w."unit label", (SELECT batch FROM "order__batch")
FROM "order__stage" AS w
WHERE (SELECT is_first FROM "order__batch") = 1 AND w."CustId" IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM "order__work" AS x WHERE x."CustId" = w."CustId");

-- Load the new rows.
INSERT INTO "order__all" ("CustId", "unit label", _gate_batch, _gate_flags)
SELECT w."CustId", w."unit label", (SELECT batch FROM "order__batch"), w._gate_rules
FROM "order__work" AS w
WHERE w._gate_outcome = 'inserted' AND w._gate_stored IS NULL;

-- Write the changed rows, and revive those that have come back.
UPDATE "order__all" AS t
SET "unit label" = w."unit label", _gate_batch = (SELECT batch FROM "order__batch"), _gate_flags = w._gate_rules,
  _gate_deleted_at = CAST(NULL AS TIMESTAMP)
FROM "order__work" AS w
WHERE t."CustId" = w."CustId" AND w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored IS NOT NULL;

-- Retire rows, and change the flags of others.
UPDATE "order__all" AS t
SET _gate_batch = (SELECT batch FROM "order__batch"), _gate_deleted_at = (SELECT started_at FROM "order__batch")
FROM "order__amended" AS w
WHERE t."CustId" = w."CustId" AND w._gate_fate <> 'reflagged';
UPDATE "order__all" AS t
SET _gate_flags = w._gate_flags
FROM "order__amended" AS w
WHERE t."CustId" = w."CustId" AND w._gate_fate = 'reflagged';

-- Make the trap hold what this batch trapped.
DELETE FROM "order__trap" AS t
WHERE NOT EXISTS (SELECT 1 FROM "order__work" AS w
    WHERE w."CustId" = t."CustId" AND w._gate_outcome = 'trapped'
      AND w."unit label" IS NOT DISTINCT FROM t."unit label");
INSERT INTO "order__trap" ("CustId", "unit label", _gate_batch, _gate_since)
SELECT w."CustId", w."unit label", (SELECT batch FROM "order__batch"),
  COALESCE(w._gate_trapped_since, (SELECT started_at FROM "order__batch"))
FROM "order__work" AS w
LEFT JOIN "order__trap" AS t ON t."CustId" = w."CustId"
WHERE w._gate_outcome = 'trapped' AND t."CustId" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "order__quarantine" AS t
WHERE NOT EXISTS (SELECT 1 FROM "order__rejects" AS w
    WHERE w._gate_key = t._gate_key AND w._gate_copy = t._gate_copy AND w."CustId" IS NOT DISTINCT FROM t."CustId"
      AND w."unit label" IS NOT DISTINCT FROM t."unit label" AND w._gate_rules IS NOT DISTINCT FROM t._gate_rules
      AND w._gate_escaped IS NOT DISTINCT FROM t._gate_escaped);
INSERT INTO "order__quarantine" (_gate_key, _gate_copy, "CustId", "unit label", _gate_rules, _gate_escaped, _gate_batch,
  _gate_since)
SELECT w._gate_key, w._gate_copy, w."CustId", w."unit label", w._gate_rules, w._gate_escaped,
  (SELECT batch FROM "order__batch"), w._gate_since
FROM "order__rejects" AS w
LEFT JOIN "order__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Log the batch, and leave nothing for the next one to find.
INSERT INTO "gatec_batches" (feed, target, batch, status, mode, backfill, started_at, extracted, inserted, updated,
  unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded, in_trap, in_quarantine, violations,
  earliest_modified, fingerprint, error, finished_at)
SELECT 'labels', 'order', s.batch, s.status, s.mode, s.backfill, s.started_at, s.extracted, s.inserted, s.updated,
  s.unchanged, s.stale, s.trapped, s.quarantined, s.flagged, s.released, s.deleted, s.discarded, s.in_trap,
  s.in_quarantine, s.violations, s.earliest_modified, s.fingerprint, s.error, make_timestamp(epoch_us(now()))
FROM "order__summary" AS s;
DELETE FROM "gatec_overrides" WHERE target = 'order';
DELETE FROM "order__stage";
DROP TABLE "order__batch";
DROP TABLE "order__duplicates";
DROP TABLE "order__work";
DROP TABLE "order__amended";
DROP TABLE "order__rejects";
DROP TABLE "order__summary";
COMMIT;
