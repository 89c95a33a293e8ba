-- Written by gatec build for feed orders, to run on its target (duckdb). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard, first run: INSERT INTO "gatec_overrides" VALUES ('orders', 'allow-deletes');

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';
BEGIN;

-- What holds for the whole batch.
CREATE TEMPORARY TABLE "orders__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'orders') AS batch,
  make_timestamp(epoch_us(now())) AS started_at,
  CASE WHEN NOT EXISTS (SELECT 1 FROM "orders__all") AND NOT EXISTS (SELECT 1 FROM "orders__trap")
    AND NOT EXISTS (SELECT 1 FROM "orders__quarantine") THEN 1 ELSE 0 END AS is_first,
  CASE WHEN EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'accept-stale')
    THEN 1 ELSE 0 END AS accepts_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "orders__rows" (
  "id" BIGINT,
  "status" VARCHAR,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_fault VARCHAR,
  _gate_escaped VARCHAR,
  _gate_requeued VARCHAR
);

-- The keys that the source has, when the batch holds only its recent rows.
CREATE TEMPORARY TABLE "orders__present" (
  "id" BIGINT,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_escaped VARCHAR
);

-- Convert what was staged in "orders__keys".
INSERT INTO "orders__present" ("id", "updated_at", "_gate_raw_id", "_gate_raw_updated_at", _gate_escaped)
SELECT s."_gate_typed_id", s."_gate_typed_updated_at", CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END,
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END, s._gate_escaped
FROM (
  SELECT s."id", s."updated_at", s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
      THEN TRY_CAST(s."id" AS BIGINT) END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
          THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) END
    END AS "_gate_typed_updated_at"
  FROM "orders__keys" AS s
) AS s;

-- Convert what was staged in "orders__stage".
INSERT INTO "orders__rows" ("id", "status", "updated_at", "_gate_raw_id", "_gate_raw_updated_at", _gate_escaped)
SELECT s."_gate_typed_id", s."status", s."_gate_typed_updated_at", CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END,
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END, s._gate_escaped
FROM (
  SELECT s."id", s."status", s."updated_at", s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
      THEN TRY_CAST(s."id" AS BIGINT) END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
          THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) END
    END AS "_gate_typed_updated_at"
  FROM "orders__stage" AS s
) AS s;

-- The rows that earlier batches held, with their types.
CREATE TEMPORARY TABLE "orders__held" (
  "id" BIGINT,
  "status" VARCHAR,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_fault VARCHAR,
  _gate_escaped VARCHAR,
  _gate_reread VARCHAR
);
INSERT INTO "orders__held" ("id", "status", "updated_at")
SELECT p."id", p."status", p."updated_at" FROM "orders__trap" AS p;
INSERT INTO "orders__held" ("id", "status", "updated_at", "_gate_raw_id", "_gate_raw_updated_at", _gate_escaped,
  _gate_fault, _gate_reread)
SELECT s."_gate_typed_id", s."status", s."_gate_typed_updated_at", CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END,
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END, s._gate_escaped,
  CASE WHEN strpos((',' || s._gate_rules || ','), ',short-row,') > 0 THEN 'short-row' END,
  CASE WHEN strpos((',' || s._gate_rules || ','), ',duplicate-key,') > 0 THEN 'duplicate-key' END
FROM (
  SELECT s."id", s."status", s."updated_at", s._gate_escaped, s._gate_rules,
    -- As int, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
      THEN TRY_CAST(s."id" AS BIGINT) END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
          THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) END
    END AS "_gate_typed_updated_at"
  FROM "orders__quarantine" AS s
) AS s;

-- Held rows that the source still has, but did not send again.
INSERT INTO "orders__rows" ("id", "status", "updated_at", "_gate_raw_id", "_gate_raw_updated_at", _gate_fault,
  _gate_escaped, _gate_requeued)
SELECT h."id", h."status", h."updated_at", h."_gate_raw_id", h."_gate_raw_updated_at", h._gate_fault, h._gate_escaped,
  'held'
FROM "orders__held" AS h
WHERE h."id" IS NOT NULL AND NOT EXISTS (SELECT 1 FROM "orders__rows" AS x WHERE x."id" = h."id")
  AND EXISTS (SELECT 1 FROM "orders__present" AS x WHERE x."id" = h."id");

-- Judge the live rows by today's spec. Keep those that break it, or that have or need a flag.
CREATE TEMPORARY TABLE "orders__doubted" AS
SELECT c."id", c."status", c."updated_at",
  CASE WHEN c._gate_lacking = 0 AND c._gate_included = 1 THEN 1 ELSE 0 END AS _gate_passes
FROM (
  SELECT s.*,
    -- The include half.
    CASE WHEN s."status" IN ('paid', 'sent') THEN 1 ELSE 0 END AS _gate_included,
    CASE WHEN s."updated_at" IS NULL THEN 1 ELSE 0 END AS _gate_lacking
  FROM "orders__all" AS s
  WHERE s._gate_deleted_at IS NULL
) AS c
WHERE c._gate_lacking = 1 OR c._gate_included = 0 OR c._gate_flags IS NOT NULL;

-- Such live rows that the source still has, but did not send again.
INSERT INTO "orders__rows" ("id", "status", "updated_at", _gate_requeued)
SELECT h."id", h."status", h."updated_at", 'live'
FROM "orders__doubted" AS h
WHERE NOT EXISTS (SELECT 1 FROM "orders__rows" AS x WHERE x."id" = h."id")
  AND EXISTS (SELECT 1 FROM "orders__present" AS x WHERE x."id" = h."id");

-- The keys that come more than once.
CREATE TEMPORARY TABLE "orders__duplicates" AS
SELECT r."id" FROM "orders__rows" AS r WHERE r."id" IS NOT NULL GROUP BY r."id" HAVING COUNT(*) > 1;

-- Judge each row. One that is clean, and either unchanged or part of the first batch, needs no more and is left out.
CREATE TEMPORARY TABLE "orders__work" AS
WITH _gate_checked AS (
  SELECT s.*,
    -- The include half.
    CASE WHEN s."status" IN ('paid', 'sent') THEN 1 ELSE 0 END AS _gate_included,
    CASE WHEN s."_gate_raw_id" IS NOT NULL OR s."_gate_raw_updated_at" IS NOT NULL OR s._gate_escaped IS NOT NULL
      THEN 1 ELSE 0 END AS _gate_invalid,
    CASE WHEN (s."id" IS NULL AND s."_gate_raw_id" IS NULL)
      OR (s."updated_at" IS NULL AND s."_gate_raw_updated_at" IS NULL) THEN 1 ELSE 0 END AS _gate_lacking,
    CASE WHEN d."id" IS NOT NULL THEN 1 ELSE 0 END AS _gate_duplicate,
    -- The stored row with this key. Is it the same, is it newer, and does today's spec let it be live?
    CASE WHEN t._gate_deleted_at IS NOT NULL THEN 'retired' WHEN t."id" IS NOT NULL THEN 'live' END AS _gate_stored,
    CASE WHEN t."status" IS NOT DISTINCT FROM s."status" AND t."updated_at" IS NOT DISTINCT FROM s."updated_at"
      THEN 1 ELSE 0 END AS _gate_same,
    CASE WHEN t._gate_deleted_at IS NULL AND t."updated_at" > s."updated_at"
      AND (SELECT accepts_stale FROM "orders__batch") = 0 THEN 1 ELSE 0 END AS _gate_behind,
    COALESCE(o._gate_passes, 1) AS _gate_passes,
    t._gate_flags AS _gate_old_flags
  FROM "orders__rows" AS s
  LEFT JOIN "orders__duplicates" AS d ON d."id" = s."id"
  LEFT JOIN "orders__all" AS t ON t."id" = s."id"
  LEFT JOIN "orders__doubted" AS o ON o."id" = s."id"
), _gate_judged AS (
  SELECT c.*,
    CASE
      WHEN c._gate_invalid = 1 OR c._gate_lacking = 1 OR c._gate_duplicate = 1 OR c._gate_fault IS NOT NULL
        THEN 'quarantined'
      WHEN c._gate_included = 0 THEN 'trapped'
      WHEN c._gate_behind = 1 AND c._gate_passes = 1 THEN 'stale'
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
LEFT JOIN "orders__trap" AS p ON p."id" = j."id"
LEFT JOIN (
  SELECT q._gate_key, MIN(q._gate_since) AS _gate_since FROM "orders__quarantine" AS q GROUP BY q._gate_key
) AS q ON q._gate_key = substr(COALESCE(COALESCE(CAST(j."id" AS VARCHAR), j."_gate_raw_id"), 'null'), 1, 200)
WHERE j._gate_outcome <> CASE WHEN (SELECT is_first FROM "orders__batch") = 1 THEN 'inserted' ELSE 'unchanged' END
  OR j._gate_old_flags IS NOT NULL;

-- The live rows to retire, and those whose flags alone change.
CREATE TEMPORARY TABLE "orders__amended" AS
SELECT a."id", a._gate_fate, a._gate_flags
FROM (
  SELECT w."id",
    MAX(w._gate_old_flags) AS _gate_old_flags,
    CASE WHEN COUNT(CASE WHEN w._gate_passes = 0 THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0
      THEN 'evicted' ELSE 'reflagged' END AS _gate_fate,
    CASE WHEN COUNT(CASE WHEN w._gate_outcome IN ('trapped', 'quarantined') AND w._gate_behind = 0 THEN 1 END) > 0
      AND COUNT(CASE WHEN w._gate_outcome = 'unchanged' THEN 1 END) <= 0 THEN 'held' END AS _gate_flags
  FROM "orders__work" AS w
  WHERE w._gate_stored = 'live'
  GROUP BY w."id"
  HAVING COUNT(CASE WHEN w._gate_outcome = 'updated' THEN 1 END) <= 0
) AS a
WHERE a._gate_fate <> 'reflagged' OR a._gate_flags IS DISTINCT FROM a._gate_old_flags
UNION ALL
SELECT t."id", 'gone' AS _gate_fate, CAST(NULL AS VARCHAR) AS _gate_flags
FROM "orders__all" AS t
WHERE t._gate_deleted_at IS NULL AND NOT EXISTS (SELECT 1 FROM "orders__rows" AS x WHERE x."id" = t."id")
  AND NOT EXISTS (SELECT 1 FROM "orders__present" AS x WHERE x."id" = t."id");

-- The quarantine as it will be.
CREATE TEMPORARY TABLE "orders__rejects" AS
SELECT q.*, ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."id", q."status", q."updated_at") AS _gate_copy
FROM (
  SELECT COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id") AS "id",
    w."status",
    COALESCE(replace(strftime(w."updated_at", '%Y-%m-%d %H:%M:%S.%f'), '.000000', ''),
      w."_gate_raw_updated_at") AS "updated_at",
    w._gate_rules, w._gate_escaped,
    substr(COALESCE(COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id"), 'null'), 1, 200) AS _gate_key,
    COALESCE(w._gate_quarantined_since, (SELECT started_at FROM "orders__batch")) AS _gate_since
  FROM "orders__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
CREATE TEMPORARY TABLE "orders__summary" AS
SELECT (SELECT batch FROM "orders__batch") AS batch,
  (SELECT started_at FROM "orders__batch") AS started_at,
  CAST('ok' AS VARCHAR) AS status,
  CASE WHEN EXISTS (SELECT 1 FROM "orders__present") THEN 'incremental' ELSE 'full' END AS mode,
  CAST('67fba95ab8aafb32' AS VARCHAR) AS fingerprint,
  CASE WHEN (SELECT is_first FROM "orders__batch") = 1
    OR COALESCE((SELECT fingerprint FROM "gatec_batches"
        WHERE target = 'orders' AND fingerprint IS NOT NULL
        ORDER BY batch DESC
        LIMIT 1), '') <> '67fba95ab8aafb32' THEN TRUE ELSE FALSE END AS backfill,
  n.extracted,
  c.inserted + CASE WHEN (SELECT is_first FROM "orders__batch") = 1 THEN n.extracted - c.judged ELSE 0 END AS inserted,
  c.updated,
  c.unchanged + CASE WHEN (SELECT is_first FROM "orders__batch") = 0
    THEN n.extracted - c.judged ELSE 0 END AS unchanged,
  c.stale, c.trapped, c.quarantined, n.deleted, 0 AS flagged, c.released, c.earliest_modified, c.in_trap,
  c.in_quarantine, 0 AS discarded,
  ('{"type": ' || CAST(c.broke_1 AS VARCHAR) || ', "required": ' || CAST(c.broke_2 AS VARCHAR) || ', "duplicate-key": '
    || CAST(c.broke_3 AS VARCHAR) || ', "short-row": ' || CAST(c.broke_4 AS VARCHAR) || '}') AS violations,
  CASE
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_feeds"
        WHERE target = 'orders' AND feed = 'orders' AND key_columns = 'id' AND format_version = 2)
      THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (SELECT COUNT(*)
        FROM (
          SELECT lower(column_name) AS column_name, lower(replace(data_type, ' ', '')) AS column_type
          FROM information_schema.columns
          WHERE lower(table_catalog) = lower(current_database()) AND lower(table_schema) = lower(current_schema()) AND lower(table_name) = lower('orders__all')
        ) AS c
        WHERE (c.column_name || ' ' || c.column_type) IN ('id bigint', 'status varchar', 'updated_at timestamp')) < 3
      THEN 'the stored columns or types are not the spec''s; run gatec migrate'
    WHEN NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'stage-is-whole')
      THEN 'the stage is not marked whole; use run.sh, or see stage.sql'
    WHEN n.deleted > 0 AND (n.deleted = n.live OR (n.deleted > 10 AND 100.0 * n.deleted > 50.0 * n.live))
      AND NOT EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'allow-deletes')
      THEN ('the batch would retire ' || CAST(n.deleted AS VARCHAR) || ' of ' || CAST(n.live AS VARCHAR)
        || ' live rows, which the guard refuses; if that is meant, add the override allow-deletes')
  END AS error
FROM (
  SELECT COUNT(CASE WHEN w._gate_requeued IS NULL THEN 1 END) AS judged,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'trapped' THEN 1 END) AS trapped,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'quarantined' THEN 1 END) AS quarantined,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'inserted' THEN 1 END) AS inserted,
    COUNT(CASE WHEN w._gate_outcome = 'trapped' THEN 1 END) AS in_trap,
    COUNT(CASE WHEN w._gate_outcome = 'quarantined' THEN 1 END) AS in_quarantine,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'updated' THEN 1 END) AS updated,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND w._gate_outcome = 'unchanged' THEN 1 END) AS unchanged,
    COUNT(CASE WHEN w._gate_outcome = 'stale' THEN 1 END) AS stale,
    COUNT(CASE WHEN COALESCE(w._gate_trapped_since, w._gate_quarantined_since) IS NOT NULL
      AND (w._gate_requeued IS NULL OR w._gate_requeued <> 'live')
      AND (w._gate_outcome IN ('inserted', 'updated')
        OR (w._gate_outcome = 'unchanged' AND strpos((',' || w._gate_old_flags || ','), ',held,') > 0))
      THEN 1 END) AS released,
    MIN(CASE WHEN w._gate_requeued IS NULL AND COALESCE(w._gate_trapped_since, w._gate_quarantined_since) IS NULL
        AND (w._gate_outcome = 'updated' OR (w._gate_outcome = 'inserted' AND w._gate_stored IS NULL))
        THEN w."updated_at" END) AS earliest_modified,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',type,') > 0
      THEN 1 END) AS broke_1,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',required,') > 0
      THEN 1 END) AS broke_2,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',duplicate-key,') > 0
      THEN 1 END) AS broke_3,
    COUNT(CASE WHEN w._gate_requeued IS NULL AND strpos((',' || w._gate_rules || ','), ',short-row,') > 0
      THEN 1 END) AS broke_4
  FROM "orders__work" AS w
) AS c
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "orders__rows" AS w WHERE w._gate_requeued IS NULL) AS extracted,
    (SELECT COUNT(*) FROM "orders__amended" AS a WHERE a._gate_fate <> 'reflagged') AS deleted,
    (SELECT COUNT(*) FROM "orders__all" AS t WHERE t._gate_deleted_at IS NULL) AS live
) AS n;

-- Stop if there is a reason to. Nothing has been changed so far.
SELECT error(s.error)
FROM "orders__summary" AS s
WHERE s.error IS NOT NULL;

-- The first batch loads the rows that needed no more work.
INSERT INTO "orders__all" ("id", "status", "updated_at", _gate_batch)
SELECT w."id", w."status", w."updated_at", (SELECT batch FROM "orders__batch")
FROM "orders__rows" AS w
WHERE (SELECT is_first FROM "orders__batch") = 1 AND w."id" IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM "orders__work" AS x WHERE x."id" = w."id");

-- Load the new rows.
INSERT INTO "orders__all" ("id", "status", "updated_at", _gate_batch, _gate_flags)
SELECT w."id", w."status", w."updated_at", (SELECT batch FROM "orders__batch"), w._gate_rules
FROM "orders__work" AS w
WHERE w._gate_outcome = 'inserted' AND w._gate_stored IS NULL;

-- Write the changed rows, and revive those that have come back.
UPDATE "orders__all" AS t
SET "status" = w."status", "updated_at" = w."updated_at", _gate_batch = (SELECT batch FROM "orders__batch"),
  _gate_flags = w._gate_rules, _gate_deleted_at = CAST(NULL AS TIMESTAMP)
FROM "orders__work" AS w
WHERE t."id" = w."id" AND w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored IS NOT NULL;

-- Retire rows, and change the flags of others.
DELETE FROM "orders__all" WHERE "id" IN (SELECT w."id" FROM "orders__amended" AS w WHERE w._gate_fate <> 'reflagged');
UPDATE "orders__all" AS t
SET _gate_flags = w._gate_flags
FROM "orders__amended" AS w
WHERE t."id" = w."id" AND w._gate_fate = 'reflagged';

-- No retired row is kept.
DELETE FROM "orders__all" WHERE _gate_deleted_at IS NOT NULL;

-- Make the trap hold what this batch trapped.
DELETE FROM "orders__trap" AS t
WHERE NOT EXISTS (SELECT 1 FROM "orders__work" AS w
    WHERE w."id" = t."id" AND w._gate_outcome = 'trapped' AND w."status" IS NOT DISTINCT FROM t."status"
      AND w."updated_at" IS NOT DISTINCT FROM t."updated_at");
INSERT INTO "orders__trap" ("id", "status", "updated_at", _gate_batch, _gate_since)
SELECT w."id", w."status", w."updated_at", (SELECT batch FROM "orders__batch"),
  COALESCE(w._gate_trapped_since, (SELECT started_at FROM "orders__batch"))
FROM "orders__work" AS w
LEFT JOIN "orders__trap" AS t ON t."id" = w."id"
WHERE w._gate_outcome = 'trapped' AND t."id" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "orders__quarantine" AS t
WHERE NOT EXISTS (SELECT 1 FROM "orders__rejects" AS w
    WHERE w._gate_key = t._gate_key AND w._gate_copy = t._gate_copy AND w."id" IS NOT DISTINCT FROM t."id"
      AND w."status" IS NOT DISTINCT FROM t."status" AND w."updated_at" IS NOT DISTINCT FROM t."updated_at"
      AND w._gate_rules IS NOT DISTINCT FROM t._gate_rules AND w._gate_escaped IS NOT DISTINCT FROM t._gate_escaped);
INSERT INTO "orders__quarantine" (_gate_key, _gate_copy, "id", "status", "updated_at", _gate_rules, _gate_escaped,
  _gate_batch, _gate_since)
SELECT w._gate_key, w._gate_copy, w."id", w."status", w."updated_at", w._gate_rules, w._gate_escaped,
  (SELECT batch FROM "orders__batch"), w._gate_since
FROM "orders__rejects" AS w
LEFT JOIN "orders__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Log the batch, and leave nothing for the next one to find.
INSERT INTO "gatec_batches" (feed, target, batch, status, mode, backfill, started_at, extracted, inserted, updated,
  unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded, in_trap, in_quarantine, violations,
  earliest_modified, fingerprint, error, finished_at)
SELECT 'orders', 'orders', s.batch, s.status, s.mode, s.backfill, s.started_at, s.extracted, s.inserted, s.updated,
  s.unchanged, s.stale, s.trapped, s.quarantined, s.flagged, s.released, s.deleted, s.discarded, s.in_trap,
  s.in_quarantine, s.violations, s.earliest_modified, s.fingerprint, s.error, make_timestamp(epoch_us(now()))
FROM "orders__summary" AS s;
DELETE FROM "gatec_overrides" WHERE target = 'orders';
DELETE FROM "orders__stage";
DELETE FROM "orders__keys";
DROP TABLE "orders__batch";
DROP TABLE "orders__rows";
DROP TABLE "orders__present";
DROP TABLE "orders__held";
DROP TABLE "orders__doubted";
DROP TABLE "orders__duplicates";
DROP TABLE "orders__work";
DROP TABLE "orders__amended";
DROP TABLE "orders__rejects";
DROP TABLE "orders__summary";
COMMIT;
