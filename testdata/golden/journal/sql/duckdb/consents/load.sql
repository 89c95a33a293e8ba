-- Written by gatec build for feed consents, to run on its target (duckdb). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard on deletes, first run:
--   INSERT INTO "gatec_overrides" VALUES ('consents', 'allow-deletes');
--
-- Where to look: the spec's gate and rules are under "Judge each row". Until "Stop if there is a reason to",
-- only scratch tables are written. What follows that applies their verdicts, and decides nothing.
-- Aliases: s is a staged row, r one with its types, w one that has been judged, and t a stored one.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';

BEGIN;

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE TEMPORARY TABLE "consents__batch" AS
SELECT CAST((SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'consents') AS BIGINT) AS batch,
  make_timestamp(epoch_us(now())) AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM "consents__all")
    OR NOT EXISTS (
      SELECT 1
      FROM "gatec_batches"
      WHERE target = 'consents'
        AND batch = (SELECT MAX(batch) FROM "gatec_batches" WHERE target = 'consents' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = '15eaa4df29e05c1a'
    )
  ) AS backfill,
  CAST(CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM "consents__all")
      AND NOT EXISTS (SELECT 1 FROM "consents__trap")
      AND NOT EXISTS (SELECT 1 FROM "consents__quarantine")
    ) THEN 'inserted'
    ELSE 'unchanged'
  END AS VARCHAR) AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'consents' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'consents' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "consents__versions" (
  "id" BIGINT,
  "agrees" BOOLEAN,
  "op" VARCHAR,
  "day" DATE,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_agrees" VARCHAR,
  "_gate_raw_day" VARCHAR,
  _gate_escaped VARCHAR,
  _gate_carried BOOLEAN
);

-- The rows that earlier batches held, with their types.
CREATE TEMPORARY TABLE "consents__held" (
  "id" BIGINT,
  "agrees" BOOLEAN,
  "op" VARCHAR,
  "day" DATE,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_agrees" VARCHAR,
  "_gate_raw_day" VARCHAR,
  _gate_escaped VARCHAR,
  _gate_twin BOOLEAN
);
INSERT INTO "consents__held" ("id", "agrees", "op", "day", _gate_twin)
SELECT p."id", p."agrees", p."op", p."day", FALSE AS _gate_twin
FROM "consents__trap" AS p;
INSERT INTO "consents__held" (
  "id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day",
  _gate_twin, _gate_escaped
)
SELECT s."_gate_typed_id" AS "id",
  s."_gate_typed_agrees" AS "agrees",
  s."op",
  s."_gate_typed_day" AS "day",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_agrees" IS NULL THEN s."agrees" END AS "_gate_raw_agrees",
  CASE WHEN s."_gate_typed_day" IS NULL THEN s."day" END AS "_gate_raw_day",
  strpos((',' || s._gate_rules || ','), ',duplicate-key,') > 0 AS _gate_twin,
  s._gate_escaped
FROM (
  SELECT s."id",
    s."agrees",
    s."op",
    s."day",
    s._gate_rules,
    s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT)
    END AS "_gate_typed_id",
    -- As bool, or null if the text is not exactly one.
    CASE
      WHEN lower(s."agrees" COLLATE "C") IN ('true', 't', 'yes', 'y', '1') THEN TRUE
      WHEN lower(s."agrees" COLLATE "C") IN ('false', 'f', 'no', 'n', '0') THEN FALSE
    END AS "_gate_typed_agrees",
    -- As date, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."day", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]00:00(:00([.]0+)?)?(Z|[+]00(:00)?)?)?')
        THEN TRY_CAST(left(s."day", 10) AS DATE)
    END AS "_gate_typed_day"
  FROM "consents__quarantine" AS s
) AS s;

-- Convert what was staged in "consents__stage".
INSERT INTO "consents__versions" ("id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day")
SELECT s."_gate_typed_id" AS "id",
  s."_gate_typed_agrees" AS "agrees",
  s."op",
  s."_gate_typed_day" AS "day",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_agrees" IS NULL THEN s."agrees" END AS "_gate_raw_agrees",
  CASE WHEN s."_gate_typed_day" IS NULL THEN s."day" END AS "_gate_raw_day"
FROM (
  SELECT s."id",
    s."agrees",
    s."op",
    s."day",
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT)
    END AS "_gate_typed_id",
    -- As bool, or null if the text is not exactly one.
    CASE
      WHEN lower(s."agrees" COLLATE "C") IN ('true', 't', 'yes', 'y', '1') THEN TRUE
      WHEN lower(s."agrees" COLLATE "C") IN ('false', 'f', 'no', 'n', '0') THEN FALSE
    END AS "_gate_typed_agrees",
    -- As date, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."day", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]00:00(:00([.]0+)?)?(Z|[+]00(:00)?)?)?')
        THEN TRY_CAST(left(s."day", 10) AS DATE)
    END AS "_gate_typed_day"
  FROM "consents__stage" AS s
) AS s;

-- Held rows that the source no longer has. The held copy may be the only one.
INSERT INTO "consents__versions" (
  "id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day",
  _gate_escaped, _gate_carried
)
SELECT h."id",
  h."agrees",
  h."op",
  h."day",
  h."_gate_raw_id",
  h."_gate_raw_agrees",
  h."_gate_raw_day",
  h._gate_escaped,
  TRUE AS _gate_carried
FROM "consents__held" AS h
WHERE h."id" IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM "consents__versions" AS x WHERE x."id" = h."id" AND NOT COALESCE(h."day" > x."day", FALSE));
INSERT INTO "consents__versions" (
  "id", "agrees", "op", "day", "_gate_raw_id", "_gate_raw_agrees", "_gate_raw_day",
  _gate_escaped, _gate_carried
)
SELECT h."id",
  h."agrees",
  h."op",
  h."day",
  h."_gate_raw_id",
  h."_gate_raw_agrees",
  h."_gate_raw_day",
  h._gate_escaped,
  TRUE AS _gate_carried
FROM (
  SELECT h."id", h."agrees", h."op", h."day", h."_gate_raw_id", h."_gate_raw_agrees",
    h."_gate_raw_day", h._gate_escaped
  FROM "consents__held" AS h
  WHERE h."id" IS NULL
  EXCEPT
  SELECT h."id", h."agrees", h."op", h."day", h."_gate_raw_id", h."_gate_raw_agrees",
    h."_gate_raw_day", h._gate_escaped
  FROM "consents__versions" AS h
  WHERE h."id" IS NULL
) AS h;

-- The newest version of each key. Copies that are alike in every column count as one.
CREATE TEMPORARY TABLE "consents__rows" AS
SELECT DISTINCT s."id", s."agrees", s."op", s."day", s."_gate_raw_id", s."_gate_raw_agrees",
  s."_gate_raw_day", s._gate_escaped, s._gate_carried
FROM (
  SELECT s."id",
    s."agrees",
    s."op",
    s."day",
    s."_gate_raw_id",
    s."_gate_raw_agrees",
    s."_gate_raw_day",
    s._gate_escaped,
    s._gate_carried,
    CASE WHEN s."id" IS NOT NULL AND s."day" IS NOT NULL THEN 1 ELSE 0 END AS _gate_placed,
    RANK() OVER (
      PARTITION BY s."id", CASE WHEN s."id" IS NOT NULL AND s."day" IS NOT NULL THEN 1 ELSE 0 END
      ORDER BY s."day" DESC
    ) AS _gate_rank
  FROM "consents__versions" AS s
) AS s
WHERE (s._gate_rank = 1 OR s._gate_placed = 0);

-- The keys that come more than once.
CREATE TEMPORARY TABLE "consents__twins" AS
SELECT r."id", COUNT(CASE WHEN r."day" IS NOT NULL THEN 1 END) AS _gate_timed
FROM "consents__rows" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;

-- Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.
CREATE TEMPORARY TABLE "consents__work" AS
SELECT j."id", j."agrees", j."op", j."day", j."_gate_raw_id", j."_gate_raw_agrees",
  j."_gate_raw_day", j._gate_escaped, j._gate_carried, j._gate_outcome, j._gate_rules,
  j._gate_stored, j._gate_behind, j._gate_old_flags
FROM (
  SELECT c."id", c."agrees", c."op", c."day", c."_gate_raw_id", c."_gate_raw_agrees",
    c."_gate_raw_day", c._gate_escaped, c._gate_carried,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin) THEN 'quarantined'
      WHEN (c._gate_marker AND NOT (t."id" IS NOT NULL AND t._gate_deleted_at IS NULL)) THEN 'idle'
      WHEN (c._gate_marker AND (t."day" > c."day" AND NOT (SELECT accept_stale FROM "consents__batch")))
        THEN 'stale'
      WHEN c._gate_marker THEN 'deleting'
      WHEN NOT c._gate_included THEN 'trapped'
      WHEN (t."day" > c."day" AND NOT (SELECT accept_stale FROM "consents__batch")) THEN 'stale'
      WHEN NOT (t."id" IS NOT NULL AND t._gate_deleted_at IS NULL) THEN 'inserted'
      WHEN (
        t."agrees" IS NOT DISTINCT FROM c."agrees"
        AND t."op" IS NOT DISTINCT FROM c."op"
        AND t."day" IS NOT DISTINCT FROM c."day"
      ) THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin)
        THEN NULLIF(substr((
          CASE WHEN c._gate_misfit THEN ',type' ELSE '' END
          || CASE WHEN c._gate_lacking THEN ',required' ELSE '' END
          || CASE WHEN c._gate_twin THEN ',duplicate-key' ELSE '' END
        ), 2), '')
      WHEN (c._gate_included AND NOT c._gate_marker) THEN CAST(NULL AS VARCHAR)
    END AS _gate_rules,
    t."id" IS NOT NULL AS _gate_stored,
    COALESCE((t."day" > c."day" AND NOT (SELECT accept_stale FROM "consents__batch")), FALSE) AS _gate_behind,
    t._gate_flags AS _gate_old_flags,
    c._gate_crowded AS _gate_notable
  FROM (
    SELECT r.*,
      (
        r."_gate_raw_id" IS NOT NULL
        OR r."_gate_raw_day" IS NOT NULL
        OR (
          COALESCE((r."op" IS NULL OR r."op" <> 'D'), FALSE)
          AND (r._gate_escaped IS NOT NULL OR r."_gate_raw_agrees" IS NOT NULL)
        )
      ) AS _gate_misfit,
      (
        (r."id" IS NULL AND r."_gate_raw_id" IS NULL)
        OR (r."day" IS NULL AND r."_gate_raw_day" IS NULL)
        OR (
          COALESCE((r."op" IS NULL OR r."op" <> 'D'), FALSE)
          AND ((r."agrees" IS NULL AND r."_gate_raw_agrees" IS NULL) OR (r."op" IS NULL))
        )
      ) AS _gate_lacking,
      (d."id" IS NOT NULL AND d._gate_timed > 1 AND r."day" IS NOT NULL) AS _gate_twin,
      -- The include half.
      COALESCE(r."agrees" = TRUE, FALSE) AS _gate_included,
      d."id" IS NOT NULL AS _gate_crowded,
      COALESCE(r."op" = 'D', FALSE) AS _gate_marker
    FROM "consents__rows" AS r
    LEFT JOIN "consents__twins" AS d ON d."id" = r."id"
  ) AS c
  LEFT JOIN "consents__all" AS t ON t."id" = c."id"
) AS j
WHERE (
    j._gate_outcome <> (SELECT usual FROM "consents__batch")
    OR j._gate_notable
    OR j._gate_old_flags IS NOT NULL
  );

-- The live rows to retire.
CREATE TEMPORARY TABLE "consents__retired" AS
-- The spec no longer includes the live row, and no new version takes its place.
SELECT t."id", t."day"
FROM "consents__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "consents__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'deleting')
  )
  AND NOT COALESCE(t."agrees" = TRUE, FALSE)
UNION
-- A marker deletes the row.
SELECT w."id", w."day"
FROM "consents__work" AS w
WHERE w._gate_outcome = 'deleting';

-- The live rows whose flags alone change.
CREATE TEMPORARY TABLE "consents__reflagged" AS
-- The row is as it was, but breaks other rules.
SELECT w."id", CAST(w._gate_rules AS VARCHAR) AS _gate_flags
FROM "consents__work" AS w
WHERE w._gate_outcome = 'unchanged' AND NOT (w._gate_rules IS NOT DISTINCT FROM w._gate_old_flags)
UNION ALL
-- A newer version is held.
SELECT t."id", COALESCE((t._gate_flags || ',held'), 'held') AS _gate_flags
FROM "consents__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "consents__work" AS x
    WHERE x."id" = t."id"
      AND x._gate_outcome IN ('trapped', 'quarantined')
      AND NOT x._gate_behind
      AND x."day" IS NOT NULL
  )
  AND NOT COALESCE(strpos((',' || t._gate_flags || ','), ',held,') > 0, FALSE)
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "consents__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "consents__retired" AS x WHERE x."id" = t."id")
UNION ALL
-- No newer version is held any more.
SELECT t."id",
  CASE WHEN t._gate_flags <> 'held' THEN substr(t._gate_flags, 1, length(t._gate_flags) - 5) END AS _gate_flags
FROM "consents__all" AS t
WHERE strpos((',' || t._gate_flags || ','), ',held,') > 0
  AND NOT EXISTS (
    SELECT 1
    FROM "consents__work" AS x
    WHERE x."id" = t."id"
      AND x._gate_outcome IN ('trapped', 'quarantined')
      AND NOT x._gate_behind
      AND x."day" IS NOT NULL
  )
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "consents__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "consents__retired" AS x WHERE x."id" = t."id");

-- The quarantine as it will be.
CREATE TEMPORARY TABLE "consents__rejects" AS
SELECT q.*,
  ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."id", q."agrees", q."op", q."day") AS _gate_copy
FROM (
  SELECT COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id") AS "id",
    COALESCE(CAST(w."agrees" AS VARCHAR), w."_gate_raw_agrees") AS "agrees",
    w."op",
    COALESCE(CAST(w."day" AS VARCHAR), w."_gate_raw_day") AS "day",
    w._gate_rules,
    w._gate_escaped,
    substr(COALESCE(COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id"), 'null'), 1, 200) AS _gate_key
  FROM "consents__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
CREATE TEMPORARY TABLE "consents__summary" AS
SELECT b.batch,
  b.backfill,
  b.started_at,
  CAST('ok' AS VARCHAR) AS status,
  CAST('full' AS VARCHAR) AS mode,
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
  CAST('15eaa4df29e05c1a' AS VARCHAR) AS fingerprint,
  CAST(NULL AS VARCHAR) AS source_fingerprint,
  CASE
    WHEN NOT EXISTS (
      SELECT 1
      FROM "gatec_feeds"
      WHERE target = 'consents' AND feed = 'consents' AND key_columns = 'id' AND format_version = 1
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
      || ' live rows, which the guard refuses; if that is meant, add a row (''consents'', ''allow-deletes'') to gatec_overrides and load again'
    )
  END AS error
FROM "consents__batch" AS b
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "consents__rows" WHERE _gate_carried IS NULL) AS extracted,
    (SELECT COUNT(*) FROM "consents__retired") AS deleted,
    CASE
      WHEN EXISTS (SELECT 1 FROM "consents__retired")
        THEN (SELECT COUNT(*) FROM "consents__all" AS t WHERE t._gate_deleted_at IS NULL)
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
    CAST(MIN(CASE
      WHEN w._gate_carried IS NULL
        AND NOT (p."id" IS NOT NULL OR q._gate_key IS NOT NULL)
        AND (w._gate_outcome = 'updated' OR (w._gate_outcome = 'inserted' AND NOT w._gate_stored))
        THEN w."day"
    END) AS timestamp) AS earliest_modified,
    -- How often rule type was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',type,') > 0 THEN 1 END) AS broke_1,
    -- How often rule required was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',required,') > 0 THEN 1 END) AS broke_2,
    -- How often rule duplicate-key was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',duplicate-key,') > 0 THEN 1
    END) AS broke_3
  FROM "consents__work" AS w
  LEFT JOIN "consents__trap" AS p ON p."id" = w."id"
  LEFT JOIN (SELECT DISTINCT _gate_key FROM "consents__quarantine") AS q ON q._gate_key = substr(COALESCE(COALESCE(CAST(w."id" AS VARCHAR), w."_gate_raw_id"), 'null'), 1, 200)
) AS c;

-- Stop if there is a reason to.
SELECT error(s.error) AS error
FROM "consents__summary" AS s
WHERE s.error IS NOT NULL;

-- Load the rows that the work table left out, if this is the first batch.
INSERT INTO "consents__all" ("id", "agrees", "op", "day", _gate_batch)
SELECT r."id",
  r."agrees",
  r."op",
  r."day",
  (SELECT batch FROM "consents__summary") AS _gate_batch
FROM "consents__rows" AS r
WHERE (SELECT usual FROM "consents__batch") = 'inserted'
  AND NOT EXISTS (SELECT 1 FROM "consents__work" AS x WHERE x."id" = r."id")
  AND r."id" IS NOT NULL;

-- Load the other new rows.
INSERT INTO "consents__all" ("id", "agrees", "op", "day", _gate_batch, _gate_flags)
SELECT w."id",
  w."agrees",
  w."op",
  w."day",
  (SELECT batch FROM "consents__summary") AS _gate_batch,
  w._gate_rules AS _gate_flags
FROM "consents__work" AS w
WHERE w._gate_outcome = 'inserted' AND NOT w._gate_stored;

-- Write the changed rows, and revive those that have come back.
UPDATE "consents__all" AS t
SET "agrees" = c."agrees",
  "op" = c."op",
  "day" = c."day",
  _gate_batch = c._gate_batch,
  _gate_flags = c._gate_flags,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT w."id",
    w."agrees",
    w."op",
    w."day",
    (SELECT batch FROM "consents__summary") AS _gate_batch,
    w._gate_rules AS _gate_flags,
    CAST(NULL AS TIMESTAMP) AS _gate_deleted_at
  FROM "consents__work" AS w
  WHERE w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored
) AS c
WHERE t."id" = c."id";

-- Change flags.
UPDATE "consents__all" AS t
SET _gate_flags = c._gate_flags
FROM (
  SELECT x."id", x._gate_flags
  FROM "consents__reflagged" AS x
) AS c
WHERE t."id" = c."id";

-- Mark the retired rows.
UPDATE "consents__all" AS t
SET "day" = c."day",
  _gate_batch = c._gate_batch,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT x."id",
    x."day",
    (SELECT batch FROM "consents__summary") AS _gate_batch,
    (SELECT started_at FROM "consents__summary") AS _gate_deleted_at
  FROM "consents__retired" AS x
) AS c
WHERE t."id" = c."id";

-- Make the trap hold what this batch trapped.
DELETE FROM "consents__trap"
WHERE NOT EXISTS (SELECT 1 FROM "consents__work" AS w WHERE w."id" = "consents__trap"."id" AND w._gate_outcome = 'trapped');
UPDATE "consents__trap" AS t
SET "agrees" = c."agrees",
  "op" = c."op",
  "day" = c."day",
  _gate_batch = c._gate_batch
FROM (
  SELECT w."id",
    w."agrees",
    w."op",
    w."day",
    (SELECT batch FROM "consents__summary") AS _gate_batch
  FROM "consents__work" AS w
  WHERE w._gate_outcome = 'trapped'
) AS c
WHERE t."id" = c."id"
  AND NOT (
    t."agrees" IS NOT DISTINCT FROM c."agrees"
    AND t."op" IS NOT DISTINCT FROM c."op"
    AND t."day" IS NOT DISTINCT FROM c."day"
  );
INSERT INTO "consents__trap" ("id", "agrees", "op", "day", _gate_batch, _gate_since)
SELECT w."id",
  w."agrees",
  w."op",
  w."day",
  (SELECT batch FROM "consents__summary") AS _gate_batch,
  (SELECT started_at FROM "consents__summary") AS _gate_since
FROM "consents__work" AS w
LEFT JOIN "consents__trap" AS t ON t."id" = w."id"
WHERE w._gate_outcome = 'trapped' AND t."id" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "consents__quarantine"
WHERE NOT EXISTS (
    SELECT 1
    FROM "consents__rejects" AS w
    WHERE w._gate_key = "consents__quarantine"._gate_key AND w._gate_copy = "consents__quarantine"._gate_copy
  );
UPDATE "consents__quarantine" AS t
SET "id" = c."id",
  "agrees" = c."agrees",
  "op" = c."op",
  "day" = c."day",
  _gate_rules = c._gate_rules,
  _gate_escaped = c._gate_escaped,
  _gate_batch = c._gate_batch
FROM (
  SELECT w._gate_key,
    w._gate_copy,
    w."id",
    w."agrees",
    w."op",
    w."day",
    w._gate_rules,
    w._gate_escaped,
    (SELECT batch FROM "consents__summary") AS _gate_batch
  FROM "consents__rejects" AS w
) AS c
WHERE t._gate_key = c._gate_key
  AND t._gate_copy = c._gate_copy
  AND NOT (
    t."id" IS NOT DISTINCT FROM c."id"
    AND t."agrees" IS NOT DISTINCT FROM c."agrees"
    AND t."op" IS NOT DISTINCT FROM c."op"
    AND t."day" IS NOT DISTINCT FROM c."day"
    AND t._gate_rules IS NOT DISTINCT FROM c._gate_rules
    AND t._gate_escaped IS NOT DISTINCT FROM c._gate_escaped
  );
INSERT INTO "consents__quarantine" (
  _gate_key, _gate_copy, "id", "agrees", "op", "day", _gate_rules, _gate_escaped,
  _gate_batch, _gate_since
)
SELECT w._gate_key,
  w._gate_copy,
  w."id",
  w."agrees",
  w."op",
  w."day",
  w._gate_rules,
  w._gate_escaped,
  (SELECT batch FROM "consents__summary") AS _gate_batch,
  (SELECT started_at FROM "consents__summary") AS _gate_since
FROM "consents__rejects" AS w
LEFT JOIN "consents__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Leave nothing for the next batch to find.
DELETE FROM "gatec_overrides"
WHERE target = 'consents' AND EXISTS (SELECT 1 FROM "consents__summary");
DELETE FROM "consents__stage";

-- Log the batch.
INSERT INTO "gatec_batches" (
  feed, target, batch, status, mode, backfill, started_at, finished_at, extracted, inserted,
  updated, unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded,
  in_trap, in_quarantine, violations, earliest_modified, fingerprint, source_fingerprint,
  error
)
SELECT 'consents' AS feed,
  'consents' AS target,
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
FROM "consents__summary" AS s;

-- Drop the scratch tables.
DROP TABLE "consents__batch";
DROP TABLE "consents__versions";
DROP TABLE "consents__held";
DROP TABLE "consents__rows";
DROP TABLE "consents__twins";
DROP TABLE "consents__work";
DROP TABLE "consents__retired";
DROP TABLE "consents__reflagged";
DROP TABLE "consents__rejects";
DROP TABLE "consents__summary";

COMMIT;
