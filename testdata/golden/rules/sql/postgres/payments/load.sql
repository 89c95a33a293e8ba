-- Written by gatec build for feed payments, to run on its target (postgres). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard, first run: INSERT INTO "gatec_overrides" VALUES ('payments', 'allow-deletes');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET TIME ZONE 'UTC';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;

-- Wait for any other load of this target.
SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '.gatec.payments', 0));
LOCK TABLE "payments__stage";

-- What holds for the whole batch.
CREATE UNLOGGED TABLE "payments__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'payments') AS batch,
  (clock_timestamp() AT TIME ZONE 'UTC') AS started_at,
  CASE WHEN NOT EXISTS (SELECT 1 FROM "payments__all") AND NOT EXISTS (SELECT 1 FROM "payments__trap")
    AND NOT EXISTS (SELECT 1 FROM "payments__quarantine") THEN 1 ELSE 0 END AS is_first;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE UNLOGGED TABLE "payments__rows" (
  "id" bigint,
  "amount" numeric(12, 2),
  "postcode" text,
  "_gate_raw_id" text,
  "_gate_raw_amount" text
);

-- Convert what was staged in "payments__stage".
INSERT INTO "payments__rows" ("id", "amount", "postcode", "_gate_raw_id", "_gate_raw_amount")
SELECT s."_gate_typed_id", s."_gate_typed_amount", s."postcode", CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END,
  CASE WHEN s."_gate_typed_amount" IS NULL THEN s."amount" END
FROM (
  SELECT s."id", s."amount", s."postcode",
    -- As int, or null if the text is not exactly one.
    CASE WHEN length(s."id") < 1000 AND (s."id" COLLATE "C") ~ '^[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)$'
      THEN CASE WHEN s."id"::numeric BETWEEN -9223372036854775808 AND 9223372036854775807
        THEN s."id"::numeric::bigint END END AS "_gate_typed_id",
    -- As decimal(12, 2), or null if the text is not exactly one.
    CASE WHEN length(s."amount") < 1000
      AND (s."amount" COLLATE "C") ~ '^[+-]?(0*[0-9]{1,10}([.][0-9]{0,2}0*)?|[.][0-9]{1,2}0*)$'
      THEN s."amount"::numeric(12, 2) END AS "_gate_typed_amount"
  FROM "payments__stage" AS s
  OFFSET 0
) AS s;
ANALYZE "payments__rows" ("id");
SET LOCAL work_mem = '128MB';

-- The keys that come more than once.
CREATE UNLOGGED TABLE "payments__duplicates" AS
SELECT r."id" FROM "payments__rows" AS r WHERE r."id" IS NOT NULL GROUP BY r."id" HAVING COUNT(*) > 1;
ANALYZE "payments__duplicates" ("id");

-- Judge each row. One that is clean, and either unchanged or part of the first batch, needs no more and is left out.
CREATE UNLOGGED TABLE "payments__work" AS
WITH _gate_checked AS (
  SELECT s.*,
    -- The include half.
    CASE WHEN s."amount" < 0.00 OR s."amount" >= 1.00 THEN 1 ELSE 0 END AS _gate_included,
    -- rule plausible: abs(amount) < 10000 else quarantine
    CASE WHEN (CAST(s."amount" AS numeric) * sign(CAST(s."amount" AS numeric))) < CAST(10000 AS numeric)
      THEN 1 ELSE 0 END AS _gate_keeps_1,
    -- rule has_postcode: postcode is not null else flag
    CASE WHEN s."postcode" IS NOT NULL THEN 1 ELSE 0 END AS _gate_keeps_2,
    -- rule postcode_length: length(postcode) >= 5 and length(postcode) <= 8 else flag
    CASE WHEN CAST(length(s."postcode") AS numeric) >= CAST(5 AS numeric)
      AND CAST(length(s."postcode") AS numeric) <= CAST(8 AS numeric) THEN 1 ELSE 0 END AS _gate_keeps_3,
    CASE WHEN s."_gate_raw_id" IS NOT NULL OR s."_gate_raw_amount" IS NOT NULL THEN 1 ELSE 0 END AS _gate_invalid,
    CASE WHEN (s."id" IS NULL AND s."_gate_raw_id" IS NULL) OR (s."amount" IS NULL AND s."_gate_raw_amount" IS NULL)
      THEN 1 ELSE 0 END AS _gate_lacking,
    CASE WHEN d."id" IS NOT NULL THEN 1 ELSE 0 END AS _gate_duplicate,
    -- The stored row with this key. Is it the same, is it newer, and does today's spec let it be live?
    CASE WHEN t._gate_deleted_at IS NOT NULL THEN 'retired' WHEN t."id" IS NOT NULL THEN 'live' END AS _gate_stored,
    CASE WHEN (t."amount", t."postcode") IS NOT DISTINCT FROM (s."amount", s."postcode")
      THEN 1 ELSE 0 END AS _gate_same,
    CASE WHEN t."amount" IS NOT NULL AND (t."amount" < 0.00 OR t."amount" >= 1.00)
      AND CASE WHEN (CAST(t."amount" AS numeric) * sign(CAST(t."amount" AS numeric))) < CAST(10000 AS numeric)
        THEN 1 ELSE 0 END <> 0 THEN 1 ELSE 0 END AS _gate_passes,
    t._gate_flags AS _gate_old_flags,
    NULLIF(concat_ws(',', CASE WHEN t."postcode" IS NULL THEN 'has_postcode' END,
      CASE WHEN t."postcode" IS NOT NULL
        AND CASE WHEN CAST(length(t."postcode") AS numeric) >= CAST(5 AS numeric)
          AND CAST(length(t."postcode") AS numeric) <= CAST(8 AS numeric) THEN 1 ELSE 0 END = 0
        THEN 'postcode_length' END), '') AS _gate_due_flags
  FROM "payments__rows" AS s
  LEFT JOIN "payments__duplicates" AS d ON d."id" = s."id"
  LEFT JOIN "payments__all" AS t ON t."id" = s."id"
), _gate_judged AS (
  SELECT c.*,
    CASE
      WHEN c._gate_invalid = 1 OR c._gate_lacking = 1 OR c._gate_duplicate = 1 THEN 'quarantined'
      WHEN c._gate_included = 0 THEN 'trapped'
      WHEN c._gate_keeps_1 = 0 THEN 'quarantined'
      WHEN COALESCE(c._gate_stored, 'retired') <> 'live' THEN 'inserted'
      WHEN c._gate_same = 1 THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE
      WHEN c._gate_invalid = 1 OR c._gate_lacking = 1 OR c._gate_duplicate = 1
        THEN NULLIF(concat_ws(',', CASE WHEN c._gate_invalid = 1 THEN 'type' END,
          CASE WHEN c._gate_lacking = 1 THEN 'required' END,
          CASE WHEN c._gate_duplicate = 1 THEN 'duplicate-key' END), '')
      WHEN c._gate_included = 1
        THEN NULLIF(concat_ws(',', CASE WHEN c._gate_keeps_1 = 0 THEN 'plausible' END,
          CASE WHEN c._gate_keeps_2 = 0 THEN 'has_postcode' END,
          CASE WHEN c._gate_keeps_2 = 1 AND c._gate_keeps_3 = 0 THEN 'postcode_length' END), '')
    END AS _gate_rules
  FROM _gate_checked AS c
)
SELECT j.*, p._gate_since AS _gate_trapped_since, q._gate_since AS _gate_quarantined_since
FROM _gate_judged AS j
LEFT JOIN "payments__trap" AS p ON p."id" = j."id"
LEFT JOIN (
  SELECT q._gate_key, MIN(q._gate_since) AS _gate_since FROM "payments__quarantine" AS q GROUP BY q._gate_key
) AS q ON q._gate_key = substr(COALESCE(COALESCE(j."id"::text, j."_gate_raw_id"), 'null'), 1, 200)
WHERE j._gate_outcome <> CASE WHEN (SELECT is_first FROM "payments__batch") = 1 THEN 'inserted' ELSE 'unchanged' END
  OR j._gate_rules IS NOT NULL OR j._gate_old_flags IS NOT NULL;
ANALYZE "payments__work" ("id");

-- The live rows to retire, and those whose flags alone change.
CREATE UNLOGGED TABLE "payments__amended" AS
SELECT a."id", a._gate_fate, a._gate_flags
FROM (
  SELECT w."id",
    MAX(w._gate_old_flags) AS _gate_old_flags,
    CASE WHEN COUNT(CASE WHEN w._gate_passes = 0 THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0
      THEN 'evicted' ELSE 'reflagged' END AS _gate_fate,
    CASE WHEN COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) > 0 THEN MAX(w._gate_rules)
      ELSE NULLIF(concat_ws(',', MAX(w._gate_due_flags),
        CASE WHEN COUNT(CASE WHEN w._gate_outcome IN ('trapped', 'quarantined') THEN 1 END) > 0
          AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0 THEN 'held' END), '') END AS _gate_flags
  FROM "payments__work" AS w
  WHERE w._gate_stored = 'live'
  GROUP BY w."id"
  HAVING COUNT(CASE WHEN w._gate_outcome = 'updated' THEN 1 END) <= 0
) AS a
WHERE a._gate_fate <> 'reflagged' OR a._gate_flags IS DISTINCT FROM a._gate_old_flags
UNION ALL
SELECT t."id", 'gone' AS _gate_fate, NULL::text AS _gate_flags
FROM "payments__all" AS t
WHERE t._gate_deleted_at IS NULL AND NOT EXISTS (SELECT 1 FROM "payments__rows" AS x WHERE x."id" = t."id");

-- The quarantine as it will be.
CREATE UNLOGGED TABLE "payments__rejects" AS
SELECT q.*, ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."id", q."amount", q."postcode") AS _gate_copy
FROM (
  SELECT COALESCE(w."id"::text, w."_gate_raw_id") AS "id",
    COALESCE(w."amount"::text, w."_gate_raw_amount") AS "amount",
    w."postcode", w._gate_rules, NULL::text AS _gate_escaped,
    substr(COALESCE(COALESCE(w."id"::text, w."_gate_raw_id"), 'null'), 1, 200) AS _gate_key,
    COALESCE(w._gate_quarantined_since, (SELECT started_at FROM "payments__batch")) AS _gate_since
  FROM "payments__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
CREATE UNLOGGED TABLE "payments__summary" AS
SELECT (SELECT batch FROM "payments__batch") AS batch,
  (SELECT started_at FROM "payments__batch") AS started_at,
  'ok'::text AS status, 'full'::text AS mode, '4716048c002d64e8'::text AS fingerprint,
  CASE WHEN (SELECT is_first FROM "payments__batch") = 1
    OR COALESCE((SELECT fingerprint FROM "gatec_batches"
        WHERE target = 'payments' AND fingerprint IS NOT NULL
        ORDER BY batch DESC
        LIMIT 1), '') <> '4716048c002d64e8' THEN TRUE ELSE FALSE END AS backfill,
  n.extracted,
  c.inserted + CASE WHEN (SELECT is_first FROM "payments__batch") = 1
    THEN n.extracted - c.judged ELSE 0 END AS inserted,
  c.updated,
  c.unchanged + CASE WHEN (SELECT is_first FROM "payments__batch") = 0
    THEN n.extracted - c.judged ELSE 0 END AS unchanged,
  0 AS stale, c.trapped, c.quarantined, n.deleted, c.flagged, c.released, NULL::timestamp AS earliest_modified,
  c.trapped AS in_trap, c.quarantined AS in_quarantine, 0 AS discarded,
  ('{"type": ' || c.broke_1::text || ', "required": ' || c.broke_2::text || ', "duplicate-key": ' || c.broke_3::text
    || ', "plausible": ' || c.broke_4::text || ', "has_postcode": ' || c.broke_5::text || ', "postcode_length": '
    || c.broke_6::text || '}') AS violations,
  CASE
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_feeds"
        WHERE target = 'payments' AND feed = 'payments' AND key_columns = 'id' AND format_version = 2)
      THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (SELECT COUNT(*)
        FROM (
          SELECT attname::text AS column_name,
            lower(replace(replace(format_type(atttypid, atttypmod), ' without time zone', ''), ' ', '')) AS column_type
          FROM pg_attribute
          WHERE attrelid = to_regclass('"payments__all"') AND attnum > 0 AND NOT attisdropped
          OFFSET 0
        ) AS c
        WHERE (c.column_name || ' ' || c.column_type) IN ('id bigint', 'amount numeric(12,2)', 'postcode text')) < 3
      THEN 'the stored columns or types are not the spec''s; run gatec migrate'
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'payments' AND override = 'stage-is-whole')
      THEN 'the stage is not marked whole; use run.sh, or see stage.sql'
    WHEN n.deleted > 0 AND (n.deleted = n.live OR (n.deleted > 10 AND 100.0 * n.deleted > 50.0 * n.live))
      AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'payments' AND override = 'allow-deletes')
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
    COUNT(CASE WHEN w._gate_outcome IN ('inserted', 'updated', 'unchanged') AND w._gate_rules IS NOT NULL
      THEN 1 END) AS flagged,
    COUNT(CASE WHEN COALESCE(w._gate_trapped_since, w._gate_quarantined_since) IS NOT NULL
      AND (w._gate_outcome IN ('inserted', 'updated')
        OR (w._gate_outcome = 'unchanged' AND strpos((',' || w._gate_old_flags || ','), ',held,') > 0))
      THEN 1 END) AS released,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',type,') > 0 THEN 1 END) AS broke_1,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',required,') > 0 THEN 1 END) AS broke_2,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',duplicate-key,') > 0 THEN 1 END) AS broke_3,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',plausible,') > 0 THEN 1 END) AS broke_4,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',has_postcode,') > 0 THEN 1 END) AS broke_5,
    COUNT(CASE WHEN strpos((',' || w._gate_rules || ','), ',postcode_length,') > 0 THEN 1 END) AS broke_6
  FROM "payments__work" AS w
) AS c
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "payments__rows" AS w) AS extracted,
    (SELECT COUNT(*) FROM "payments__amended" AS a WHERE a._gate_fate <> 'reflagged') AS deleted,
    (SELECT COUNT(*) FROM "payments__all" AS t WHERE t._gate_deleted_at IS NULL) AS live
  OFFSET 0
) AS n;

-- Stop if there is a reason to. Nothing has been changed so far.
DO $$ DECLARE reason text := (SELECT error FROM "payments__summary");
BEGIN
  IF reason IS NOT NULL THEN RAISE EXCEPTION '%', reason; END IF;
END $$;

-- The first batch loads the rows that needed no more work.
INSERT INTO "payments__all" ("id", "amount", "postcode", _gate_batch)
SELECT w."id", w."amount", w."postcode", (SELECT batch FROM "payments__batch")
FROM "payments__rows" AS w
WHERE (SELECT is_first FROM "payments__batch") = 1 AND w."id" IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM "payments__work" AS x WHERE x."id" = w."id");
DO $$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = '"payments__all"'::regclass AND indisprimary) THEN
    ALTER TABLE "payments__all" ADD PRIMARY KEY ("id");
  END IF;
END $$;

-- Load the new rows.
INSERT INTO "payments__all" ("id", "amount", "postcode", _gate_batch, _gate_flags)
SELECT w."id", w."amount", w."postcode", (SELECT batch FROM "payments__batch"), w._gate_rules
FROM "payments__work" AS w
WHERE w._gate_outcome = 'inserted' AND w._gate_stored IS NULL;

-- Write the changed rows, and revive those that have come back.
UPDATE "payments__all" AS t
SET "amount" = w."amount", "postcode" = w."postcode", _gate_batch = (SELECT batch FROM "payments__batch"),
  _gate_flags = w._gate_rules, _gate_deleted_at = NULL::timestamp
FROM "payments__work" AS w
WHERE t."id" = w."id" AND w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored IS NOT NULL;

-- Retire rows, and change the flags of others.
UPDATE "payments__all" AS t
SET _gate_batch = (SELECT batch FROM "payments__batch"), _gate_deleted_at = (SELECT started_at FROM "payments__batch")
FROM "payments__amended" AS w
WHERE t."id" = w."id" AND w._gate_fate <> 'reflagged';
UPDATE "payments__all" AS t
SET _gate_flags = w._gate_flags
FROM "payments__amended" AS w
WHERE t."id" = w."id" AND w._gate_fate = 'reflagged';

-- Make the trap hold what this batch trapped.
DELETE FROM "payments__trap" AS t
WHERE NOT EXISTS (SELECT 1 FROM "payments__work" AS w
    WHERE w."id" = t."id" AND w._gate_outcome = 'trapped'
      AND (w."amount", w."postcode") IS NOT DISTINCT FROM (t."amount", t."postcode"));
INSERT INTO "payments__trap" ("id", "amount", "postcode", _gate_batch, _gate_since)
SELECT w."id", w."amount", w."postcode", (SELECT batch FROM "payments__batch"),
  COALESCE(w._gate_trapped_since, (SELECT started_at FROM "payments__batch"))
FROM "payments__work" AS w
LEFT JOIN "payments__trap" AS t ON t."id" = w."id"
WHERE w._gate_outcome = 'trapped' AND t."id" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "payments__quarantine" AS t
WHERE NOT EXISTS (SELECT 1 FROM "payments__rejects" AS w
    WHERE w._gate_key = t._gate_key AND w._gate_copy = t._gate_copy
      AND (w."id", w."amount", w."postcode", w._gate_rules, w._gate_escaped)
        IS NOT DISTINCT FROM (t."id", t."amount", t."postcode", t._gate_rules, t._gate_escaped));
INSERT INTO "payments__quarantine" (_gate_key, _gate_copy, "id", "amount", "postcode", _gate_rules, _gate_escaped,
  _gate_batch, _gate_since)
SELECT w._gate_key, w._gate_copy, w."id", w."amount", w."postcode", w._gate_rules, w._gate_escaped,
  (SELECT batch FROM "payments__batch"), w._gate_since
FROM "payments__rejects" AS w
LEFT JOIN "payments__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Log the batch, and leave nothing for the next one to find.
INSERT INTO "gatec_batches" (feed, target, batch, status, mode, backfill, started_at, extracted, inserted, updated,
  unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded, in_trap, in_quarantine, violations,
  earliest_modified, fingerprint, error, finished_at)
SELECT 'payments', 'payments', s.batch, s.status, s.mode, s.backfill, s.started_at, s.extracted, s.inserted, s.updated,
  s.unchanged, s.stale, s.trapped, s.quarantined, s.flagged, s.released, s.deleted, s.discarded, s.in_trap,
  s.in_quarantine, s.violations, s.earliest_modified, s.fingerprint, s.error, (clock_timestamp() AT TIME ZONE 'UTC')
FROM "payments__summary" AS s;
DELETE FROM "gatec_overrides" WHERE target = 'payments';
TRUNCATE "payments__stage";
DROP TABLE "payments__batch", "payments__rows", "payments__duplicates", "payments__work", "payments__amended",
  "payments__rejects", "payments__summary";
COMMIT;
