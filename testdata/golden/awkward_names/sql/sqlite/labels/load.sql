-- Written by gatec build for feed labels, to run on its target (sqlite). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard on deletes, first run:
--   INSERT INTO "gatec_overrides" VALUES ('order', 'allow-deletes');
--
-- Where to look: the spec's gate and rules are under "Judge each row". Until "Stop if there is a reason to",
-- only scratch tables are written. What follows that applies their verdicts, and decides nothing.
-- Aliases: s is a staged row, r one with its types, w one that has been judged, and t a stored one.

BEGIN IMMEDIATE;

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE TEMPORARY TABLE "order__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'order') AS batch,
  replace(strftime('%Y-%m-%d %H:%M:%f000', 'now'), '.000000', '') AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM "order__all")
    OR NOT EXISTS (
      SELECT 1
      FROM "gatec_batches"
      WHERE target = 'order'
        AND batch = (SELECT MAX(batch) FROM "gatec_batches" WHERE target = 'order' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = '3d10b3b16b65c43d'
    )
  ) AS backfill,
  CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM "order__all")
      AND NOT EXISTS (SELECT 1 FROM "order__trap")
      AND NOT EXISTS (SELECT 1 FROM "order__quarantine")
    ) THEN 'inserted'
    ELSE 'unchanged'
  END AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'order' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'order' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "order__rows" (
  "CustId" TEXT,
  "unit label" TEXT,
  "_gate_raw_CustId",
  _gate_escaped TEXT,
  _gate_carried BOOLEAN
);

-- Convert what was staged in "order__stage".
INSERT INTO "order__rows" ("CustId", "unit label", "_gate_raw_CustId")
SELECT CAST(s."CustId" AS TEXT) AS "CustId",
  CAST(s."unit label" AS TEXT) AS "unit label",
  CASE WHEN CAST(s."CustId" AS TEXT) IS NULL THEN s."CustId" END AS "_gate_raw_CustId"
FROM "order__stage" AS s;

CREATE INDEX "order__rows_key" ON "order__rows" ("CustId");

-- The keys that come more than once.
CREATE TEMPORARY TABLE "order__twins" AS
SELECT r."CustId"
FROM "order__rows" AS r
WHERE r."CustId" IS NOT NULL
GROUP BY r."CustId"
HAVING COUNT(*) > 1;
CREATE INDEX "order__twins_key" ON "order__twins" ("CustId");

-- Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.
CREATE TEMPORARY TABLE "order__work" AS
SELECT j."CustId", j."unit label", j."_gate_raw_CustId", j._gate_escaped, j._gate_carried,
  j._gate_outcome, j._gate_rules, j._gate_stored, j._gate_behind, j._gate_old_flags
FROM (
  SELECT c."CustId", c."unit label", c."_gate_raw_CustId", c._gate_escaped, c._gate_carried,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin) THEN 'quarantined'
      WHEN NOT c._gate_included THEN 'trapped'
      WHEN NOT (t."CustId" IS NOT NULL AND t._gate_deleted_at IS NULL) THEN 'inserted'
      WHEN t."unit label" IS c."unit label" THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin)
        THEN NULLIF(substr((
          CASE WHEN c._gate_misfit THEN ',type' ELSE '' END
          || CASE WHEN c._gate_lacking THEN ',required' ELSE '' END
          || CASE WHEN c._gate_twin THEN ',duplicate-key' ELSE '' END
        ), 2), '')
      WHEN c._gate_included THEN NULL
    END AS _gate_rules,
    t."CustId" IS NOT NULL AS _gate_stored,
    FALSE AS _gate_behind,
    t._gate_flags AS _gate_old_flags,
    FALSE AS _gate_notable
  FROM (
    SELECT r.*,
      (r."_gate_raw_CustId" IS NOT NULL OR r._gate_escaped IS NOT NULL) AS _gate_misfit,
      (r."CustId" IS NULL AND r."_gate_raw_CustId" IS NULL) AS _gate_lacking,
      d."CustId" IS NOT NULL AS _gate_twin,
      -- The include half.
      COALESCE(r."unit label" IN ('d''or', 'x\'), FALSE) AS _gate_included
    FROM "order__rows" AS r
    LEFT JOIN "order__twins" AS d ON d."CustId" = r."CustId"
  ) AS c
  LEFT JOIN "order__all" AS t ON t."CustId" = c."CustId"
) AS j
WHERE (
    j._gate_outcome <> (SELECT usual FROM "order__batch")
    OR j._gate_notable
    OR j._gate_old_flags IS NOT NULL
  );
CREATE INDEX "order__work_key" ON "order__work" ("CustId");

-- The live rows to retire.
CREATE TEMPORARY TABLE "order__retired" AS
-- The source no longer sends the key.
SELECT t."CustId"
FROM "order__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM "order__rows" AS x WHERE x."CustId" = t."CustId")
UNION
-- The spec no longer includes the live row, and no new version takes its place.
SELECT t."CustId"
FROM "order__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND EXISTS (SELECT 1 FROM "order__work" AS x WHERE x."CustId" = t."CustId")
  AND NOT EXISTS (
    SELECT 1
    FROM "order__work" AS x
    WHERE x."CustId" = t."CustId" AND x._gate_outcome IN ('inserted', 'updated', 'deleting')
  )
  AND NOT COALESCE(t."unit label" IN ('d''or', 'x\'), FALSE);
CREATE INDEX "order__retired_key" ON "order__retired" ("CustId");

-- The live rows whose flags alone change.
CREATE TEMPORARY TABLE "order__reflagged" AS
-- The row is as it was, but breaks other rules.
SELECT w."CustId", w._gate_rules AS _gate_flags
FROM "order__work" AS w
WHERE w._gate_outcome = 'unchanged' AND NOT (w._gate_rules IS w._gate_old_flags)
UNION ALL
-- A newer version is held.
SELECT t."CustId", COALESCE((t._gate_flags || ',held'), 'held') AS _gate_flags
FROM "order__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "order__work" AS x
    WHERE x."CustId" = t."CustId" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND NOT COALESCE(instr((',' || t._gate_flags || ','), ',held,') > 0, FALSE)
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "order__work" AS x
    WHERE x."CustId" = t."CustId" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "order__retired" AS x WHERE x."CustId" = t."CustId")
UNION ALL
-- No newer version is held any more.
SELECT t."CustId",
  CASE WHEN t._gate_flags <> 'held' THEN substr(t._gate_flags, 1, length(t._gate_flags) - 5) END AS _gate_flags
FROM "order__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "order__work" AS x
    WHERE x."CustId" = t."CustId" AND x._gate_outcome IN ('trapped', 'quarantined', 'stale')
  )
  AND instr((',' || t._gate_flags || ','), ',held,') > 0
  AND NOT EXISTS (
    SELECT 1
    FROM "order__work" AS x
    WHERE x."CustId" = t."CustId" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "order__work" AS x
    WHERE x."CustId" = t."CustId" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "order__retired" AS x WHERE x."CustId" = t."CustId");
CREATE INDEX "order__reflagged_key" ON "order__reflagged" ("CustId");

-- The quarantine as it will be.
CREATE TEMPORARY TABLE "order__rejects" AS
SELECT q.*,
  ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."CustId", q."unit label") AS _gate_copy
FROM (
  SELECT COALESCE(w."CustId", w."_gate_raw_CustId") AS "CustId",
    w."unit label",
    w._gate_rules,
    w._gate_escaped,
    substr(COALESCE(CAST(COALESCE(w."CustId", w."_gate_raw_CustId") AS TEXT), 'null'), 1, 200) AS _gate_key
  FROM "order__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;
CREATE INDEX "order__rejects_key" ON "order__rejects" (_gate_key, _gate_copy);

-- Count the outcomes, and find any reason to stop.
CREATE TEMPORARY TABLE "order__summary" AS
SELECT b.batch,
  b.backfill,
  b.started_at,
  'ok' AS status,
  'full' AS mode,
  replace(strftime('%Y-%m-%d %H:%M:%f000', 'now'), '.000000', '') AS finished_at,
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
    || CAST(c.broke_1 AS TEXT)
    || ', "required": '
    || CAST(c.broke_2 AS TEXT)
    || ', "duplicate-key": '
    || CAST(c.broke_3 AS TEXT)
    || '}'
  ) AS violations,
  '3d10b3b16b65c43d' AS fingerprint,
  NULL AS source_fingerprint,
  CASE
    WHEN NOT EXISTS (
      SELECT 1
      FROM "gatec_feeds"
      WHERE target = 'order' AND feed = 'labels' AND key_columns = 'CustId' AND format_version = 1
    ) THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (
      n.deleted > 0
      AND NOT b.allow_deletes
      AND (n.deleted = n.live OR (n.deleted > 10 AND n.deleted * 100 > n.live * 50))
    ) THEN (
      'the batch would retire '
      || CAST(n.deleted AS TEXT)
      || ' of '
      || CAST(n.live AS TEXT)
      || ' live rows, which the guard refuses; if that is meant, add a row (''order'', ''allow-deletes'') to gatec_overrides and load again'
    )
  END AS error
FROM "order__batch" AS b
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "order__rows" WHERE _gate_carried IS NULL) AS extracted,
    (SELECT COUNT(*) FROM "order__retired") AS deleted,
    CASE
      WHEN EXISTS (SELECT 1 FROM "order__retired")
        THEN (SELECT COUNT(*) FROM "order__all" AS t WHERE t._gate_deleted_at IS NULL)
      ELSE 0
    END AS live
  LIMIT -1 OFFSET 0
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
      WHEN (p."CustId" IS NOT NULL OR q._gate_key IS NOT NULL)
      AND w._gate_outcome IN ('inserted', 'updated', 'unchanged')
      AND (
        w._gate_outcome IN ('inserted', 'updated')
        OR instr((',' || w._gate_old_flags || ','), ',held,') > 0
      ) THEN 1
    END) AS released,
    COUNT(CASE WHEN w._gate_outcome = 'trapped' THEN 1 END) AS in_trap,
    COUNT(CASE WHEN w._gate_outcome = 'quarantined' THEN 1 END) AS in_quarantine,
    COUNT(CASE WHEN w._gate_outcome = 'failed' THEN 1 END) AS failed,
    MIN(CASE
      WHEN w._gate_outcome = 'failed'
        THEN substr(COALESCE(CAST(COALESCE(w."CustId", w."_gate_raw_CustId") AS TEXT), 'null'), 1, 200)
    END) AS failed_key,
    NULL AS earliest_modified,
    -- How often rule type was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',type,') > 0 THEN 1 END) AS broke_1,
    -- How often rule required was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',required,') > 0 THEN 1 END) AS broke_2,
    -- How often rule duplicate-key was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',duplicate-key,') > 0 THEN 1
    END) AS broke_3
  FROM "order__work" AS w
  LEFT JOIN "order__trap" AS p ON p."CustId" = w."CustId"
  LEFT JOIN (SELECT DISTINCT _gate_key FROM "order__quarantine") AS q ON q._gate_key = substr(COALESCE(CAST(COALESCE(w."CustId", w."_gate_raw_CustId") AS TEXT), 'null'), 1, 200)
) AS c;

-- Stop if there is a reason to.
SELECT error
FROM "order__summary"
WHERE error IS NOT NULL;
CREATE TEMPORARY TABLE gatec_stop (error CONSTRAINT "the batch failed for the reason above, and changed nothing" CHECK (error IS NULL));
INSERT OR ROLLBACK INTO gatec_stop SELECT error FROM "order__summary";
DROP TABLE gatec_stop;

-- Load the rows that the work table left out, if this is the first batch.
INSERT INTO "order__all" ("CustId", "unit label", _gate_batch)
SELECT r."CustId", r."unit label", (SELECT batch FROM "order__summary") AS _gate_batch
FROM "order__rows" AS r
WHERE (SELECT usual FROM "order__batch") = 'inserted'
  AND NOT EXISTS (SELECT 1 FROM "order__work" AS x WHERE x."CustId" = r."CustId")
  AND r."CustId" IS NOT NULL;

-- Load the other new rows.
INSERT INTO "order__all" ("CustId", "unit label", _gate_batch, _gate_flags)
SELECT w."CustId",
  w."unit label",
  (SELECT batch FROM "order__summary") AS _gate_batch,
  w._gate_rules AS _gate_flags
FROM "order__work" AS w
WHERE w._gate_outcome = 'inserted' AND NOT w._gate_stored;

-- Write the changed rows, and revive those that have come back.
UPDATE "order__all" AS t
SET "unit label" = c."unit label",
  _gate_batch = c._gate_batch,
  _gate_flags = c._gate_flags,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT w."CustId",
    w."unit label",
    (SELECT batch FROM "order__summary") AS _gate_batch,
    w._gate_rules AS _gate_flags,
    NULL AS _gate_deleted_at
  FROM "order__work" AS w
  WHERE w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored
) AS c
WHERE t."CustId" = c."CustId";

-- Change flags.
UPDATE "order__all" AS t
SET _gate_flags = c._gate_flags
FROM (
  SELECT x."CustId", x._gate_flags
  FROM "order__reflagged" AS x
) AS c
WHERE t."CustId" = c."CustId";

-- Mark the retired rows.
UPDATE "order__all" AS t
SET _gate_batch = c._gate_batch,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT x."CustId",
    (SELECT batch FROM "order__summary") AS _gate_batch,
    (SELECT started_at FROM "order__summary") AS _gate_deleted_at
  FROM "order__retired" AS x
) AS c
WHERE t."CustId" = c."CustId";

-- Make the trap hold what this batch trapped.
DELETE FROM "order__trap"
WHERE NOT EXISTS (SELECT 1 FROM "order__work" AS w WHERE w."CustId" = "order__trap"."CustId" AND w._gate_outcome = 'trapped');
UPDATE "order__trap" AS t
SET "unit label" = c."unit label",
  _gate_batch = c._gate_batch
FROM (
  SELECT w."CustId", w."unit label", (SELECT batch FROM "order__summary") AS _gate_batch
  FROM "order__work" AS w
  WHERE w._gate_outcome = 'trapped'
) AS c
WHERE t."CustId" = c."CustId" AND NOT (t."unit label" IS c."unit label");
INSERT INTO "order__trap" ("CustId", "unit label", _gate_batch, _gate_since)
SELECT w."CustId",
  w."unit label",
  (SELECT batch FROM "order__summary") AS _gate_batch,
  (SELECT started_at FROM "order__summary") AS _gate_since
FROM "order__work" AS w
LEFT JOIN "order__trap" AS t ON t."CustId" = w."CustId"
WHERE w._gate_outcome = 'trapped' AND t."CustId" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "order__quarantine"
WHERE NOT EXISTS (
    SELECT 1
    FROM "order__rejects" AS w
    WHERE w._gate_key = "order__quarantine"._gate_key AND w._gate_copy = "order__quarantine"._gate_copy
  );
UPDATE "order__quarantine" AS t
SET "CustId" = c."CustId",
  "unit label" = c."unit label",
  _gate_rules = c._gate_rules,
  _gate_escaped = c._gate_escaped,
  _gate_batch = c._gate_batch
FROM (
  SELECT w._gate_key,
    w._gate_copy,
    w."CustId",
    w."unit label",
    w._gate_rules,
    w._gate_escaped,
    (SELECT batch FROM "order__summary") AS _gate_batch
  FROM "order__rejects" AS w
) AS c
WHERE t._gate_key = c._gate_key
  AND t._gate_copy = c._gate_copy
  AND NOT (
    t."CustId" IS c."CustId"
    AND t."unit label" IS c."unit label"
    AND t._gate_rules IS c._gate_rules
    AND t._gate_escaped IS c._gate_escaped
  );
INSERT INTO "order__quarantine" (
  _gate_key, _gate_copy, "CustId", "unit label", _gate_rules, _gate_escaped, _gate_batch,
  _gate_since
)
SELECT w._gate_key,
  w._gate_copy,
  w."CustId",
  w."unit label",
  w._gate_rules,
  w._gate_escaped,
  (SELECT batch FROM "order__summary") AS _gate_batch,
  (SELECT started_at FROM "order__summary") AS _gate_since
FROM "order__rejects" AS w
LEFT JOIN "order__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Leave nothing for the next batch to find.
DELETE FROM "gatec_overrides"
WHERE target = 'order' AND EXISTS (SELECT 1 FROM "order__summary");
DELETE FROM "order__stage"
WHERE EXISTS (SELECT 1 FROM "order__summary");

-- Log the batch.
INSERT INTO "gatec_batches" (
  feed, target, batch, status, mode, backfill, started_at, finished_at, extracted, inserted,
  updated, unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded,
  in_trap, in_quarantine, violations, earliest_modified, fingerprint, source_fingerprint,
  error
)
SELECT 'labels' AS feed,
  'order' AS target,
  s.batch,
  s.status,
  s.mode,
  s.backfill,
  s.started_at,
  replace(strftime('%Y-%m-%d %H:%M:%f000', 'now'), '.000000', '') AS finished_at,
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
FROM "order__summary" AS s;

-- Drop the scratch tables.
DROP TABLE "order__batch";
DROP TABLE "order__rows";
DROP TABLE "order__twins";
DROP TABLE "order__work";
DROP TABLE "order__retired";
DROP TABLE "order__reflagged";
DROP TABLE "order__rejects";
DROP TABLE "order__summary";

COMMIT;
