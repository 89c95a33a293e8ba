-- Written by gatec build for feed payments, to run on its target (sqlite). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard on deletes, first run:
--   INSERT INTO "gatec_overrides" VALUES ('payments', 'allow-deletes');
--
-- Where to look: the spec's gate and rules are under "Judge each row". Until "Stop if there is a reason to",
-- only scratch tables are written. What follows that applies their verdicts, and decides nothing.
-- Aliases: s is a staged row, r one with its types, w one that has been judged, and t a stored one.

BEGIN IMMEDIATE;

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE TEMPORARY TABLE "payments__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'payments') AS batch,
  replace(strftime('%Y-%m-%d %H:%M:%f000', 'now'), '.000000', '') AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM "payments__all")
    OR NOT EXISTS (
      SELECT 1
      FROM "gatec_batches"
      WHERE target = 'payments'
        AND batch = (SELECT MAX(batch) FROM "gatec_batches" WHERE target = 'payments' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = 'a4a92f3a641e6833'
    )
  ) AS backfill,
  CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM "payments__all")
      AND NOT EXISTS (SELECT 1 FROM "payments__trap")
      AND NOT EXISTS (SELECT 1 FROM "payments__quarantine")
    ) THEN 'inserted'
    ELSE 'unchanged'
  END AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'payments' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'payments' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "payments__rows" (
  "id" INTEGER,
  "amount" DECIMAL(12, 2),
  "postcode" TEXT,
  "_gate_raw_id",
  "_gate_raw_amount",
  _gate_escaped TEXT,
  _gate_carried BOOLEAN
);

-- Convert what was staged in "payments__stage".
INSERT INTO "payments__rows" ("id", "amount", "postcode", "_gate_raw_id", "_gate_raw_amount")
SELECT s."_gate_typed_id" AS "id",
  s."_gate_typed_amount" AS "amount",
  CAST(s."postcode" AS TEXT) AS "postcode",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_amount" IS NULL THEN s."amount" END AS "_gate_raw_amount"
FROM (
  SELECT s."id",
    s."amount",
    s."postcode",
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN typeof(s."id") = 'integer' THEN s."id"
      WHEN typeof(s."id") = 'real'
        THEN CASE WHEN s."id" = CAST(s."id" AS INTEGER) THEN CAST(s."id" AS INTEGER) END
      WHEN s."id" NOT GLOB '*[^0-9.+-]*'
        AND s."id" NOT GLOB '?*[+-]*'
        AND s."id" NOT GLOB '*.*.*'
        AND s."id" GLOB '*[0-9]*'
        AND s."id" NOT GLOB '*.*[1-9]*'
        AND ltrim(s."id", '+-0') || '.' GLOB ltrim(CAST(s."id" AS INTEGER), '-0') || '.*'
        THEN CAST(s."id" AS INTEGER)
    END AS "_gate_typed_id",
    -- As decimal(12, 2), or null if the text is not exactly one.
    CASE
      WHEN typeof(s."amount") = 'real'
        THEN CASE WHEN s."amount" = round(s."amount", 2) AND abs(s."amount") < 1e10 THEN s."amount" END
      WHEN s."amount" NOT GLOB '*[^0-9.+-]*'
        AND s."amount" NOT GLOB '?*[+-]*'
        AND s."amount" NOT GLOB '*.*.*'
        AND s."amount" GLOB '*[0-9]*'
        AND s."amount" NOT GLOB '*.??*[1-9]*'
        AND ltrim(s."amount", '+-0') NOT GLOB '[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*'
        THEN CAST(s."amount" AS NUMERIC)
    END AS "_gate_typed_amount"
  FROM "payments__stage" AS s
  LIMIT -1 OFFSET 0
) AS s;

CREATE INDEX "payments__rows_key" ON "payments__rows" ("id");

-- The keys that come more than once.
CREATE TEMPORARY TABLE "payments__twins" AS
SELECT r."id"
FROM "payments__rows" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;
CREATE INDEX "payments__twins_key" ON "payments__twins" ("id");

-- Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.
CREATE TEMPORARY TABLE "payments__work" AS
SELECT j."id", j."amount", j."postcode", j."_gate_raw_id", j."_gate_raw_amount", j._gate_escaped,
  j._gate_carried, j._gate_outcome, j._gate_rules, j._gate_stored, j._gate_behind,
  j._gate_old_flags
FROM (
  SELECT c."id", c."amount", c."postcode", c."_gate_raw_id", c."_gate_raw_amount", c._gate_escaped,
    c._gate_carried,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin) THEN 'quarantined'
      WHEN NOT c._gate_included THEN 'trapped'
      WHEN NOT c._gate_keeps_1 THEN 'quarantined'
      WHEN NOT (t."id" IS NOT NULL AND t._gate_deleted_at IS NULL) THEN 'inserted'
      WHEN (t."amount" IS c."amount" AND t."postcode" IS c."postcode") THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin)
        THEN NULLIF(substr((
          CASE WHEN c._gate_misfit THEN ',type' ELSE '' END
          || CASE WHEN c._gate_lacking THEN ',required' ELSE '' END
          || CASE WHEN c._gate_twin THEN ',duplicate-key' ELSE '' END
        ), 2), '')
      WHEN c._gate_included
        THEN NULLIF(substr((
          CASE WHEN NOT c._gate_keeps_1 THEN ',plausible' ELSE '' END
          || CASE WHEN NOT c._gate_keeps_2 THEN ',has_postcode' ELSE '' END
          || CASE WHEN (c._gate_keeps_2 AND NOT c._gate_keeps_3) THEN ',postcode_length' ELSE '' END
        ), 2), '')
    END AS _gate_rules,
    t."id" IS NOT NULL AS _gate_stored,
    FALSE AS _gate_behind,
    t._gate_flags AS _gate_old_flags,
    (NOT c._gate_keeps_2 OR (c._gate_keeps_2 AND NOT c._gate_keeps_3)) AS _gate_notable
  FROM (
    SELECT r.*,
      (r."_gate_raw_id" IS NOT NULL OR r._gate_escaped IS NOT NULL OR r."_gate_raw_amount" IS NOT NULL) AS _gate_misfit,
      (
        (r."id" IS NULL AND r."_gate_raw_id" IS NULL)
        OR (r."amount" IS NULL AND r."_gate_raw_amount" IS NULL)
      ) AS _gate_lacking,
      d."id" IS NOT NULL AS _gate_twin,
      -- The include half.
      COALESCE((r."amount" < 0.00 OR r."amount" >= 1.00), FALSE) AS _gate_included,
      -- rule plausible: abs(amount) < 10000 else quarantine
      COALESCE((CAST(round(r."amount" * 1e2) AS INTEGER) * sign(CAST(round(r."amount" * 1e2) AS INTEGER))) < (10000 * 100), FALSE) AS _gate_keeps_1,
      -- rule has_postcode: postcode is not null else flag
      COALESCE(r."postcode" IS NOT NULL, FALSE) AS _gate_keeps_2,
      -- rule postcode_length: length(postcode) >= 5 and length(postcode) <= 8 else flag
      COALESCE((length(r."postcode") >= 5 AND length(r."postcode") <= 8), FALSE) AS _gate_keeps_3
    FROM "payments__rows" AS r
    LEFT JOIN "payments__twins" AS d ON d."id" = r."id"
  ) AS c
  LEFT JOIN "payments__all" AS t ON t."id" = c."id"
) AS j
WHERE (
    j._gate_outcome <> (SELECT usual FROM "payments__batch")
    OR j._gate_notable
    OR j._gate_old_flags IS NOT NULL
  );
CREATE INDEX "payments__work_key" ON "payments__work" ("id");

-- The live rows to retire.
CREATE TEMPORARY TABLE "payments__retired" AS
-- The source no longer sends the key.
SELECT t."id"
FROM "payments__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM "payments__rows" AS x WHERE x."id" = t."id")
UNION
-- The spec no longer includes the live row, and no new version takes its place.
SELECT t."id"
FROM "payments__all" AS t
WHERE t._gate_deleted_at IS NULL
  AND EXISTS (SELECT 1 FROM "payments__work" AS x WHERE x."id" = t."id")
  AND NOT EXISTS (
    SELECT 1
    FROM "payments__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'deleting')
  )
  AND NOT COALESCE((t."amount" < 0.00 OR t."amount" >= 1.00), FALSE);
CREATE INDEX "payments__retired_key" ON "payments__retired" ("id");

-- The live rows whose flags alone change.
CREATE TEMPORARY TABLE "payments__reflagged" AS
-- The row is as it was, but breaks other rules.
SELECT w."id", w._gate_rules AS _gate_flags
FROM "payments__work" AS w
WHERE w._gate_outcome = 'unchanged' AND NOT (w._gate_rules IS w._gate_old_flags)
UNION ALL
-- A newer version is held.
SELECT t."id", COALESCE((t._gate_flags || ',held'), 'held') AS _gate_flags
FROM "payments__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "payments__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND NOT COALESCE(instr((',' || t._gate_flags || ','), ',held,') > 0, FALSE)
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "payments__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "payments__retired" AS x WHERE x."id" = t."id")
UNION ALL
-- No newer version is held any more.
SELECT t."id",
  CASE WHEN t._gate_flags <> 'held' THEN substr(t._gate_flags, 1, length(t._gate_flags) - 5) END AS _gate_flags
FROM "payments__all" AS t
WHERE EXISTS (
    SELECT 1
    FROM "payments__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined', 'stale')
  )
  AND instr((',' || t._gate_flags || ','), ',held,') > 0
  AND NOT EXISTS (
    SELECT 1
    FROM "payments__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM "payments__work" AS x
    WHERE x."id" = t."id" AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM "payments__retired" AS x WHERE x."id" = t."id");
CREATE INDEX "payments__reflagged_key" ON "payments__reflagged" ("id");

-- The quarantine as it will be.
CREATE TEMPORARY TABLE "payments__rejects" AS
SELECT q.*,
  ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q."id", q."amount", q."postcode") AS _gate_copy
FROM (
  SELECT COALESCE(w."id", w."_gate_raw_id") AS "id",
    COALESCE(w."amount", w."_gate_raw_amount") AS "amount",
    w."postcode",
    w._gate_rules,
    w._gate_escaped,
    substr(COALESCE(CAST(COALESCE(w."id", w."_gate_raw_id") AS TEXT), 'null'), 1, 200) AS _gate_key
  FROM "payments__work" AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;
CREATE INDEX "payments__rejects_key" ON "payments__rejects" (_gate_key, _gate_copy);

-- Count the outcomes, and find any reason to stop.
CREATE TEMPORARY TABLE "payments__summary" AS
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
    || ', "plausible": '
    || CAST(c.broke_4 AS TEXT)
    || ', "has_postcode": '
    || CAST(c.broke_5 AS TEXT)
    || ', "postcode_length": '
    || CAST(c.broke_6 AS TEXT)
    || '}'
  ) AS violations,
  'a4a92f3a641e6833' AS fingerprint,
  NULL AS source_fingerprint,
  CASE
    WHEN NOT EXISTS (
      SELECT 1
      FROM "gatec_feeds"
      WHERE target = 'payments' AND feed = 'payments' AND key_columns = 'id' AND format_version = 1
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
      || ' live rows, which the guard refuses; if that is meant, add a row (''payments'', ''allow-deletes'') to gatec_overrides and load again'
    )
  END AS error
FROM "payments__batch" AS b
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM "payments__rows" WHERE _gate_carried IS NULL) AS extracted,
    (SELECT COUNT(*) FROM "payments__retired") AS deleted,
    CASE
      WHEN EXISTS (SELECT 1 FROM "payments__retired")
        THEN (SELECT COUNT(*) FROM "payments__all" AS t WHERE t._gate_deleted_at IS NULL)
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
      WHEN (p."id" IS NOT NULL OR q._gate_key IS NOT NULL)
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
        THEN substr(COALESCE(CAST(COALESCE(w."id", w."_gate_raw_id") AS TEXT), 'null'), 1, 200)
    END) AS failed_key,
    NULL AS earliest_modified,
    -- How often rule type was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',type,') > 0 THEN 1 END) AS broke_1,
    -- How often rule required was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',required,') > 0 THEN 1 END) AS broke_2,
    -- How often rule duplicate-key was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',duplicate-key,') > 0 THEN 1
    END) AS broke_3,
    -- How often rule plausible was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',plausible,') > 0 THEN 1 END) AS broke_4,
    -- How often rule has_postcode was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',has_postcode,') > 0 THEN 1
    END) AS broke_5,
    -- How often rule postcode_length was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND instr((',' || w._gate_rules || ','), ',postcode_length,') > 0 THEN 1
    END) AS broke_6
  FROM "payments__work" AS w
  LEFT JOIN "payments__trap" AS p ON p."id" = w."id"
  LEFT JOIN (SELECT DISTINCT _gate_key FROM "payments__quarantine") AS q ON q._gate_key = substr(COALESCE(CAST(COALESCE(w."id", w."_gate_raw_id") AS TEXT), 'null'), 1, 200)
) AS c;

-- Stop if there is a reason to.
SELECT error
FROM "payments__summary"
WHERE error IS NOT NULL;
CREATE TEMPORARY TABLE gatec_stop (error CONSTRAINT "the batch failed for the reason above, and changed nothing" CHECK (error IS NULL));
INSERT OR ROLLBACK INTO gatec_stop SELECT error FROM "payments__summary";
DROP TABLE gatec_stop;

-- Load the rows that the work table left out, if this is the first batch.
INSERT INTO "payments__all" ("id", "amount", "postcode", _gate_batch)
SELECT r."id", r."amount", r."postcode", (SELECT batch FROM "payments__summary") AS _gate_batch
FROM "payments__rows" AS r
WHERE (SELECT usual FROM "payments__batch") = 'inserted'
  AND NOT EXISTS (SELECT 1 FROM "payments__work" AS x WHERE x."id" = r."id")
  AND r."id" IS NOT NULL;

-- Load the other new rows.
INSERT INTO "payments__all" ("id", "amount", "postcode", _gate_batch, _gate_flags)
SELECT w."id",
  w."amount",
  w."postcode",
  (SELECT batch FROM "payments__summary") AS _gate_batch,
  w._gate_rules AS _gate_flags
FROM "payments__work" AS w
WHERE w._gate_outcome = 'inserted' AND NOT w._gate_stored;

-- Write the changed rows, and revive those that have come back.
UPDATE "payments__all" AS t
SET "amount" = c."amount",
  "postcode" = c."postcode",
  _gate_batch = c._gate_batch,
  _gate_flags = c._gate_flags,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT w."id",
    w."amount",
    w."postcode",
    (SELECT batch FROM "payments__summary") AS _gate_batch,
    w._gate_rules AS _gate_flags,
    NULL AS _gate_deleted_at
  FROM "payments__work" AS w
  WHERE w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored
) AS c
WHERE t."id" = c."id";

-- Change flags.
UPDATE "payments__all" AS t
SET _gate_flags = c._gate_flags
FROM (
  SELECT x."id", x._gate_flags
  FROM "payments__reflagged" AS x
) AS c
WHERE t."id" = c."id";

-- Mark the retired rows.
UPDATE "payments__all" AS t
SET _gate_batch = c._gate_batch,
  _gate_deleted_at = c._gate_deleted_at
FROM (
  SELECT x."id",
    (SELECT batch FROM "payments__summary") AS _gate_batch,
    (SELECT started_at FROM "payments__summary") AS _gate_deleted_at
  FROM "payments__retired" AS x
) AS c
WHERE t."id" = c."id";

-- Make the trap hold what this batch trapped.
DELETE FROM "payments__trap"
WHERE NOT EXISTS (SELECT 1 FROM "payments__work" AS w WHERE w."id" = "payments__trap"."id" AND w._gate_outcome = 'trapped');
UPDATE "payments__trap" AS t
SET "amount" = c."amount",
  "postcode" = c."postcode",
  _gate_batch = c._gate_batch
FROM (
  SELECT w."id", w."amount", w."postcode", (SELECT batch FROM "payments__summary") AS _gate_batch
  FROM "payments__work" AS w
  WHERE w._gate_outcome = 'trapped'
) AS c
WHERE t."id" = c."id" AND NOT (t."amount" IS c."amount" AND t."postcode" IS c."postcode");
INSERT INTO "payments__trap" ("id", "amount", "postcode", _gate_batch, _gate_since)
SELECT w."id",
  w."amount",
  w."postcode",
  (SELECT batch FROM "payments__summary") AS _gate_batch,
  (SELECT started_at FROM "payments__summary") AS _gate_since
FROM "payments__work" AS w
LEFT JOIN "payments__trap" AS t ON t."id" = w."id"
WHERE w._gate_outcome = 'trapped' AND t."id" IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM "payments__quarantine"
WHERE NOT EXISTS (
    SELECT 1
    FROM "payments__rejects" AS w
    WHERE w._gate_key = "payments__quarantine"._gate_key AND w._gate_copy = "payments__quarantine"._gate_copy
  );
UPDATE "payments__quarantine" AS t
SET "id" = c."id",
  "amount" = c."amount",
  "postcode" = c."postcode",
  _gate_rules = c._gate_rules,
  _gate_escaped = c._gate_escaped,
  _gate_batch = c._gate_batch
FROM (
  SELECT w._gate_key,
    w._gate_copy,
    w."id",
    w."amount",
    w."postcode",
    w._gate_rules,
    w._gate_escaped,
    (SELECT batch FROM "payments__summary") AS _gate_batch
  FROM "payments__rejects" AS w
) AS c
WHERE t._gate_key = c._gate_key
  AND t._gate_copy = c._gate_copy
  AND NOT (
    t."id" IS c."id"
    AND t."amount" IS c."amount"
    AND t."postcode" IS c."postcode"
    AND t._gate_rules IS c._gate_rules
    AND t._gate_escaped IS c._gate_escaped
  );
INSERT INTO "payments__quarantine" (
  _gate_key, _gate_copy, "id", "amount", "postcode", _gate_rules, _gate_escaped, _gate_batch,
  _gate_since
)
SELECT w._gate_key,
  w._gate_copy,
  w."id",
  w."amount",
  w."postcode",
  w._gate_rules,
  w._gate_escaped,
  (SELECT batch FROM "payments__summary") AS _gate_batch,
  (SELECT started_at FROM "payments__summary") AS _gate_since
FROM "payments__rejects" AS w
LEFT JOIN "payments__quarantine" AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Leave nothing for the next batch to find.
DELETE FROM "gatec_overrides"
WHERE target = 'payments' AND EXISTS (SELECT 1 FROM "payments__summary");
DELETE FROM "payments__stage"
WHERE EXISTS (SELECT 1 FROM "payments__summary");

-- Log the batch.
INSERT INTO "gatec_batches" (
  feed, target, batch, status, mode, backfill, started_at, finished_at, extracted, inserted,
  updated, unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded,
  in_trap, in_quarantine, violations, earliest_modified, fingerprint, source_fingerprint,
  error
)
SELECT 'payments' AS feed,
  'payments' AS target,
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
FROM "payments__summary" AS s;

-- Drop the scratch tables.
DROP TABLE "payments__batch";
DROP TABLE "payments__rows";
DROP TABLE "payments__twins";
DROP TABLE "payments__work";
DROP TABLE "payments__retired";
DROP TABLE "payments__reflagged";
DROP TABLE "payments__rejects";
DROP TABLE "payments__summary";

COMMIT;
