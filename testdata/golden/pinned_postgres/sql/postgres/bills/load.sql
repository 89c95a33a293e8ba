-- Written by gatec build for feed bills, to run on its target (postgres). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard, first run: INSERT INTO "gatec_overrides" VALUES ('bills', 'allow-deletes');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET TIME ZONE 'UTC';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;

-- Wait for any other load of this target.
SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '.gatec.bills', 0));
LOCK TABLE "bills__stage";

-- What holds for the whole batch.
CREATE UNLOGGED TABLE "bills__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'bills') AS batch,
  (clock_timestamp() AT TIME ZONE 'UTC') AS started_at,
  CASE WHEN NOT EXISTS (SELECT 1 FROM "bills__all") AND NOT EXISTS (SELECT 1 FROM "bills__trap")
    AND NOT EXISTS (SELECT 1 FROM "bills__quarantine") THEN 1 ELSE 0 END AS is_first;
ANALYZE "bills__stage" ("ref");
SET LOCAL work_mem = '128MB';

-- The keys that come more than once.
CREATE UNLOGGED TABLE "bills__duplicates" AS
SELECT r."ref" FROM "bills__stage" AS r WHERE r."ref" IS NOT NULL GROUP BY r."ref" HAVING COUNT(*) > 1;
ANALYZE "bills__duplicates" ("ref");

-- Judge each row. One that is clean, and either unchanged or part of the first batch, needs no more and is left out.
CREATE UNLOGGED TABLE "bills__work" AS
WITH _gate_checked AS (
  SELECT s.*,
    -- The include half.
    CASE WHEN s."status" IN ('paid', 'sent') THEN 1 ELSE 0 END AS _gate_included,
    CASE WHEN octet_length(s."ref") > 2000 OR s."amount" = 'NaN'
      OR s."due" NOT BETWEEN DATE '0001-01-01' AND DATE '9999-12-31' THEN 1 ELSE 0 END AS _gate_invalid,
    CASE WHEN s."ref" IS NULL OR s."amount" IS NULL OR s."due" IS NULL THEN 1 ELSE 0 END AS _gate_lacking,
    CASE WHEN d."ref" IS NOT NULL THEN 1 ELSE 0 END AS _gate_duplicate,
    -- The stored row with this key. Is it the same, is it newer, and does today's spec let it be live?
    CASE WHEN t._gate_deleted_at IS NOT NULL THEN 'retired' WHEN t."ref" IS NOT NULL THEN 'live' END AS _gate_stored,
    CASE WHEN (t."status", t."amount", t."due") IS NOT DISTINCT FROM (s."status", s."amount", s."due")
      THEN 1 ELSE 0 END AS _gate_same,
    CASE WHEN t."amount" IS NOT NULL AND t."due" IS NOT NULL AND t."status" IN ('paid', 'sent')
      THEN 1 ELSE 0 END AS _gate_passes,
    t._gate_flags AS _gate_old_flags
  FROM "bills__stage" AS s
  LEFT JOIN "bills__duplicates" AS d ON d."ref" = s."ref"
  LEFT JOIN "bills__all" AS t ON t."ref" = s."ref"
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
LEFT JOIN "bills__trap" AS p ON p."ref" = j."ref"
LEFT JOIN (
  SELECT q._gate_key, MIN(q._gate_since) AS _gate_since FROM "bills__quarantine" AS q GROUP BY q._gate_key
) AS q ON q._gate_key = substr(COALESCE(j."ref", 'null'), 1, 200)
WHERE j._gate_outcome <> CASE WHEN (SELECT is_first FROM "bills__batch") = 1 THEN 'inserted' ELSE 'unchanged' END
  OR j._gate_old_flags IS NOT NULL;
ANALYZE "bills__work" ("ref");

-- The live rows to retire, and those whose flags alone change.
CREATE UNLOGGED TABLE "bills__amended" AS
SELECT a."ref", a._gate_fate, a._gate_flags
FROM (
  SELECT w."ref",
    MAX(w._gate_old_flags) AS _gate_old_flags,
    CASE WHEN COUNT(CASE WHEN w._gate_passes = 0 THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0
      THEN 'evicted' ELSE 'reflagged' END AS _gate_fate,
    CASE WHEN COUNT(CASE WHEN w._gate_outcome IN ('trapped', 'quarantined') THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0 THEN 'held' END AS _gate_flags
  FROM "bills__work" AS w
  WHERE w._gate_stored = 'live'
  GROUP BY w."ref"
  HAVING COUNT(CASE WHEN w._gate_outcome = 'updated' THEN 1 END) <= 0
) AS a
WHERE a._gate_fate <> 'reflagged' OR a._gate_flags IS DISTINCT FROM a._gate_old_flags
UNION ALL
SELECT t."ref", 'gone' AS _gate_fate, NULL::text AS _gate_flags
FROM "bills__all" AS t
WHERE t._gate_deleted_at IS NULL AND NOT EXISTS (SELECT 1 FROM "bills__stage" AS x WHERE x."ref" = t."ref");

-- The quarantine as it will be.
CREATE UNLOGGED TABLE "bills__rejects" AS
SELECT q.*, ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."ref", q."status", q."amount", q."due") AS _gate_copy
FROM (
  SELECT w."ref", w."status", w."amount"::text AS "amount", w."due"::text AS "due", w._gate_rules,
    NULL::text AS _gate_escaped,
    substr(COALESCE(w."ref", 'null'), 1, 200) AS _gate_key,
    COALESCE(w._gate_quarantined_since, (SELECT started_at FROM "bills__batch")) AS _gate_since
  FROM "bills__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
CREATE UNLOGGED TABLE "bills__summary" AS
SELECT (SELECT batch FROM "bills__batch") AS batch,
  (SELECT started_at FROM "bills__batch") AS started_at,
  'ok'::text AS status, 'full'::text AS mode, '893df96b9c64a8e8'::text AS fingerprint,
  CASE WHEN (SELECT is_first FROM "bills__batch") = 1
    OR COALESCE((SELECT fingerprint FROM "gatec_batches"
        WHERE target = 'bills' AND fingerprint IS NOT NULL
        ORDER BY batch DESC
        LIMIT 1), '') <> '893df96b9c64a8e8' THEN TRUE ELSE FALSE END AS backfill,
  n.extracted,
  c.inserted + CASE WHEN (SELECT is_first FROM "bills__batch") = 1 THEN n.extracted - c.judged ELSE 0 END AS inserted,
  c.updated,
  c.unchanged + CASE WHEN (SELECT is_first FROM "bills__batch") = 0 THEN n.extracted - c.judged ELSE 0 END AS unchanged,
  0 AS stale, c.trapped, c.quarantined, n.deleted, 0 AS flagged, c.released, NULL::timestamp AS earliest_modified,
  c.trapped AS in_trap, c.quarantined AS in_quarantine, 0 AS discarded,
  ('{"type": ' || c.broke_1::text || ', "required": ' || c.broke_2::text || ', "duplicate-key": ' || c.broke_3::text
    || '}') AS violations,
  CASE
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_feeds"
        WHERE target = 'bills' AND feed = 'bills' AND key_columns = 'ref' AND format_version = 2)
      THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (SELECT COUNT(*)
        FROM (
          SELECT attname::text AS column_name,
            lower(replace(replace(format_type(atttypid, atttypmod), ' without time zone', ''), ' ', '')) AS column_type
          FROM pg_attribute
          WHERE attrelid = to_regclass('"bills__all"') AND attnum > 0 AND NOT attisdropped
          OFFSET 0
        ) AS c
        WHERE (c.column_name || ' ' || c.column_type) IN ('ref text', 'status text', 'amount numeric(12,2)',
            'due date')) < 4 THEN 'the stored columns or types are not the spec''s; run gatec migrate'
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'bills' AND override = 'stage-is-whole')
      THEN 'the stage is not marked whole; use run.sh, or see stage.sql'
    WHEN n.deleted > 0 AND (n.deleted = n.live OR (n.deleted > 10 AND 100.0 * n.deleted > 50.0 * n.live))
      AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'bills' AND override = 'allow-deletes')
      THEN ('the batch would retire ' || n.deleted::text || ' of ' || n.live::text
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
  FROM "bills__work" AS w
) AS c
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "bills__stage" AS w) AS extracted,
    (SELECT COUNT(*) FROM "bills__amended" AS a WHERE a._gate_fate <> 'reflagged') AS deleted,
    (SELECT COUNT(*) FROM "bills__all" AS t WHERE t._gate_deleted_at IS NULL) AS live
  OFFSET 0
) AS n;

-- Stop if there is a reason to. Nothing has been changed so far.
DO $$ DECLARE reason text := (SELECT error FROM "bills__summary");
BEGIN
  IF reason IS NOT NULL THEN RAISE EXCEPTION '%', reason; END IF;
END $$;

-- The first batch loads the rows that needed no more work.
INSERT INTO "bills__all" ("ref", "status", "amount", "due", _gate_batch)
SELECT w."ref", w."status", w."amount", w."due", (SELECT batch FROM "bills__batch")
FROM "bills__stage" AS w
WHERE (SELECT is_first FROM "bills__batch") = 1 AND w."ref" IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM "bills__work" AS x WHERE x."ref" = w."ref");
DO $$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = '"bills__all"'::regclass AND indisprimary) THEN
    ALTER TABLE "bills__all" ADD PRIMARY KEY ("ref");
  END IF;
END $$;

-- Load the new rows.
INSERT INTO "bills__all" ("ref", "status", "amount", "due", _gate_batch, _gate_flags)
SELECT w."ref", w."status", w."amount", w."due", (SELECT batch FROM "bills__batch"), w._gate_rules
FROM "bills__work" AS w
WHERE w._gate_outcome = 'inserted' AND w._gate_stored IS NULL;

-- Write the changed rows, and revive those that have come back.
UPDATE "bills__all" AS t
SET "status" = w."status", "amount" = w."amount", "due" = w."due", _gate_batch = (SELECT batch FROM "bills__batch"),
  _gate_flags = w._gate_rules, _gate_deleted_at = NULL::timestamp
FROM "bills__work" AS w
WHERE t."ref" = w."ref" AND w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored IS NOT NULL;

-- Retire rows, and change the flags of others.
UPDATE "bills__all" AS t
SET _gate_batch = (SELECT batch FROM "bills__batch"), _gate_deleted_at = (SELECT started_at FROM "bills__batch")
FROM "bills__amended" AS w
WHERE t."ref" = w."ref" AND w._gate_fate <> 'reflagged';
UPDATE "bills__all" AS t
SET _gate_flags = w._gate_flags
FROM "bills__amended" AS w
WHERE t."ref" = w."ref" AND w._gate_fate = 'reflagged';

-- Make the trap hold what this batch trapped.
DELETE FROM "bills__trap" AS t
WHERE NOT EXISTS (SELECT 1 FROM "bills__work" AS w
    WHERE w."ref" = t."ref" AND w._gate_outcome = 'trapped'
      AND (w."status", w."amount", w."due") IS NOT DISTINCT FROM (t."status", t."amount", t."due"));
INSERT INTO "bills__trap" ("ref", "status", "amount", "due", _gate_batch, _gate_since)
SELECT w."ref", w."status", w."amount", w."due", (SELECT batch FROM "bills__batch"),
  COALESCE(w._gate_trapped_since, (SELECT started_at FROM "bills__batch"))
FROM "bills__work" AS w
LEFT JOIN "bills__trap" AS t ON t."ref" = w."ref"
WHERE w._gate_outcome = 'trapped' AND t."ref" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "bills__quarantine" AS t
WHERE NOT EXISTS (SELECT 1 FROM "bills__rejects" AS w
    WHERE w._gate_key = t._gate_key AND w._gate_copy = t._gate_copy
      AND (w."ref", w."status", w."amount", w."due", w._gate_rules, w._gate_escaped)
        IS NOT DISTINCT FROM (t."ref", t."status", t."amount", t."due", t._gate_rules, t._gate_escaped));
INSERT INTO "bills__quarantine" (_gate_key, _gate_copy, "ref", "status", "amount", "due", _gate_rules, _gate_escaped,
  _gate_batch, _gate_since)
SELECT w._gate_key, w._gate_copy, w."ref", w."status", w."amount", w."due", w._gate_rules, w._gate_escaped,
  (SELECT batch FROM "bills__batch"), w._gate_since
FROM "bills__rejects" AS w
LEFT JOIN "bills__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Log the batch, and leave nothing for the next one to find.
INSERT INTO "gatec_batches" (feed, target, batch, status, mode, backfill, started_at, extracted, inserted, updated,
  unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded, in_trap, in_quarantine, violations,
  earliest_modified, fingerprint, error, finished_at)
SELECT 'bills', 'bills', s.batch, s.status, s.mode, s.backfill, s.started_at, s.extracted, s.inserted, s.updated,
  s.unchanged, s.stale, s.trapped, s.quarantined, s.flagged, s.released, s.deleted, s.discarded, s.in_trap,
  s.in_quarantine, s.violations, s.earliest_modified, s.fingerprint, s.error, (clock_timestamp() AT TIME ZONE 'UTC')
FROM "bills__summary" AS s;
DELETE FROM "gatec_overrides" WHERE target = 'bills';
TRUNCATE "bills__stage";
DROP TABLE "bills__batch", "bills__duplicates", "bills__work", "bills__amended", "bills__rejects", "bills__summary";
COMMIT;
