-- Written by gatec build for feed consents, to run on its target (duckdb). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard, first run: INSERT INTO "gatec_overrides" VALUES ('consents', 'allow-deletes');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';
BEGIN;

-- What holds for the whole batch.
CREATE TEMPORARY TABLE "consents__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'consents') AS batch,
  make_timestamp(epoch_us(now())) AS started_at,
  CASE WHEN NOT EXISTS (SELECT 1 FROM "consents__all") AND NOT EXISTS (SELECT 1 FROM "consents__trap")
    AND NOT EXISTS (SELECT 1 FROM "consents__quarantine") THEN 1 ELSE 0 END AS is_first,
  CASE WHEN EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'consents' AND override = 'accept-stale')
    THEN 1 ELSE 0 END AS accepts_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "consents__versions" (
  "id" BIGINT,
  "agrees" BOOLEAN,
  "op" VARCHAR,
  "day" DATE,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_agrees" VARCHAR,
  "_gate_raw_day" VARCHAR,
  _gate_fault VARCHAR,
  _gate_escaped VARCHAR,
  _gate_requeued VARCHAR
);

-- The stored keys that the source now excludes.
CREATE TEMPORARY TABLE "consents__now_excluded" (
  "id" BIGINT
);

-- Convert what was staged in "consents__stage".
INSERT INTO "consents__versions" ("id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day",
  _gate_escaped)
SELECT s."_gate_typed_id", s."_gate_typed_agrees", s."op", s."_gate_typed_day",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END, CASE WHEN s."_gate_typed_agrees" IS NULL THEN s."agrees" END,
  CASE WHEN s."_gate_typed_day" IS NULL THEN s."day" END, s._gate_escaped
FROM (
  SELECT s."id", s."agrees", s."op", s."day", s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
      THEN TRY_CAST(s."id" AS BIGINT) END AS "_gate_typed_id",
    -- As bool, or null if the text is not exactly one.
    CASE
      WHEN lower((s."agrees" COLLATE "C")) IN ('true', 't', 'yes', 'y', '1') THEN TRUE
      WHEN lower((s."agrees" COLLATE "C")) IN ('false', 'f', 'no', 'n', '0') THEN FALSE
    END AS "_gate_typed_agrees",
    -- As date, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."day", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]00:00(:00([.]0+)?)?(Z|[+]00(:00)?)?)?')
      THEN TRY_CAST(left(s."day", 10) AS DATE) END AS "_gate_typed_day"
  FROM "consents__stage" AS s
) AS s;
INSERT INTO "consents__now_excluded" ("id")
SELECT CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT) END
FROM "consents__excluded" AS s;

-- The rows that earlier batches held, with their types.
CREATE TEMPORARY TABLE "consents__held" (
  "id" BIGINT,
  "agrees" BOOLEAN,
  "op" VARCHAR,
  "day" DATE,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_agrees" VARCHAR,
  "_gate_raw_day" VARCHAR,
  _gate_fault VARCHAR,
  _gate_escaped VARCHAR,
  _gate_reread VARCHAR
);
INSERT INTO "consents__held" ("id", "agrees", "op", "day")
SELECT p."id", p."agrees", p."op", p."day" FROM "consents__trap" AS p;
INSERT INTO "consents__held" ("id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day",
  _gate_escaped, _gate_fault, _gate_reread)
SELECT s."_gate_typed_id", s."_gate_typed_agrees", s."op", s."_gate_typed_day",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END, CASE WHEN s."_gate_typed_agrees" IS NULL THEN s."agrees" END,
  CASE WHEN s."_gate_typed_day" IS NULL THEN s."day" END, s._gate_escaped,
  CASE WHEN strpos((',' || s._gate_rules || ','), ',short-row,') > 0 THEN 'short-row' END,
  CASE WHEN strpos((',' || s._gate_rules || ','), ',duplicate-key,') > 0 THEN 'duplicate-key' END
FROM (
  SELECT s."id", s."agrees", s."op", s."day", s._gate_escaped, s._gate_rules,
    -- As int, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
      THEN TRY_CAST(s."id" AS BIGINT) END AS "_gate_typed_id",
    -- As bool, or null if the text is not exactly one.
    CASE
      WHEN lower((s."agrees" COLLATE "C")) IN ('true', 't', 'yes', 'y', '1') THEN TRUE
      WHEN lower((s."agrees" COLLATE "C")) IN ('false', 'f', 'no', 'n', '0') THEN FALSE
    END AS "_gate_typed_agrees",
    -- As date, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."day", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]00:00(:00([.]0+)?)?(Z|[+]00(:00)?)?)?')
      THEN TRY_CAST(left(s."day", 10) AS DATE) END AS "_gate_typed_day"
  FROM "consents__quarantine" AS s
) AS s;

-- Held rows that the source no longer has.
INSERT INTO "consents__versions" ("id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day",
  _gate_fault, _gate_escaped, _gate_requeued)
SELECT h."id", h."agrees", h."op", h."day", h."_gate_raw_id", h."_gate_raw_agrees", h."_gate_raw_day", h._gate_fault,
  h._gate_escaped, 'held'
FROM "consents__held" AS h
WHERE h."id" IS NOT NULL AND NOT EXISTS (SELECT 1 FROM "consents__now_excluded" AS x WHERE x."id" = h."id")
  AND NOT EXISTS (SELECT 1
    FROM (
      SELECT v."id", v."day", COUNT(*) AS _gate_holders FROM "consents__versions" AS v GROUP BY v."id", v."day"
    ) AS x
    WHERE x."id" = h."id" AND CASE WHEN h."day" > x."day" THEN 1 ELSE 0 END = 0);
INSERT INTO "consents__versions" ("id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day",
  _gate_fault, _gate_escaped, _gate_requeued)
SELECT h."id", h."agrees", h."op", h."day", h."_gate_raw_id", h."_gate_raw_agrees", h."_gate_raw_day", h._gate_fault,
  h._gate_escaped, 'held'
FROM (
  SELECT h."id", h."agrees", h."op", h."day", h."_gate_raw_id", h."_gate_raw_agrees", h."_gate_raw_day", h._gate_fault,
    h._gate_escaped
  FROM "consents__held" AS h
  WHERE h."id" IS NULL
  EXCEPT
  SELECT h."id", h."agrees", h."op", h."day", h."_gate_raw_id", h."_gate_raw_agrees", h."_gate_raw_day", h._gate_fault,
    h._gate_escaped
  FROM "consents__versions" AS h
  WHERE h."id" IS NULL
) AS h;

-- Judge the live rows by today's spec. Keep those that break it, or that have or need a flag.
CREATE TEMPORARY TABLE "consents__doubted" AS
SELECT c."id", c."agrees", c."op", c."day",
  CASE WHEN c._gate_lacking = 0 AND c._gate_included = 1 THEN 1 ELSE 0 END AS _gate_passes
FROM (
  SELECT s.*,
    -- The include half.
    CASE WHEN s."agrees" = TRUE THEN 1 ELSE 0 END AS _gate_included,
    CASE WHEN s."day" IS NULL OR ((s."op" IS NULL OR s."op" <> 'D') AND (s."agrees" IS NULL OR s."op" IS NULL))
      THEN 1 ELSE 0 END AS _gate_lacking,
    CASE WHEN s."op" = 'D' THEN 1 ELSE 0 END AS _gate_marker
  FROM "consents__all" AS s
  WHERE s._gate_deleted_at IS NULL
) AS c
WHERE c._gate_lacking = 1 OR c._gate_included = 0 OR c._gate_flags IS NOT NULL;

-- Such live rows that the source no longer has.
INSERT INTO "consents__versions" ("id", "agrees", "op", "day", _gate_requeued)
SELECT h."id", h."agrees", h."op", h."day", 'live'
FROM "consents__doubted" AS h
WHERE NOT EXISTS (SELECT 1 FROM "consents__now_excluded" AS x WHERE x."id" = h."id")
  AND NOT EXISTS (SELECT 1 FROM "consents__versions" AS x
    WHERE x."id" = h."id" AND CASE WHEN h._gate_passes = 0 AND h."day" > x."day" THEN 1 ELSE 0 END = 0);

-- The newest version of each key. Copies that are alike in every column count as one.
CREATE TEMPORARY TABLE "consents__rows" AS
SELECT DISTINCT s."id", s."agrees", s."op", s."day", s."_gate_raw_id", s."_gate_raw_agrees", s."_gate_raw_day", s._gate_fault,
  s._gate_escaped, s._gate_requeued
FROM (
  SELECT s."id", s."agrees", s."op", s."day", s."_gate_raw_id", s."_gate_raw_agrees", s."_gate_raw_day", s._gate_fault,
    s._gate_escaped, s._gate_requeued,
    CASE WHEN s."id" IS NOT NULL AND s."day" IS NOT NULL THEN 1 ELSE 0 END AS _gate_placed,
    RANK() OVER (
      PARTITION BY s."id", CASE WHEN s."id" IS NOT NULL AND s."day" IS NOT NULL THEN 1 ELSE 0 END ORDER BY s."day" DESC
    ) AS _gate_rank
  FROM "consents__versions" AS s
) AS s
WHERE s._gate_rank = 1 OR s._gate_placed = 0;

-- The keys that come more than once.
CREATE TEMPORARY TABLE "consents__duplicates" AS
SELECT r."id", COUNT(CASE WHEN r."day" IS NOT NULL THEN 1 END) AS _gate_timed
FROM "consents__rows" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;

-- Judge each row. One that is clean, and either unchanged or part of the first batch, needs no more and is left out.
CREATE TEMPORARY TABLE "consents__work" AS
WITH _gate_checked AS (
  SELECT s.*,
    -- The include half.
    CASE WHEN s."agrees" = TRUE THEN 1 ELSE 0 END AS _gate_included,
    CASE WHEN s."_gate_raw_id" IS NOT NULL OR s."_gate_raw_day" IS NOT NULL
      OR ((s."op" IS NULL OR s."op" <> 'D') AND (s."_gate_raw_agrees" IS NOT NULL OR s._gate_escaped IS NOT NULL))
      THEN 1 ELSE 0 END AS _gate_invalid,
    CASE WHEN (s."id" IS NULL AND s."_gate_raw_id" IS NULL) OR (s."day" IS NULL AND s."_gate_raw_day" IS NULL)
      OR ((s."op" IS NULL OR s."op" <> 'D')
        AND ((s."agrees" IS NULL AND s."_gate_raw_agrees" IS NULL) OR s."op" IS NULL))
      THEN 1 ELSE 0 END AS _gate_lacking,
    CASE WHEN d."id" IS NOT NULL AND d._gate_timed > 1 AND s."day" IS NOT NULL THEN 1 ELSE 0 END AS _gate_duplicate,
    CASE WHEN s."op" = 'D' THEN 1 ELSE 0 END AS _gate_marker,
    CASE WHEN d."id" IS NOT NULL THEN 1 ELSE 0 END AS _gate_crowded,
    -- The stored row with this key. Is it the same, is it newer, and does today's spec let it be live?
    CASE WHEN t._gate_deleted_at IS NOT NULL THEN 'retired' WHEN t."id" IS NOT NULL THEN 'live' END AS _gate_stored,
    CASE WHEN t."agrees" IS NOT DISTINCT FROM s."agrees" AND t."op" IS NOT DISTINCT FROM s."op"
      AND t."day" IS NOT DISTINCT FROM s."day" THEN 1 ELSE 0 END AS _gate_same,
    CASE WHEN t."day" > s."day" AND (SELECT accepts_stale FROM "consents__batch") = 0 THEN 1 ELSE 0 END AS _gate_behind,
    COALESCE(o._gate_passes, 1) AS _gate_passes,
    t._gate_flags AS _gate_old_flags
  FROM "consents__rows" AS s
  LEFT JOIN "consents__duplicates" AS d ON d."id" = s."id"
  LEFT JOIN "consents__all" AS t ON t."id" = s."id"
  LEFT JOIN "consents__doubted" AS o ON o."id" = s."id"
), _gate_judged AS (
  SELECT c.*,
    CASE
      WHEN c._gate_invalid = 1 OR c._gate_lacking = 1 OR c._gate_duplicate = 1 OR c._gate_fault IS NOT NULL
        THEN 'quarantined'
      WHEN c._gate_marker = 1 AND COALESCE(c._gate_stored, 'retired') <> 'live' THEN 'idle'
      WHEN c._gate_marker = 1 AND c._gate_behind = 1 THEN 'stale'
      WHEN c._gate_marker = 1 THEN 'deleting'
      WHEN c._gate_included = 0 THEN 'trapped'
      WHEN c._gate_behind = 1 THEN 'stale'
      WHEN COALESCE(c._gate_stored, 'retired') <> 'live' THEN 'inserted'
      WHEN c._gate_same = 1 THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE WHEN c._gate_invalid = 1 OR c._gate_lacking = 1 OR c._gate_duplicate = 1 OR c._gate_fault IS NOT NULL
      THEN NULLIF(concat_ws(',', CASE WHEN c._gate_invalid = 1 THEN 'type' END,
        CASE WHEN c._gate_lacking = 1 THEN 'required' END, CASE WHEN c._gate_duplicate = 1 THEN 'duplicate-key' END,
        c._gate_fault), '') END AS _gate_rules
  FROM _gate_checked AS c
)
SELECT j.*, p._gate_since AS _gate_trapped_since, q._gate_since AS _gate_quarantined_since
FROM _gate_judged AS j
LEFT JOIN "consents__trap" AS p ON p."id" = j."id"
LEFT JOIN (
  SELECT q._gate_key, MIN(q._gate_since) AS _gate_since FROM "consents__quarantine" AS q GROUP BY q._gate_key
) AS q ON q._gate_key = substr(COALESCE(COALESCE(CAST(j."id" AS VARCHAR), j."_gate_raw_id"), 'null'), 1, 200)
WHERE j._gate_outcome <> CASE WHEN (SELECT is_first FROM "consents__batch") = 1 THEN 'inserted' ELSE 'unchanged' END
  OR j._gate_crowded = 1 OR j._gate_old_flags IS NOT NULL;

-- The live rows to retire, and those whose flags alone change.
CREATE TEMPORARY TABLE "consents__amended" AS
SELECT a."id", a._gate_fate, a._gate_flags
FROM (
  SELECT w."id",
    MAX(w._gate_old_flags) AS _gate_old_flags,
    CASE WHEN COUNT(CASE WHEN w._gate_passes = 0 THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0
      THEN 'evicted' ELSE 'reflagged' END AS _gate_fate,
    CASE WHEN COUNT(CASE WHEN w._gate_outcome IN ('trapped', 'quarantined') AND w._gate_behind = 0
        AND w."day" IS NOT NULL THEN 1 END) > 0 AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0
      THEN 'held' END AS _gate_flags
  FROM "consents__work" AS w
  WHERE w._gate_stored = 'live'
  GROUP BY w."id"
  HAVING COUNT(CASE WHEN w._gate_outcome IN ('updated', 'deleting') THEN 1 END) <= 0
) AS a
WHERE a._gate_fate <> 'reflagged' OR a._gate_flags IS DISTINCT FROM a._gate_old_flags
UNION ALL
SELECT t."id", 'evicted' AS _gate_fate, CAST(NULL AS VARCHAR) AS _gate_flags
FROM "consents__all" AS t
WHERE t._gate_deleted_at IS NULL AND EXISTS (SELECT 1 FROM "consents__now_excluded" AS x WHERE x."id" = t."id")
  AND NOT EXISTS (SELECT 1 FROM "consents__rows" AS x WHERE x."id" = t."id");

-- The quarantine as it will be.
CREATE TEMPORARY TABLE "consents__rejects" AS
SELECT q.*, ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."id", q."agrees", q."op", q."day") AS _gate_copy
FROM (
  SELECT COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id") AS "id",
    COALESCE(CAST(w."agrees" AS VARCHAR), w."_gate_raw_agrees") AS "agrees",
    w."op",
    COALESCE(CAST(w."day" AS VARCHAR), w."_gate_raw_day") AS "day",
    w._gate_rules, w._gate_escaped,
    substr(COALESCE(COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id"), 'null'), 1, 200) AS _gate_key,
    COALESCE(w._gate_quarantined_since, (SELECT started_at FROM "consents__batch")) AS _gate_since
  FROM "consents__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
CREATE TEMPORARY TABLE "consents__summary" AS
SELECT (SELECT batch FROM "consents__batch") AS batch,
  (SELECT started_at FROM "consents__batch") AS started_at,
  CAST('ok' AS VARCHAR) AS status, CAST('full' AS VARCHAR) AS mode,
  CAST('ab83c5579e895dc7' AS VARCHAR) AS fingerprint,
  CASE WHEN (SELECT is_first FROM "consents__batch") = 1
    OR COALESCE((SELECT fingerprint FROM "gatec_batches"
        WHERE target = 'consents' AND fingerprint IS NOT NULL
        ORDER BY batch DESC
        LIMIT 1), '') <> 'ab83c5579e895dc7' THEN TRUE ELSE FALSE END AS backfill,
  n.extracted,
  c.inserted + CASE WHEN (SELECT is_first FROM "consents__batch") = 1
    THEN n.extracted - c.judged ELSE 0 END AS inserted,
  c.updated,
  c.unchanged + CASE WHEN (SELECT is_first FROM "consents__batch") = 0
    THEN n.extracted - c.judged ELSE 0 END AS unchanged,
  c.stale, c.trapped, c.quarantined, (n.deleted + c.markers) AS deleted, 0 AS flagged, c.released,
  CAST(c.earliest_modified AS timestamp) AS earliest_modified,
  c.in_trap, c.in_quarantine, 0 AS discarded,
  ('{"type": ' || CAST(c.broke_1 AS VARCHAR) || ', "required": ' || CAST(c.broke_2 AS VARCHAR) || ', "duplicate-key": '
    || CAST(c.broke_3 AS VARCHAR) || ', "short-row": ' || CAST(c.broke_4 AS VARCHAR) || '}') AS violations,
  CASE
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_feeds"
        WHERE target = 'consents' AND feed = 'consents' AND key_columns = 'id' AND format_version = 2)
      THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (SELECT COUNT(*)
        FROM (
          SELECT lower(column_name) AS column_name, lower(replace(data_type, ' ', '')) AS column_type
          FROM information_schema.columns
          WHERE lower(table_catalog) = lower(current_database()) AND lower(table_schema) = lower(current_schema()) AND lower(table_name) = lower('consents__all')
        ) AS c
        WHERE (c.column_name || ' ' || c.column_type) IN ('id bigint', 'agrees boolean', 'op varchar', 'day date')) < 4
      THEN 'the stored columns or types are not the spec''s; run gatec migrate'
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'consents' AND override = 'stage-is-whole')
      THEN 'the stage is not marked whole; use run.sh, or see stage.sql'
    WHEN (n.deleted + c.markers) > 0
      AND ((n.deleted + c.markers) = n.live
        OR ((n.deleted + c.markers) > 10 AND 100.0 * (n.deleted + c.markers) > 50.0 * n.live))
      AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'consents' AND override = 'allow-deletes')
      THEN ('the batch would retire ' || CAST((n.deleted + c.markers) AS VARCHAR) || ' of ' || CAST(n.live AS VARCHAR)
        || ' live rows, which the guard refuses; if that is meant, add the override allow-deletes')
  END AS error
FROM (
  SELECT COUNT(CASE WHEN w._gate_requeued IS NULL THEN 1 END) AS judged,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'trapped' THEN 1 END) AS trapped,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'quarantined' THEN 1 END) AS quarantined,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'inserted' THEN 1 END) AS inserted,
    COUNT(CASE WHEN w._gate_outcome = 'trapped' THEN 1 END) AS in_trap,
    COUNT(CASE WHEN w._gate_outcome = 'quarantined' THEN 1 END) AS in_quarantine,
    COUNT(CASE WHEN w._gate_outcome = 'deleting' THEN 1 END) AS markers,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'updated' THEN 1 END) AS updated,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome IN ('unchanged', 'idle') THEN 1 END) AS unchanged,
    COUNT(CASE WHEN w._gate_outcome = 'stale' THEN 1 END) AS stale,
    COUNT(CASE WHEN COALESCE(w._gate_trapped_since, w._gate_quarantined_since) IS NOT NULL
      AND (w._gate_requeued IS NULL OR w._gate_requeued <> 'live')
      AND (w._gate_outcome IN ('inserted', 'updated')
        OR (w._gate_outcome = 'unchanged' AND strpos((',' || w._gate_old_flags || ','), ',held,') > 0))
      THEN 1 END) AS released,
    MIN(CASE WHEN w._gate_requeued IS NULL AND COALESCE(w._gate_trapped_since, w._gate_quarantined_since) IS NULL
        AND (w._gate_outcome = 'updated' OR (w._gate_outcome = 'inserted' AND w._gate_stored IS NULL))
        THEN w."day" END) AS earliest_modified,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',type,') > 0
      THEN 1 END) AS broke_1,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',required,') > 0
      THEN 1 END) AS broke_2,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',duplicate-key,') > 0
      THEN 1 END) AS broke_3,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',short-row,') > 0
      THEN 1 END) AS broke_4
  FROM "consents__work" AS w
) AS c
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "consents__rows" AS w WHERE w._gate_requeued IS NULL) AS extracted,
    (SELECT COUNT(*) FROM "consents__amended" AS a WHERE a._gate_fate <> 'reflagged') AS deleted,
    (SELECT COUNT(*) FROM "consents__all" AS t WHERE t._gate_deleted_at IS NULL) AS live
) AS n;

-- Stop if there is a reason to. Nothing has been changed so far.
SELECT error(s.error)
FROM "consents__summary" AS s
WHERE s.error IS NOT NULL;

-- The first batch loads the rows that needed no more work.
INSERT INTO "consents__all" ("id", "agrees", "op", "day", _gate_batch)
SELECT w."id", w."agrees", w."op", w."day", (SELECT batch FROM "consents__batch")
FROM "consents__rows" AS w
WHERE (SELECT is_first FROM "consents__batch") = 1 AND w."id" IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM "consents__work" AS x WHERE x."id" = w."id");

-- Load the new rows.
INSERT INTO "consents__all" ("id", "agrees", "op", "day", _gate_batch, _gate_flags)
SELECT w."id", w."agrees", w."op", w."day", (SELECT batch FROM "consents__batch"), w._gate_rules
FROM "consents__work" AS w
WHERE w._gate_outcome = 'inserted' AND w._gate_stored IS NULL;

-- Write the changed rows, and revive those that have come back.
UPDATE "consents__all" AS t
SET "agrees" = w."agrees", "op" = w."op", "day" = w."day", _gate_batch = (SELECT batch FROM "consents__batch"),
  _gate_flags = w._gate_rules, _gate_deleted_at = CAST(NULL AS TIMESTAMP)
FROM "consents__work" AS w
WHERE t."id" = w."id" AND w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored IS NOT NULL;

-- Retire rows, and change the flags of others.
UPDATE "consents__all" AS t
SET _gate_batch = (SELECT batch FROM "consents__batch"), _gate_deleted_at = (SELECT started_at FROM "consents__batch")
FROM "consents__amended" AS w
WHERE t."id" = w."id" AND w._gate_fate <> 'reflagged';
UPDATE "consents__all" AS t
SET _gate_flags = w._gate_flags
FROM "consents__amended" AS w
WHERE t."id" = w."id" AND w._gate_fate = 'reflagged';

-- A tombstone keeps its marker's time, so that an older version cannot revive the row.
UPDATE "consents__all" AS t
SET "day" = w."day", _gate_batch = (SELECT batch FROM "consents__batch"),
  _gate_deleted_at = (SELECT started_at FROM "consents__batch")
FROM "consents__work" AS w
WHERE t."id" = w."id" AND w._gate_outcome = 'deleting';

-- Make the trap hold what this batch trapped.
DELETE FROM "consents__trap" AS t
WHERE NOT EXISTS (SELECT 1 FROM "consents__work" AS w
    WHERE w."id" = t."id" AND w._gate_outcome = 'trapped' AND w."agrees" IS NOT DISTINCT FROM t."agrees"
      AND w."op" IS NOT DISTINCT FROM t."op" AND w."day" IS NOT DISTINCT FROM t."day");
INSERT INTO "consents__trap" ("id", "agrees", "op", "day", _gate_batch, _gate_since)
SELECT w."id", w."agrees", w."op", w."day", (SELECT batch FROM "consents__batch"),
  COALESCE(w._gate_trapped_since, (SELECT started_at FROM "consents__batch"))
FROM "consents__work" AS w
LEFT JOIN "consents__trap" AS t ON t."id" = w."id"
WHERE w._gate_outcome = 'trapped' AND t."id" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "consents__quarantine" AS t
WHERE NOT EXISTS (SELECT 1 FROM "consents__rejects" AS w
    WHERE w._gate_key = t._gate_key AND w._gate_copy = t._gate_copy AND w."id" IS NOT DISTINCT FROM t."id"
      AND w."agrees" IS NOT DISTINCT FROM t."agrees" AND w."op" IS NOT DISTINCT FROM t."op"
      AND w."day" IS NOT DISTINCT FROM t."day" AND w._gate_rules IS NOT DISTINCT FROM t._gate_rules
      AND w._gate_escaped IS NOT DISTINCT FROM t._gate_escaped);
INSERT INTO "consents__quarantine" (_gate_key, _gate_copy, "id", "agrees", "op", "day", _gate_rules, _gate_escaped,
  _gate_batch, _gate_since)
SELECT w._gate_key, w._gate_copy, w."id", w."agrees", w."op", w."day", w._gate_rules, w._gate_escaped,
  (SELECT batch FROM "consents__batch"), w._gate_since
FROM "consents__rejects" AS w
LEFT JOIN "consents__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Log the batch, and leave nothing for the next one to find.
INSERT INTO "gatec_batches" (feed, target, batch, status, mode, backfill, started_at, extracted, inserted, updated,
  unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded, in_trap, in_quarantine, violations,
  earliest_modified, fingerprint, error, finished_at)
SELECT 'consents', 'consents', s.batch, s.status, s.mode, s.backfill, s.started_at, s.extracted, s.inserted, s.updated,
  s.unchanged, s.stale, s.trapped, s.quarantined, s.flagged, s.released, s.deleted, s.discarded, s.in_trap,
  s.in_quarantine, s.violations, s.earliest_modified, s.fingerprint, s.error, make_timestamp(epoch_us(now()))
FROM "consents__summary" AS s;
DELETE FROM "gatec_overrides" WHERE target = 'consents';
DELETE FROM "consents__stage";
DELETE FROM "consents__excluded";
DROP TABLE "consents__batch";
DROP TABLE "consents__versions";
DROP TABLE "consents__now_excluded";
DROP TABLE "consents__held";
DROP TABLE "consents__doubted";
DROP TABLE "consents__rows";
DROP TABLE "consents__duplicates";
DROP TABLE "consents__work";
DROP TABLE "consents__amended";
DROP TABLE "consents__rejects";
DROP TABLE "consents__summary";
COMMIT;
