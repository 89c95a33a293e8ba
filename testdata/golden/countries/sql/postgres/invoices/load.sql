-- Written by gatec build for feed invoices, to run on its target (postgres). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard on deletes, first run:
--   INSERT INTO "gatec_overrides" VALUES ('invoices', 'allow-deletes');
--
-- Where to look: the spec's gate and rules are under "Judge each row". Until "Stop if there is a reason to",
-- only scratch tables are written. What follows that applies their verdicts, and decides nothing.
-- Aliases: s is a staged row, r one with its types, w one that has been judged, and t a stored one.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET TIME ZONE 'UTC';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
SET bytea_output = 'hex';

BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;

-- Wait for any other load of this target.
SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '.gatec.invoices', 0));

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE UNLOGGED TABLE "invoices__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'invoices')::bigint AS batch,
  (clock_timestamp() AT TIME ZONE 'UTC') AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM "invoices__all")
    OR NOT EXISTS (
      SELECT 1
      FROM "gatec_batches"
      WHERE target = 'invoices'
        AND batch = (SELECT MAX(batch) FROM "gatec_batches" WHERE target = 'invoices' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = '0122baba695317f8'
    )
  ) AS backfill,
  CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM "invoices__all")
      AND NOT EXISTS (SELECT 1 FROM "invoices__trap")
      AND NOT EXISTS (SELECT 1 FROM "invoices__quarantine")
    ) THEN 'inserted'
    ELSE 'unchanged'
  END::text AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'invoices' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'invoices' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE UNLOGGED TABLE "invoices__rows" (
  "id" bigint,
  "country" text,
  "_gate_raw_id" text,
  _gate_escaped text,
  _gate_carried boolean
);

-- Convert what was staged in "invoices__stage".
INSERT INTO "invoices__rows" ("id", "country", "_gate_raw_id")
SELECT s."_gate_typed_id" AS "id",
  s."country",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id"
FROM (
  SELECT s."id",
    s."country",
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN length(s."id") < 1000 AND s."id" COLLATE "C" ~ '^[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)$'
        THEN CASE
          WHEN s."id"::numeric BETWEEN -9223372036854775808 AND 9223372036854775807 THEN s."id"::numeric::bigint
        END
    END AS "_gate_typed_id"
  FROM "invoices__stage" AS s
  OFFSET 0
) AS s;

-- The scratch tables have no index, so keep a wrong estimate from joining them row by row.
SET LOCAL enable_nestloop = off;

ANALYZE "invoices__rows" ("id");

-- The keys that come more than once.
CREATE UNLOGGED TABLE "invoices__twins" AS
SELECT r."id"
FROM "invoices__rows" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;
ANALYZE "invoices__twins" ("id");

-- Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.
CREATE UNLOGGED TABLE "invoices__work" AS
SELECT j."id", j."country", j."_gate_raw_id", j._gate_escaped, j._gate_carried, j._gate_outcome,
  j._gate_rules, j._gate_stored, j._gate_behind, j._gate_old_flags
FROM (
  SELECT c."id", c."country", c."_gate_raw_id", c._gate_escaped, c._gate_carried,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin) THEN 'quarantined'
      WHEN NOT c._gate_included THEN 'trapped'
      WHEN NOT (t."id" IS NOT NULL AND t._gate_deleted_at IS NULL) THEN 'inserted'
      WHEN t."country" IS NOT DISTINCT FROM c."country" THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin)
        THEN NULLIF(substr((
          CASE WHEN c._gate_misfit THEN ',type' ELSE '' END
          || CASE WHEN c._gate_lacking THEN ',required' ELSE '' END
          || CASE WHEN c._gate_twin THEN ',duplicate-key' ELSE '' END
        ), 2), '')
      WHEN c._gate_included THEN CAST(NULL AS text)
    END AS _gate_rules,
    t."id" IS NOT NULL AS _gate_stored,
    FALSE AS _gate_behind,
    t._gate_flags AS _gate_old_flags,
    FALSE AS _gate_notable
  FROM (
    SELECT r.*,
      (r."_gate_raw_id" IS NOT NULL OR r._gate_escaped IS NOT NULL) AS _gate_misfit,
      (r."id" IS NULL AND r."_gate_raw_id" IS NULL) AS _gate_lacking,
      d."id" IS NOT NULL AS _gate_twin,
      -- The include half.
      COALESCE((
        -- on the UK return
        r."country" IN ('England', 'Wales')
      ), FALSE) AS _gate_included
    FROM "invoices__rows" AS r
    LEFT JOIN "invoices__twins" AS d ON d."id" = r."id"
  ) AS c
  LEFT JOIN "invoices__all" AS t ON t."id" = c."id"
) AS j
WHERE (
    j._gate_outcome <> (SELECT usual FROM "invoices__batch")
    OR j._gate_notable
    OR j._gate_old_flags IS NOT NULL
  );
ANALYZE "invoices__work" ("id");

-- The live rows to retire.
CREATE UNLOGGED TABLE "invoices__retired" AS
-- The source no longer sends the key.
SELECT t."id"
FROM "invoices__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM "invoices__rows" AS x WHERE x."id" = t."id")
UNION
-- The spec no longer includes the live row, and no new version takes its place.
SELECT t."id"
FROM "invoices__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND EXISTS (SELECT 1 FROM "invoices__work" AS x WHERE x."id" = t."id")
  AND NOT EXISTS (
    SELECT 1
    FROM "invoices__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'deleting')
  )
  AND NOT COALESCE((
    -- on the UK return
    t."country" IN ('England', 'Wales')
  ), FALSE);
ANALYZE "invoices__retired" ("id");

-- The live rows whose flags alone change.
CREATE UNLOGGED TABLE "invoices__reflagged" AS
-- The row is as it was, but breaks other rules.
SELECT w."id", w._gate_rules::text AS _gate_flags
FROM "invoices__work" AS w
WHERE w._gate_outcome = 'unchanged' AND NOT (w._gate_rules IS NOT DISTINCT FROM w._gate_old_flags)
UNION ALL
-- A newer version is held.
SELECT t."id", COALESCE((t._gate_flags || ',held'), 'held') AS _gate_flags
FROM "invoices__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "invoices__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND NOT COALESCE(strpos((',' || t._gate_flags || ','), ',held,') > 0, FALSE)
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "invoices__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "invoices__retired" AS x WHERE x."id" = t."id")
UNION ALL
-- No newer version is held any more.
SELECT t."id",
  CASE WHEN t._gate_flags <> 'held' THEN substr(t._gate_flags, 1, length(t._gate_flags) - 5) END AS _gate_flags
FROM "invoices__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "invoices__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined', 'stale')
  )
  AND strpos((',' || t._gate_flags || ','), ',held,') > 0
  AND NOT EXISTS (
    SELECT 1
    FROM "invoices__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "invoices__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "invoices__retired" AS x WHERE x."id" = t."id");
ANALYZE "invoices__reflagged" ("id");

-- The quarantine as it will be.
CREATE UNLOGGED TABLE "invoices__rejects" AS
SELECT q.*,
  ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."id", q."country") AS _gate_copy
FROM (
  SELECT COALESCE(w."id"::text, w."_gate_raw_id") AS "id",
    w."country",
    w._gate_rules,
    w._gate_escaped,
    substr(COALESCE(COALESCE(w."id"::text, w."_gate_raw_id"), 'null'), 1, 200) AS _gate_key
  FROM "invoices__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;
ANALYZE "invoices__rejects" (_gate_key, _gate_copy);

-- Count the outcomes, and find any reason to stop.
CREATE UNLOGGED TABLE "invoices__summary" AS
SELECT b.batch,
  b.backfill,
  b.started_at,
  'ok'::text AS status,
  'full'::text AS mode,
  (clock_timestamp() AT TIME ZONE 'UTC') AS finished_at,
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
    || c.broke_1::text
    || ', "required": '
    || c.broke_2::text
    || ', "duplicate-key": '
    || c.broke_3::text
    || '}'
  ) AS violations,
  '0122baba695317f8'::text AS fingerprint,
  CAST(NULL AS text) AS source_fingerprint,
  CASE
    WHEN NOT EXISTS (
      SELECT 1
      FROM "gatec_feeds"
      WHERE target = 'invoices' AND feed = 'invoices' AND key_columns = 'id' AND format_version = 1
    ) THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (
      n.deleted > 0
      AND NOT b.allow_deletes
      AND (n.deleted = n.live OR (n.deleted > 10 AND n.deleted * 100 > n.live * 50))
    ) THEN (
      'the batch would retire '
      || n.deleted::text
      || ' of '
      || n.live::text
      || ' live rows, which the guard refuses; if that is meant, add a row (''invoices'', ''allow-deletes'') to gatec_overrides and load again'
    )
  END AS error
FROM "invoices__batch" AS b
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "invoices__rows" WHERE _gate_carried IS NULL) AS extracted,
    (SELECT COUNT(*) FROM "invoices__retired") AS deleted,
    CASE
      WHEN EXISTS (SELECT 1 FROM "invoices__retired")
        THEN (SELECT COUNT(*) FROM "invoices__all" AS t WHERE t._gate_deleted_at IS NULL)
      ELSE 0
    END AS live
  OFFSET 0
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
        THEN substr(COALESCE(COALESCE(w."id"::text, w."_gate_raw_id"), 'null'), 1, 200)
    END) AS failed_key,
    CAST(NULL AS timestamp) AS earliest_modified,
    -- How often rule type was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',type,') > 0 THEN 1 END) AS broke_1,
    -- How often rule required was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',required,') > 0 THEN 1 END) AS broke_2,
    -- How often rule duplicate-key was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND strpos((',' || w._gate_rules || ','), ',duplicate-key,') > 0 THEN 1
    END) AS broke_3
  FROM "invoices__work" AS w
  LEFT JOIN "invoices__trap" AS p ON p."id" = w."id"
  LEFT JOIN (SELECT DISTINCT _gate_key FROM "invoices__quarantine") AS q ON q._gate_key = substr(COALESCE(COALESCE(w."id"::text, w."_gate_raw_id"), 'null'), 1, 200)
) AS c;

SET LOCAL enable_nestloop TO DEFAULT;

-- Stop if there is a reason to.
DO $$
DECLARE reason text := (SELECT error FROM "invoices__summary");
BEGIN
  IF reason IS NOT NULL THEN RAISE EXCEPTION '%', reason; END IF;
END
$$;

-- Load the rows that the work table left out, if this is the first batch.
INSERT INTO "invoices__all" ("id", "country", _gate_batch)
SELECT r."id", r."country", (SELECT batch FROM "invoices__summary") AS _gate_batch
FROM "invoices__rows" AS r
WHERE (SELECT usual FROM "invoices__batch") = 'inserted'
  AND NOT EXISTS (SELECT 1 FROM "invoices__work" AS x WHERE x."id" = r."id")
  AND r."id" IS NOT NULL;

-- Load the other new rows.
INSERT INTO "invoices__all" ("id", "country", _gate_batch, _gate_flags)
SELECT w."id",
  w."country",
  (SELECT batch FROM "invoices__summary") AS _gate_batch,
  w._gate_rules AS _gate_flags
FROM "invoices__work" AS w
WHERE w._gate_outcome = 'inserted' AND NOT w._gate_stored;

-- Write the changed rows, and revive those that have come back.
UPDATE "invoices__all" AS t
SET "country" = c."country",
  _gate_batch = c._gate_batch,
  _gate_flags = c._gate_flags,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT w."id",
    w."country",
    (SELECT batch FROM "invoices__summary") AS _gate_batch,
    w._gate_rules AS _gate_flags,
    CAST(NULL AS timestamp) AS _gate_deleted_at
  FROM "invoices__work" AS w
  WHERE w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored
) AS c
WHERE t."id" = c."id";

-- Change flags.
UPDATE "invoices__all" AS t
SET _gate_flags = c._gate_flags
FROM (
  SELECT x."id", x._gate_flags
  FROM "invoices__reflagged" AS x
) AS c
WHERE t."id" = c."id";

-- Mark the retired rows.
UPDATE "invoices__all" AS t
SET _gate_batch = c._gate_batch,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT x."id",
    (SELECT batch FROM "invoices__summary") AS _gate_batch,
    (SELECT started_at FROM "invoices__summary") AS _gate_deleted_at
  FROM "invoices__retired" AS x
) AS c
WHERE t."id" = c."id";

-- The scratch tables have no index, so keep a wrong estimate from joining them row by row.
SET LOCAL enable_nestloop = off;

-- Make the trap hold what this batch trapped.
DELETE FROM "invoices__trap"
WHERE NOT EXISTS (SELECT 1 FROM "invoices__work" AS w WHERE w."id" = "invoices__trap"."id" AND w._gate_outcome = 'trapped');
UPDATE "invoices__trap" AS t
SET "country" = c."country",
  _gate_batch = c._gate_batch
FROM (
  SELECT w."id", w."country", (SELECT batch FROM "invoices__summary") AS _gate_batch
  FROM "invoices__work" AS w
  WHERE w._gate_outcome = 'trapped'
) AS c
WHERE t."id" = c."id" AND NOT (t."country" IS NOT DISTINCT FROM c."country");
INSERT INTO "invoices__trap" ("id", "country", _gate_batch, _gate_since)
SELECT w."id",
  w."country",
  (SELECT batch FROM "invoices__summary") AS _gate_batch,
  (SELECT started_at FROM "invoices__summary") AS _gate_since
FROM "invoices__work" AS w
LEFT JOIN "invoices__trap" AS t ON t."id" = w."id"
WHERE w._gate_outcome = 'trapped' AND t."id" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "invoices__quarantine"
WHERE NOT EXISTS (
    SELECT 1
    FROM "invoices__rejects" AS w
    WHERE w._gate_key = "invoices__quarantine"._gate_key AND w._gate_copy = "invoices__quarantine"._gate_copy
  );
UPDATE "invoices__quarantine" AS t
SET "id" = c."id",
  "country" = c."country",
  _gate_rules = c._gate_rules,
  _gate_escaped = c._gate_escaped,
  _gate_batch = c._gate_batch
FROM (
  SELECT w._gate_key,
    w._gate_copy,
    w."id",
    w."country",
    w._gate_rules,
    w._gate_escaped,
    (SELECT batch FROM "invoices__summary") AS _gate_batch
  FROM "invoices__rejects" AS w
) AS c
WHERE t._gate_key = c._gate_key
  AND t._gate_copy = c._gate_copy
  AND NOT (
    t."id" IS NOT DISTINCT FROM c."id"
    AND t."country" IS NOT DISTINCT FROM c."country"
    AND t._gate_rules IS NOT DISTINCT FROM c._gate_rules
    AND t._gate_escaped IS NOT DISTINCT FROM c._gate_escaped
  );
INSERT INTO "invoices__quarantine" (
  _gate_key, _gate_copy, "id", "country", _gate_rules, _gate_escaped, _gate_batch,
  _gate_since
)
SELECT w._gate_key,
  w._gate_copy,
  w."id",
  w."country",
  w._gate_rules,
  w._gate_escaped,
  (SELECT batch FROM "invoices__summary") AS _gate_batch,
  (SELECT started_at FROM "invoices__summary") AS _gate_since
FROM "invoices__rejects" AS w
LEFT JOIN "invoices__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

SET LOCAL enable_nestloop TO DEFAULT;

-- Leave nothing for the next batch to find.
DELETE FROM "gatec_overrides"
WHERE target = 'invoices' AND EXISTS (SELECT 1 FROM "invoices__summary");
TRUNCATE "invoices__stage";

-- Log the batch.
INSERT INTO "gatec_batches" (
  feed, target, batch, status, mode, backfill, started_at, finished_at, extracted, inserted,
  updated, unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded,
  in_trap, in_quarantine, violations, earliest_modified, fingerprint, source_fingerprint,
  error
)
SELECT 'invoices' AS feed,
  'invoices' AS target,
  s.batch,
  s.status,
  s.mode,
  s.backfill,
  s.started_at,
  (clock_timestamp() AT TIME ZONE 'UTC') AS finished_at,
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
FROM "invoices__summary" AS s;

-- Drop the scratch tables.
DROP TABLE "invoices__batch", "invoices__rows", "invoices__twins", "invoices__work",
  "invoices__retired", "invoices__reflagged", "invoices__rejects", "invoices__summary";

COMMIT;
