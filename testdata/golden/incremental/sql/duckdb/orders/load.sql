-- Written by gatec build for feed orders, to run on its target (duckdb). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard on deletes, first run:
--   INSERT INTO "gatec_overrides" VALUES ('orders', 'allow-deletes');
--
-- Where to look: the spec's gate and rules are under "Judge each row". Until "Stop if there is a reason to",
-- only scratch tables are written. What follows that applies their verdicts, and decides nothing.
-- Aliases: s is a staged row, r one with its types, w one that has been judged, and t a stored one.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';

BEGIN;

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE TEMPORARY TABLE "orders__batch" AS
SELECT CAST((SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'orders') AS BIGINT) AS batch,
  make_timestamp(epoch_us(now())) AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM "orders__all")
    OR NOT EXISTS (
      SELECT 1
      FROM "gatec_batches"
      WHERE target = 'orders'
        AND batch = (SELECT MAX(batch) FROM "gatec_batches" WHERE target = 'orders' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = '467a07e5b56bf181'
    )
  ) AS backfill,
  CAST(CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM "orders__all")
      AND NOT EXISTS (SELECT 1 FROM "orders__trap")
      AND NOT EXISTS (SELECT 1 FROM "orders__quarantine")
    ) THEN 'inserted'
    ELSE 'unchanged'
  END AS VARCHAR) AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "orders__rows" (
  "id" BIGINT,
  "status" VARCHAR,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_escaped VARCHAR,
  _gate_carried BOOLEAN
);

-- The keys that the source has, when the batch holds only its recent rows.
CREATE TEMPORARY TABLE "orders__present" (
  "id" BIGINT,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_escaped VARCHAR
);

-- The rows that earlier batches held, with their types.
CREATE TEMPORARY TABLE "orders__held" (
  "id" BIGINT,
  "status" VARCHAR,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_escaped VARCHAR,
  _gate_twin BOOLEAN
);
INSERT INTO "orders__held" ("id", "status", "updated_at", _gate_twin)
SELECT p."id", p."status", p."updated_at", FALSE AS _gate_twin
FROM "orders__trap" AS p;
INSERT INTO "orders__held" (
  "id", "status", "updated_at", "_gate_raw_id", "_gate_raw_updated_at", _gate_twin,
  _gate_escaped
)
SELECT s."_gate_typed_id" AS "id",
  s."status",
  s."_gate_typed_updated_at" AS "updated_at",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END AS "_gate_raw_updated_at",
  strpos((',' || s._gate_rules || ','), ',duplicate-key,') > 0 AS _gate_twin,
  s._gate_escaped
FROM (
  SELECT s."id",
    s."status",
    s."updated_at",
    s._gate_rules,
    s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT)
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE
          WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END)) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
            THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END))
        END
    END AS "_gate_typed_updated_at"
  FROM "orders__quarantine" AS s
) AS s;

-- Convert what was staged in "orders__keys".
INSERT INTO "orders__present" ("id", "updated_at", "_gate_raw_id", "_gate_raw_updated_at")
SELECT s."_gate_typed_id" AS "id",
  s."_gate_typed_updated_at" AS "updated_at",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END AS "_gate_raw_updated_at"
FROM (
  SELECT s."id",
    s."updated_at",
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT)
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE
          WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END)) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
            THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END))
        END
    END AS "_gate_typed_updated_at"
  FROM "orders__keys" AS s
) AS s;

-- Convert what was staged in "orders__stage".
INSERT INTO "orders__rows" ("id", "status", "updated_at", "_gate_raw_id", "_gate_raw_updated_at")
SELECT s."_gate_typed_id" AS "id",
  s."status",
  s."_gate_typed_updated_at" AS "updated_at",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END AS "_gate_raw_updated_at"
FROM (
  SELECT s."id",
    s."status",
    s."updated_at",
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT)
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE
          WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END)) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
            THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END))
        END
    END AS "_gate_typed_updated_at"
  FROM "orders__stage" AS s
) AS s;

-- Held rows that the source still has, but did not send again.
INSERT INTO "orders__rows" (
  "id", "status", "updated_at", "_gate_raw_id", "_gate_raw_updated_at", _gate_escaped,
  _gate_carried
)
SELECT h."id",
  h."status",
  h."updated_at",
  h."_gate_raw_id",
  h."_gate_raw_updated_at",
  h._gate_escaped,
  TRUE AS _gate_carried
FROM "orders__held" AS h
WHERE NOT EXISTS (SELECT 1 FROM "orders__rows" AS x WHERE x."id" = h."id")
  AND EXISTS (SELECT 1 FROM "orders__present" AS x WHERE x."id" = h."id");

-- The keys that come more than once.
CREATE TEMPORARY TABLE "orders__twins" AS
SELECT r."id"
FROM "orders__rows" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;

-- Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.
CREATE TEMPORARY TABLE "orders__work" AS
SELECT j."id", j."status", j."updated_at", j."_gate_raw_id", j."_gate_raw_updated_at",
  j._gate_escaped, j._gate_carried, j._gate_outcome, j._gate_rules, j._gate_stored,
  j._gate_behind, j._gate_old_flags
FROM (
  SELECT c."id", c."status", c."updated_at", c."_gate_raw_id", c."_gate_raw_updated_at",
    c._gate_escaped, c._gate_carried,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin) THEN 'quarantined'
      WHEN NOT c._gate_included THEN 'trapped'
      WHEN (
        (
          t._gate_deleted_at IS NULL
          AND t."updated_at" > c."updated_at"
          AND NOT (SELECT accept_stale FROM "orders__batch")
        )
        AND t."status" IN ('paid', 'sent')
      ) THEN 'stale'
      WHEN NOT (t."id" IS NOT NULL AND t._gate_deleted_at IS NULL) THEN 'inserted'
      WHEN (t."status" IS NOT DISTINCT FROM c."status" AND t."updated_at" IS NOT DISTINCT FROM c."updated_at")
        THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin)
        THEN NULLIF(substr((
          CASE WHEN c._gate_misfit THEN ',type' ELSE '' END
          || CASE WHEN c._gate_lacking THEN ',required' ELSE '' END
          || CASE WHEN c._gate_twin THEN ',duplicate-key' ELSE '' END
        ), 2), '')
      WHEN c._gate_included THEN CAST(NULL AS VARCHAR)
    END AS _gate_rules,
    t."id" IS NOT NULL AS _gate_stored,
    COALESCE((
      t._gate_deleted_at IS NULL
      AND t."updated_at" > c."updated_at"
      AND NOT (SELECT accept_stale FROM "orders__batch")
    ), FALSE) AS _gate_behind,
    t._gate_flags AS _gate_old_flags,
    FALSE AS _gate_notable
  FROM (
    SELECT r.*,
      (
        r."_gate_raw_id" IS NOT NULL OR r."_gate_raw_updated_at" IS NOT NULL OR r._gate_escaped IS NOT NULL
      ) AS _gate_misfit,
      (
        (r."id" IS NULL AND r."_gate_raw_id" IS NULL)
        OR (r."updated_at" IS NULL AND r."_gate_raw_updated_at" IS NULL)
      ) AS _gate_lacking,
      d."id" IS NOT NULL AS _gate_twin,
      -- The include half.
      COALESCE(r."status" IN ('paid', 'sent'), FALSE) AS _gate_included
    FROM "orders__rows" AS r
    LEFT JOIN "orders__twins" AS d ON d."id" = r."id"
  ) AS c
  LEFT JOIN "orders__all" AS t ON t."id" = c."id"
) AS j
WHERE (
    j._gate_outcome <> (SELECT usual FROM "orders__batch")
    OR j._gate_notable
    OR j._gate_old_flags IS NOT NULL
  );

-- The live rows to retire.
CREATE TEMPORARY TABLE "orders__retired" AS
-- The source no longer sends the key.
SELECT t."id"
FROM "orders__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM "orders__present" AS x WHERE x."id" = t."id")
  AND NOT EXISTS (SELECT 1 FROM "orders__rows" AS x WHERE x."id" = t."id")
UNION
-- The spec no longer includes the live row, and no new version takes its place.
SELECT t."id"
FROM "orders__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "orders__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'deleting')
  )
  AND NOT COALESCE(t."status" IN ('paid', 'sent'), FALSE);

-- The live rows whose flags alone change.
CREATE TEMPORARY TABLE "orders__reflagged" AS
-- The row is as it was, but breaks other rules.
SELECT w."id", CAST(w._gate_rules AS VARCHAR) AS _gate_flags
FROM "orders__work" AS w
WHERE w._gate_outcome = 'unchanged' AND NOT (w._gate_rules IS NOT DISTINCT FROM w._gate_old_flags)
UNION ALL
-- A newer version is held.
SELECT t."id", COALESCE((t._gate_flags || ',held'), 'held') AS _gate_flags
FROM "orders__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "orders__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND NOT COALESCE(strpos((',' || t._gate_flags || ','), ',held,') > 0, FALSE)
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "orders__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "orders__retired" AS x WHERE x."id" = t."id")
UNION ALL
-- No newer version is held any more.
SELECT t."id",
  CASE WHEN t._gate_flags <> 'held' THEN substr(t._gate_flags, 1, length(t._gate_flags) - 5) END AS _gate_flags
FROM "orders__all" AS t
WHERE strpos((',' || t._gate_flags || ','), ',held,') > 0
  AND NOT EXISTS (
    SELECT 1
    FROM "orders__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "orders__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "orders__retired" AS x WHERE x."id" = t."id");

-- The quarantine as it will be.
CREATE TEMPORARY TABLE "orders__rejects" AS
SELECT q.*,
  ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."id", q."status", q."updated_at") AS _gate_copy
FROM (
  SELECT COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id") AS "id",
    w."status",
    COALESCE(replace(strftime(w."updated_at", '%Y-%m-%d %H:%M:%S.%f'), '.000000', ''), w."_gate_raw_updated_at") AS "updated_at",
    w._gate_rules,
    w._gate_escaped,
    substr(COALESCE(COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id"), 'null'), 1, 200) AS _gate_key
  FROM "orders__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
CREATE TEMPORARY TABLE "orders__summary" AS
SELECT b.batch,
  b.backfill,
  b.started_at,
  CAST('ok' AS VARCHAR) AS status,
  CAST(CASE WHEN EXISTS (SELECT 1 FROM "orders__present") THEN 'incremental' ELSE 'full' END AS VARCHAR) AS mode,
  make_timestamp(epoch_us(now())) AS finished_at,
  c.inserted + CASE WHEN b.usual = 'inserted' THEN n.extracted - c.judged ELSE 0 END AS inserted,
  c.unchanged + CASE WHEN b.usual = 'unchanged' THEN n.extracted - c.judged ELSE 0 END AS unchanged,
  0 AS discarded,
  n.extracted,
  n.deleted,
  c.updated,
  c.stale,
  c.quarantined,
  c.flagged,
  c.released,
  c.in_quarantine,
  c.earliest_modified,
  c.trapped,
  c.in_trap,
  (
    '{"type": '
    || CAST(c.broke_1 AS VARCHAR)
    || ', "required": '
    || CAST(c.broke_2 AS VARCHAR)
    || ', "duplicate-key": '
    || CAST(c.broke_3 AS VARCHAR)
    || '}'
  ) AS violations,
  CAST('467a07e5b56bf181' AS VARCHAR) AS fingerprint,
  CAST(NULL AS VARCHAR) AS source_fingerprint,
  CASE
    WHEN NOT EXISTS (
      SELECT 1
      FROM "gatec_feeds"
      WHERE target = 'orders' AND feed = 'orders' AND key_columns = 'id' AND format_version = 1
    ) THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (
      n.deleted > 0
      AND NOT b.allow_deletes
      AND (n.deleted = n.live OR (n.deleted > 10 AND n.deleted * 100 > n.live * 50))
    ) THEN (
      'the batch would retire '
      || CAST(n.deleted AS VARCHAR)
      || ' of '
      || CAST(n.live AS VARCHAR)
      || ' live rows, which the guard refuses; if that is meant, add a row (''orders'', ''allow-deletes'') to gatec_overrides and load again'
    )
  END AS error
FROM "orders__batch" AS b
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "orders__rows" WHERE _gate_carried IS NULL) AS extracted,
    (SELECT COUNT(*) FROM "orders__retired") AS deleted,
    CASE
      WHEN EXISTS (SELECT 1 FROM "orders__retired")
        THEN (SELECT COUNT(*) FROM "orders__all" AS t WHERE t._gate_deleted_at IS NULL)
      ELSE 0
    END AS live
) AS n
CROSS JOIN (
  SELECT COUNT(CASE WHEN w._gate_carried IS NULL THEN 1 END) AS judged,
    COUNT(CASE WHEN w._gate_carried IS NULL AND w._gate_outcome = 'inserted' THEN 1 END) AS inserted,
    COUNT(CASE WHEN w._gate_carried IS NULL AND w._gate_outcome = 'updated' THEN 1 END) AS updated,
    COUNT(CASE WHEN w._gate_carried IS NULL AND w._gate_outcome IN ('unchanged', 'idle') THEN 1 END) AS unchanged,
    COUNT(CASE WHEN w._gate_outcome = 'stale' THEN 1 END) AS stale,
    COUNT(CASE WHEN w._gate_carried IS NULL AND w._gate_outcome = 'trapped' THEN 1 END) AS trapped,
    COUNT(CASE WHEN w._gate_carried IS NULL AND w._gate_outcome = 'quarantined' THEN 1 END) AS quarantined,
    COUNT(CASE
      WHEN w._gate_carried IS NULL
        AND w._gate_outcome IN ('inserted', 'updated', 'unchanged')
        AND w._gate_rules IS NOT NULL
        THEN 1
    END) AS flagged,
    COUNT(CASE
      WHEN (p."id" IS NOT NULL OR q._gate_key IS NOT NULL)
      AND w._gate_outcome IN ('inserted', 'updated', 'unchanged')
      AND (
        w._gate_outcome IN ('inserted', 'updated')
        OR strpos((',' || w._gate_old_flags || ','), ',held,') > 0
      ) THEN 1
    END) AS released,
    COUNT(CASE WHEN w._gate_outcome = 'trapped' THEN 1 END) AS in_trap,
    COUNT(CASE WHEN w._gate_outcome = 'quarantined' THEN 1 END) AS in_quarantine,
    COUNT(CASE WHEN w._gate_outcome = 'failed' THEN 1 END) AS failed,
    MIN(CASE
      WHEN w._gate_outcome = 'failed'
        THEN substr(COALESCE(COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id"), 'null'), 1, 200)
    END) AS failed_key,
    MIN(CASE
      WHEN w._gate_carried IS NULL
        AND NOT (p."id" IS NOT NULL OR q._gate_key IS NOT NULL)
        AND (w._gate_outcome = 'updated' OR (w._gate_outcome = 'inserted' AND NOT w._gate_stored))
        THEN w."updated_at"
    END) AS earliest_modified,
    -- How often rule type was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',type,') > 0 THEN 1 END) AS broke_1,
    -- How often rule required was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',required,') > 0 THEN 1 END) AS broke_2,
    -- How often rule duplicate-key was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',duplicate-key,') > 0 THEN 1
    END) AS broke_3
  FROM "orders__work" AS w
  LEFT JOIN "orders__trap" AS p ON p."id" = w."id"
  LEFT JOIN (SELECT DISTINCT _gate_key FROM "orders__quarantine") AS q ON q._gate_key = substr(COALESCE(COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id"), 'null'), 1, 200)
) AS c;

-- Stop if there is a reason to.
SELECT error(s.error) AS error
FROM "orders__summary" AS s
WHERE s.error IS NOT NULL;

-- Load the rows that the work table left out, if this is the first batch.
INSERT INTO "orders__all" ("id", "status", "updated_at", _gate_batch)
SELECT r."id", r."status", r."updated_at", (SELECT batch FROM "orders__summary") AS _gate_batch
FROM "orders__rows" AS r
WHERE (SELECT usual FROM "orders__batch") = 'inserted'
  AND NOT EXISTS (SELECT 1 FROM "orders__work" AS x WHERE x."id" = r."id")
  AND r."id" IS NOT NULL;

-- Load the other new rows.
INSERT INTO "orders__all" ("id", "status", "updated_at", _gate_batch, _gate_flags)
SELECT w."id",
  w."status",
  w."updated_at",
  (SELECT batch FROM "orders__summary") AS _gate_batch,
  w._gate_rules AS _gate_flags
FROM "orders__work" AS w
WHERE w._gate_outcome = 'inserted' AND NOT w._gate_stored;

-- Write the changed rows, and revive those that have come back.
UPDATE "orders__all" AS t
SET "status" = c."status",
  "updated_at" = c."updated_at",
  _gate_batch = c._gate_batch,
  _gate_flags = c._gate_flags,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT w."id",
    w."status",
    w."updated_at",
    (SELECT batch FROM "orders__summary") AS _gate_batch,
    w._gate_rules AS _gate_flags,
    CAST(NULL AS TIMESTAMP) AS _gate_deleted_at
  FROM "orders__work" AS w
  WHERE w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored
) AS c
WHERE t."id" = c."id";

-- Change flags.
UPDATE "orders__all" AS t
SET _gate_flags = c._gate_flags
FROM (
  SELECT x."id", x._gate_flags
  FROM "orders__reflagged" AS x
) AS c
WHERE t."id" = c."id";

-- Delete the retired rows.
DELETE FROM "orders__all"
WHERE ("id") IN (
    SELECT x."id"
    FROM "orders__retired" AS x
  );

-- Make the trap hold what this batch trapped.
DELETE FROM "orders__trap"
WHERE NOT EXISTS (SELECT 1 FROM "orders__work" AS w WHERE w."id" = "orders__trap"."id" AND w._gate_outcome = 'trapped');
UPDATE "orders__trap" AS t
SET "status" = c."status",
  "updated_at" = c."updated_at",
  _gate_batch = c._gate_batch
FROM (
  SELECT w."id", w."status", w."updated_at", (SELECT batch FROM "orders__summary") AS _gate_batch
  FROM "orders__work" AS w
  WHERE w._gate_outcome = 'trapped'
) AS c
WHERE t."id" = c."id"
  AND NOT (t."status" IS NOT DISTINCT FROM c."status" AND t."updated_at" IS NOT DISTINCT FROM c."updated_at");
INSERT INTO "orders__trap" ("id", "status", "updated_at", _gate_batch, _gate_since)
SELECT w."id",
  w."status",
  w."updated_at",
  (SELECT batch FROM "orders__summary") AS _gate_batch,
  (SELECT started_at FROM "orders__summary") AS _gate_since
FROM "orders__work" AS w
LEFT JOIN "orders__trap" AS t ON t."id" = w."id"
WHERE w._gate_outcome = 'trapped' AND t."id" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "orders__quarantine"
WHERE NOT EXISTS (
    SELECT 1
    FROM "orders__rejects" AS w
    WHERE w._gate_key = "orders__quarantine"._gate_key AND w._gate_copy = "orders__quarantine"._gate_copy
  );
UPDATE "orders__quarantine" AS t
SET "id" = c."id",
  "status" = c."status",
  "updated_at" = c."updated_at",
  _gate_rules = c._gate_rules,
  _gate_escaped = c._gate_escaped,
  _gate_batch = c._gate_batch
FROM (
  SELECT w._gate_key,
    w._gate_copy,
    w."id",
    w."status",
    w."updated_at",
    w._gate_rules,
    w._gate_escaped,
    (SELECT batch FROM "orders__summary") AS _gate_batch
  FROM "orders__rejects" AS w
) AS c
WHERE t._gate_key = c._gate_key
  AND t._gate_copy = c._gate_copy
  AND NOT (
    t."id" IS NOT DISTINCT FROM c."id"
    AND t."status" IS NOT DISTINCT FROM c."status"
    AND t."updated_at" IS NOT DISTINCT FROM c."updated_at"
    AND t._gate_rules IS NOT DISTINCT FROM c._gate_rules
    AND t._gate_escaped IS NOT DISTINCT FROM c._gate_escaped
  );
INSERT INTO "orders__quarantine" (
  _gate_key, _gate_copy, "id", "status", "updated_at", _gate_rules, _gate_escaped,
  _gate_batch, _gate_since
)
SELECT w._gate_key,
  w._gate_copy,
  w."id",
  w."status",
  w."updated_at",
  w._gate_rules,
  w._gate_escaped,
  (SELECT batch FROM "orders__summary") AS _gate_batch,
  (SELECT started_at FROM "orders__summary") AS _gate_since
FROM "orders__rejects" AS w
LEFT JOIN "orders__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Leave nothing for the next batch to find.
DELETE FROM "gatec_overrides"
WHERE target = 'orders' AND EXISTS (SELECT 1 FROM "orders__summary");
DELETE FROM "orders__stage";
DELETE FROM "orders__keys";

-- Log the batch.
INSERT INTO "gatec_batches" (
  feed, target, batch, status, mode, backfill, started_at, finished_at, extracted, inserted,
  updated, unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded,
  in_trap, in_quarantine, violations, earliest_modified, fingerprint, source_fingerprint,
  error
)
SELECT 'orders' AS feed,
  'orders' AS target,
  s.batch,
  s.status,
  s.mode,
  s.backfill,
  s.started_at,
  make_timestamp(epoch_us(now())) AS finished_at,
  s.extracted,
  s.inserted,
  s.updated,
  s.unchanged,
  s.stale,
  s.trapped,
  s.quarantined,
  s.flagged,
  s.released,
  s.deleted,
  s.discarded,
  s.in_trap,
  s.in_quarantine,
  s.violations,
  s.earliest_modified,
  s.fingerprint,
  s.source_fingerprint,
  s.error
FROM "orders__summary" AS s;

-- Drop the scratch tables.
DROP TABLE "orders__batch";
DROP TABLE "orders__rows";
DROP TABLE "orders__present";
DROP TABLE "orders__held";
DROP TABLE "orders__twins";
DROP TABLE "orders__work";
DROP TABLE "orders__retired";
DROP TABLE "orders__reflagged";
DROP TABLE "orders__rejects";
DROP TABLE "orders__summary";

COMMIT;
