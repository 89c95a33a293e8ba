-- Written by gatec build for feed labels, to run on its target (mysql). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard on deletes, first run:
--   INSERT INTO `gatec_overrides` VALUES ('order', 'allow-deletes');
--
-- Where to look: the spec's gate and rules are under "Judge each row". Until "Stop if there is a reason to",
-- only scratch tables are written. What follows that applies their verdicts, and decides nothing.
-- Aliases: s is a staged row, r one with its types, w one that has been judged, and t a stored one.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET NAMES utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00',
  sql_auto_is_null = 0, sql_select_limit = 18446744073709551615, net_write_timeout = 3600,
  max_sort_length = 3072, sort_buffer_size = 33554432
  /*M! , default_regex_flags = '', in_predicate_conversion_threshold = 0 */;
SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
SET SESSION autocommit = 1, sql_safe_updates = 0, sql_big_selects = 1;

-- Wait for any other load of this target.
DO GET_LOCK(CONCAT('gatec.', SHA2(LOWER(CONCAT(DATABASE(), '.order')), 224)), 31536000);

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__batch`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__batch` ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT CAST((SELECT COALESCE(MAX(batch), 0) + 1 FROM `gatec_batches` WHERE target = 'order') AS SIGNED) AS batch,
  UTC_TIMESTAMP(6) AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM `order__all`)
    OR NOT EXISTS (
      SELECT 1
      FROM `gatec_batches`
      WHERE target = 'order'
        AND batch = (SELECT MAX(batch) FROM `gatec_batches` WHERE target = 'order' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = '3d10b3b16b65c43d'
    )
  ) AS backfill,
  CAST(CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM `order__all`)
      AND NOT EXISTS (SELECT 1 FROM `order__trap`)
      AND NOT EXISTS (SELECT 1 FROM `order__quarantine`)
    ) THEN 'inserted'
    ELSE 'unchanged'
  END AS CHAR) AS usual,
  EXISTS (SELECT 1 FROM `gatec_overrides` WHERE target = 'order' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM `gatec_overrides` WHERE target = 'order' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__rows`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__rows` (
  `CustId` varchar(512),
  `unit label` longtext,
  `_gate_raw_CustId` longtext,
  _gate_escaped longtext,
  _gate_carried boolean
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- Convert what was staged in `order__stage`.
INSERT INTO `_gate_1298b1b2517a_order__rows` (`CustId`, `unit label`, `_gate_raw_CustId`)
SELECT CASE WHEN octet_length(s.`CustId`) <= 512 THEN s.`CustId` END AS `CustId`,
  s.`unit label`,
  CASE WHEN CASE WHEN octet_length(s.`CustId`) <= 512 THEN s.`CustId` END IS NULL THEN s.`CustId` END AS `_gate_raw_CustId`
FROM `order__stage` AS s;

ALTER TABLE `_gate_1298b1b2517a_order__rows` ADD INDEX (`CustId`);

-- The keys that come more than once.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__twins`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__twins` (INDEX (`CustId`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT r.`CustId`
FROM `_gate_1298b1b2517a_order__rows` AS r
WHERE r.`CustId` IS NOT NULL
GROUP BY r.`CustId`
HAVING COUNT(*) > 1;

-- Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__work`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__work` (INDEX (`CustId`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT j.`CustId`, j.`unit label`, j.`_gate_raw_CustId`, j._gate_escaped, j._gate_carried,
  j._gate_outcome, j._gate_rules, j._gate_stored, j._gate_behind, j._gate_old_flags
FROM (
  SELECT c.`CustId`, c.`unit label`, c.`_gate_raw_CustId`, c._gate_escaped, c._gate_carried,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin) THEN 'quarantined'
      WHEN NOT c._gate_included THEN 'trapped'
      WHEN NOT (t.`CustId` IS NOT NULL AND t._gate_deleted_at IS NULL) THEN 'inserted'
      WHEN t.`unit label` <=> c.`unit label` THEN 'unchanged'
      ELSE 'updated'
    END AS _gate_outcome,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin)
        THEN NULLIF(substr(CONCAT(
          CASE WHEN c._gate_misfit THEN ',type' ELSE '' END,
          CASE WHEN c._gate_lacking THEN ',required' ELSE '' END,
          CASE WHEN c._gate_twin THEN ',duplicate-key' ELSE '' END
        ), 2), '')
      WHEN c._gate_included THEN CAST(NULL AS CHAR)
    END AS _gate_rules,
    t.`CustId` IS NOT NULL AS _gate_stored,
    FALSE AS _gate_behind,
    t._gate_flags AS _gate_old_flags,
    FALSE AS _gate_notable
  FROM (
    SELECT r.*,
      (r.`_gate_raw_CustId` IS NOT NULL OR r._gate_escaped IS NOT NULL) AS _gate_misfit,
      (r.`CustId` IS NULL AND r.`_gate_raw_CustId` IS NULL) AS _gate_lacking,
      d.`CustId` IS NOT NULL AS _gate_twin,
      -- The include half.
      COALESCE(r.`unit label` IN ('d''or', CAST(_utf8mb4 X'785c' AS CHAR)), FALSE) AS _gate_included
    FROM `_gate_1298b1b2517a_order__rows` AS r
    LEFT JOIN `_gate_1298b1b2517a_order__twins` AS d ON d.`CustId` = r.`CustId`
  ) AS c
  LEFT JOIN `order__all` AS t ON t.`CustId` = c.`CustId`
) AS j
WHERE (
    j._gate_outcome <> (SELECT usual FROM `_gate_1298b1b2517a_order__batch`)
    OR j._gate_notable
    OR j._gate_old_flags IS NOT NULL
  );

-- The live rows to retire.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__retired`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__retired` (INDEX (`CustId`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
-- The source no longer sends the key.
SELECT t.`CustId`
FROM `order__all` AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__rows` AS x WHERE x.`CustId` = t.`CustId`)
UNION
-- The spec no longer includes the live row, and no new version takes its place.
SELECT t.`CustId`
FROM `order__all` AS t
WHERE t._gate_deleted_at IS NULL
  AND EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__work` AS x WHERE x.`CustId` = t.`CustId`)
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__work` AS x
    WHERE x.`CustId` = t.`CustId` AND x._gate_outcome IN ('inserted', 'updated', 'deleting')
  )
  AND NOT COALESCE(t.`unit label` IN ('d''or', CAST(_utf8mb4 X'785c' AS CHAR)), FALSE);

-- The live rows whose flags alone change.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__reflagged`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__reflagged` (INDEX (`CustId`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
-- The row is as it was, but breaks other rules.
SELECT w.`CustId`, CAST(w._gate_rules AS CHAR) AS _gate_flags
FROM `_gate_1298b1b2517a_order__work` AS w
WHERE w._gate_outcome = 'unchanged' AND NOT (w._gate_rules <=> w._gate_old_flags)
UNION ALL
-- A newer version is held.
SELECT t.`CustId`, COALESCE(CONCAT(t._gate_flags, ',held'), 'held') AS _gate_flags
FROM `order__all` AS t
WHERE EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__work` AS x
    WHERE x.`CustId` = t.`CustId` AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND NOT COALESCE(INSTR(CONCAT(',', t._gate_flags, ','), ',held,') > 0, FALSE)
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__work` AS x
    WHERE x.`CustId` = t.`CustId` AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__retired` AS x WHERE x.`CustId` = t.`CustId`)
UNION ALL
-- No newer version is held any more.
SELECT t.`CustId`,
  CASE WHEN t._gate_flags <> 'held' THEN substr(t._gate_flags, 1, CHAR_LENGTH(t._gate_flags) - 5) END AS _gate_flags
FROM `order__all` AS t
WHERE EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__work` AS x
    WHERE x.`CustId` = t.`CustId` AND x._gate_outcome IN ('trapped', 'quarantined', 'stale')
  )
  AND INSTR(CONCAT(',', t._gate_flags, ','), ',held,') > 0
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__work` AS x
    WHERE x.`CustId` = t.`CustId` AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__work` AS x
    WHERE x.`CustId` = t.`CustId` AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__retired` AS x WHERE x.`CustId` = t.`CustId`);

-- The quarantine as it will be.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__rejects`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__rejects` (INDEX (_gate_key, _gate_copy)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT q.*,
  ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q.`CustId`, q.`unit label`) AS _gate_copy
FROM (
  SELECT COALESCE(w.`CustId`, w.`_gate_raw_CustId`) AS `CustId`,
    w.`unit label`,
    w._gate_rules,
    w._gate_escaped,
    substr(CONCAT(COALESCE(COALESCE(w.`CustId`, w.`_gate_raw_CustId`), 'null')), 1, 200) AS _gate_key
  FROM `_gate_1298b1b2517a_order__work` AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__summary`;
CREATE /*M! TEMPORARY */ TABLE `_gate_1298b1b2517a_order__summary` ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT b.batch,
  b.backfill,
  b.started_at,
  CAST('ok' AS CHAR) AS status,
  CAST('full' AS CHAR) AS mode,
  UTC_TIMESTAMP(6) AS finished_at,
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
  CONCAT(
    '{"type": ', CAST(c.broke_1 AS CHAR), ', "required": ', CAST(c.broke_2 AS CHAR),
    ', "duplicate-key": ', CAST(c.broke_3 AS CHAR), '}'
  ) AS violations,
  CAST('3d10b3b16b65c43d' AS CHAR) AS fingerprint,
  CAST(NULL AS CHAR) AS source_fingerprint,
  CASE
    WHEN NOT EXISTS (
      SELECT 1
      FROM `gatec_feeds`
      WHERE target = 'order' AND feed = 'labels' AND key_columns = 'CustId' AND format_version = 1
    ) THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (
      n.deleted > 0
      AND NOT b.allow_deletes
      AND (n.deleted = n.live OR (n.deleted > 10 AND n.deleted * 100 > n.live * 50))
    ) THEN CONCAT(
      'the batch would retire ', CAST(n.deleted AS CHAR), ' of ', CAST(n.live AS CHAR),
      ' live rows, which the guard refuses; if that is meant, add a row (''order'', ''allow-deletes'') to gatec_overrides and load again'
    )
  END AS error
FROM `_gate_1298b1b2517a_order__batch` AS b
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM `_gate_1298b1b2517a_order__rows` WHERE _gate_carried IS NULL) AS extracted,
    (SELECT COUNT(*) FROM `_gate_1298b1b2517a_order__retired`) AS deleted,
    CASE
      WHEN EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__retired`)
        THEN (SELECT COUNT(*) FROM `order__all` AS t WHERE t._gate_deleted_at IS NULL)
      ELSE 0
    END AS live
  LIMIT 18446744073709551615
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
      WHEN (p.`CustId` IS NOT NULL OR q._gate_key IS NOT NULL)
      AND w._gate_outcome IN ('inserted', 'updated', 'unchanged')
      AND (
        w._gate_outcome IN ('inserted', 'updated')
        OR INSTR(CONCAT(',', w._gate_old_flags, ','), ',held,') > 0
      ) THEN 1
    END) AS released,
    COUNT(CASE WHEN w._gate_outcome = 'trapped' THEN 1 END) AS in_trap,
    COUNT(CASE WHEN w._gate_outcome = 'quarantined' THEN 1 END) AS in_quarantine,
    COUNT(CASE WHEN w._gate_outcome = 'failed' THEN 1 END) AS failed,
    MIN(CASE
      WHEN w._gate_outcome = 'failed'
        THEN substr(CONCAT(COALESCE(COALESCE(w.`CustId`, w.`_gate_raw_CustId`), 'null')), 1, 200)
    END) AS failed_key,
    CAST(NULL AS DATETIME(6)) AS earliest_modified,
    -- How often rule type was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND INSTR(CONCAT(',', w._gate_rules, ','), ',type,') > 0 THEN 1 END) AS broke_1,
    -- How often rule required was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND INSTR(CONCAT(',', w._gate_rules, ','), ',required,') > 0 THEN 1 END) AS broke_2,
    -- How often rule duplicate-key was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND INSTR(CONCAT(',', w._gate_rules, ','), ',duplicate-key,') > 0 THEN 1
    END) AS broke_3
  FROM `_gate_1298b1b2517a_order__work` AS w
  LEFT JOIN `order__trap` AS p ON p.`CustId` = w.`CustId`
  LEFT JOIN (SELECT DISTINCT _gate_key FROM `order__quarantine`) AS q ON q._gate_key = substr(CONCAT(COALESCE(COALESCE(w.`CustId`, w.`_gate_raw_CustId`), 'null')), 1, 200)
) AS c;

-- Stop if there is a reason to.
SET @gatec_error = 'the rows could not be judged';
SET @gatec_error = (SELECT error FROM `_gate_1298b1b2517a_order__summary`);
SELECT @gatec_error AS error
FROM DUAL
WHERE @gatec_error IS NOT NULL;
-- Without the scratch tables, no later statement can run, even if the shell goes on after an error.
SET @gatec_tidy = CASE
  WHEN @gatec_error IS NOT NULL
    THEN 'DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__batch`, `_gate_1298b1b2517a_order__rows`, `_gate_1298b1b2517a_order__twins`, `_gate_1298b1b2517a_order__work`, `_gate_1298b1b2517a_order__retired`, `_gate_1298b1b2517a_order__reflagged`, `_gate_1298b1b2517a_order__rejects`, `_gate_1298b1b2517a_order__summary`'
  ELSE 'DO 0'
END;
PREPARE gatec_tidy FROM @gatec_tidy;
EXECUTE gatec_tidy;
DEALLOCATE PREPARE gatec_tidy;
-- The setting refuses any reason as its value, which is how a script raises an error here.
SET SESSION sql_warnings = COALESCE(@gatec_error, 'OFF');

START TRANSACTION;

-- Load the rows that the work table left out, if this is the first batch.
INSERT INTO `order__all` (`CustId`, `unit label`, _gate_batch)
SELECT r.`CustId`,
  r.`unit label`,
  (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch
FROM `_gate_1298b1b2517a_order__rows` AS r
WHERE (SELECT usual FROM `_gate_1298b1b2517a_order__batch`) = 'inserted'
  AND NOT EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__work` AS x WHERE x.`CustId` = r.`CustId`)
  AND r.`CustId` IS NOT NULL;

-- Load the other new rows.
INSERT INTO `order__all` (`CustId`, `unit label`, _gate_batch, _gate_flags)
SELECT w.`CustId`,
  w.`unit label`,
  (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch,
  w._gate_rules AS _gate_flags
FROM `_gate_1298b1b2517a_order__work` AS w
WHERE w._gate_outcome = 'inserted' AND NOT w._gate_stored;

-- Write the changed rows, and revive those that have come back.
UPDATE (
  SELECT w.`CustId`,
    w.`unit label`,
    (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch,
    w._gate_rules AS _gate_flags,
    CAST(NULL AS DATETIME(6)) AS _gate_deleted_at
  FROM `_gate_1298b1b2517a_order__work` AS w
  WHERE w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored
) AS c
STRAIGHT_JOIN `order__all` AS t
SET t.`unit label` = c.`unit label`,
  t._gate_batch = c._gate_batch,
  t._gate_flags = c._gate_flags,
  t._gate_deleted_at = c._gate_deleted_at
WHERE t.`CustId` = c.`CustId`;

-- Change flags.
UPDATE (
  SELECT x.`CustId`, x._gate_flags
  FROM `_gate_1298b1b2517a_order__reflagged` AS x
) AS c
STRAIGHT_JOIN `order__all` AS t
SET t._gate_flags = c._gate_flags
WHERE t.`CustId` = c.`CustId`;

-- Mark the retired rows.
UPDATE (
  SELECT x.`CustId`,
    (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch,
    (SELECT started_at FROM `_gate_1298b1b2517a_order__summary`) AS _gate_deleted_at
  FROM `_gate_1298b1b2517a_order__retired` AS x
) AS c
STRAIGHT_JOIN `order__all` AS t
SET t._gate_batch = c._gate_batch,
  t._gate_deleted_at = c._gate_deleted_at
WHERE t.`CustId` = c.`CustId`;

-- Make the trap hold what this batch trapped.
DELETE FROM `order__trap`
WHERE NOT EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__work` AS w
    WHERE w.`CustId` = `order__trap`.`CustId` AND w._gate_outcome = 'trapped'
  );
UPDATE (
  SELECT w.`CustId`,
    w.`unit label`,
    (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch
  FROM `_gate_1298b1b2517a_order__work` AS w
  WHERE w._gate_outcome = 'trapped'
) AS c
STRAIGHT_JOIN `order__trap` AS t
SET t.`unit label` = c.`unit label`,
  t._gate_batch = c._gate_batch
WHERE t.`CustId` = c.`CustId` AND NOT (t.`unit label` <=> c.`unit label`);
INSERT INTO `order__trap` (`CustId`, `unit label`, _gate_batch, _gate_since)
SELECT w.`CustId`,
  w.`unit label`,
  (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch,
  (SELECT started_at FROM `_gate_1298b1b2517a_order__summary`) AS _gate_since
FROM `_gate_1298b1b2517a_order__work` AS w
LEFT JOIN `order__trap` AS t ON t.`CustId` = w.`CustId`
WHERE w._gate_outcome = 'trapped' AND t.`CustId` IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM `order__quarantine`
WHERE NOT EXISTS (
    SELECT 1
    FROM `_gate_1298b1b2517a_order__rejects` AS w
    WHERE w._gate_key = `order__quarantine`._gate_key AND w._gate_copy = `order__quarantine`._gate_copy
  );
UPDATE (
  SELECT w._gate_key,
    w._gate_copy,
    w.`CustId`,
    w.`unit label`,
    w._gate_rules,
    w._gate_escaped,
    (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch
  FROM `_gate_1298b1b2517a_order__rejects` AS w
) AS c
STRAIGHT_JOIN `order__quarantine` AS t
SET t.`CustId` = c.`CustId`,
  t.`unit label` = c.`unit label`,
  t._gate_rules = c._gate_rules,
  t._gate_escaped = c._gate_escaped,
  t._gate_batch = c._gate_batch
WHERE t._gate_key = c._gate_key
  AND t._gate_copy = c._gate_copy
  AND NOT (
    t.`CustId` <=> c.`CustId`
    AND t.`unit label` <=> c.`unit label`
    AND t._gate_rules <=> c._gate_rules
    AND t._gate_escaped <=> c._gate_escaped
  );
INSERT INTO `order__quarantine` (
  _gate_key, _gate_copy, `CustId`, `unit label`, _gate_rules, _gate_escaped, _gate_batch,
  _gate_since
)
SELECT w._gate_key,
  w._gate_copy,
  w.`CustId`,
  w.`unit label`,
  w._gate_rules,
  w._gate_escaped,
  (SELECT batch FROM `_gate_1298b1b2517a_order__summary`) AS _gate_batch,
  (SELECT started_at FROM `_gate_1298b1b2517a_order__summary`) AS _gate_since
FROM `_gate_1298b1b2517a_order__rejects` AS w
LEFT JOIN `order__quarantine` AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Leave nothing for the next batch to find.
DELETE FROM `gatec_overrides`
WHERE target = 'order' AND EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__summary`);
DELETE FROM `order__stage`
WHERE EXISTS (SELECT 1 FROM `_gate_1298b1b2517a_order__summary`);

-- Log the batch.
INSERT INTO `gatec_batches` (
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
  UTC_TIMESTAMP(6) AS finished_at,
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
FROM `_gate_1298b1b2517a_order__summary` AS s;

COMMIT;

-- Drop the scratch tables.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_1298b1b2517a_order__batch`, `_gate_1298b1b2517a_order__rows`,
  `_gate_1298b1b2517a_order__twins`, `_gate_1298b1b2517a_order__work`,
  `_gate_1298b1b2517a_order__retired`, `_gate_1298b1b2517a_order__reflagged`,
  `_gate_1298b1b2517a_order__rejects`, `_gate_1298b1b2517a_order__summary`;

DO RELEASE_LOCK(CONCAT('gatec.', SHA2(LOWER(CONCAT(DATABASE(), '.order')), 224)));
