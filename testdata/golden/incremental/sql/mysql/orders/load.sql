-- Written by gatec build for feed orders, to run on its target (mysql). Change the spec, not this file.
-- Judges the staged rows, changes the target and empties the stage, or else changes nothing.
-- To let one load past the guard on deletes, first run:
--   INSERT INTO `gatec_overrides` VALUES ('orders', 'allow-deletes');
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
DO GET_LOCK(CONCAT('gatec.', SHA2(LOWER(CONCAT(DATABASE(), '.orders')), 224)), 31536000);

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__batch`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__batch` ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT CAST((SELECT COALESCE(MAX(batch), 0) + 1 FROM `gatec_batches` WHERE target = 'orders') AS SIGNED) AS batch,
  UTC_TIMESTAMP(6) AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM `orders__all`)
    OR NOT EXISTS (
      SELECT 1
      FROM `gatec_batches`
      WHERE target = 'orders'
        AND batch = (SELECT MAX(batch) FROM `gatec_batches` WHERE target = 'orders' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = '467a07e5b56bf181'
    )
  ) AS backfill,
  CAST(CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM `orders__all`)
      AND NOT EXISTS (SELECT 1 FROM `orders__trap`)
      AND NOT EXISTS (SELECT 1 FROM `orders__quarantine`)
    ) THEN 'inserted'
    ELSE 'unchanged'
  END AS CHAR) AS usual,
  EXISTS (SELECT 1 FROM `gatec_overrides` WHERE target = 'orders' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM `gatec_overrides` WHERE target = 'orders' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__rows`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__rows` (
  `id` bigint,
  `status` longtext,
  `updated_at` datetime(6),
  `_gate_raw_id` longtext,
  `_gate_raw_updated_at` longtext,
  _gate_escaped longtext,
  _gate_carried boolean
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- The keys that the source has, when the batch holds only its recent rows.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__present`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__present` (
  `id` bigint,
  `updated_at` datetime(6),
  `_gate_raw_id` longtext,
  `_gate_raw_updated_at` longtext,
  _gate_escaped longtext
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- The rows that earlier batches held, with their types.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__held`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__held` (
  `id` bigint,
  `status` longtext,
  `updated_at` datetime(6),
  `_gate_raw_id` longtext,
  `_gate_raw_updated_at` longtext,
  _gate_escaped longtext,
  _gate_twin boolean
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
INSERT INTO `_gate_14f5fd6aee5a_orders__held` (`id`, `status`, `updated_at`, _gate_twin)
SELECT p.`id`, p.`status`, p.`updated_at`, FALSE AS _gate_twin
FROM `orders__trap` AS p;
INSERT INTO `_gate_14f5fd6aee5a_orders__held` (
  `id`, `status`, `updated_at`, `_gate_raw_id`, `_gate_raw_updated_at`, _gate_twin,
  _gate_escaped
)
SELECT s.`_gate_typed_id` AS `id`,
  s.`status`,
  s.`_gate_typed_updated_at` AS `updated_at`,
  CASE WHEN s.`_gate_typed_id` IS NULL THEN s.`id` END AS `_gate_raw_id`,
  CASE WHEN s.`_gate_typed_updated_at` IS NULL THEN s.`updated_at` END AS `_gate_raw_updated_at`,
  INSTR(CONCAT(',', s._gate_rules, ','), ',duplicate-key,') > 0 AS _gate_twin,
  s._gate_escaped
FROM (
  SELECT s.`id`,
    s.`status`,
    s.`updated_at`,
    s._gate_rules,
    s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN LENGTH(s.`id`) < 300
        AND CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)(?!.)'
        THEN CASE
          WHEN CAST(CASE
              WHEN LENGTH(s.`id`) < 60
                THEN CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */
              ELSE LEFT(REGEXP_REPLACE(CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, '(?<![0-9.])0+(?=[0-9])', ''), 60)
            END AS DECIMAL(19, 0)) BETWEEN -9223372036854775808 AND 9223372036854775807
            THEN CAST(CAST(CASE
              WHEN LENGTH(s.`id`) < 60
                THEN CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */
              ELSE LEFT(REGEXP_REPLACE(CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, '(?<![0-9.])0+(?=[0-9])', ''), 60)
            END AS DECIMAL(19, 0)) AS SIGNED)
        END
    END AS `_gate_typed_id`,
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN LENGTH(s.`updated_at`) < 300
        AND CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?(?!.)'
        THEN CAST(REPLACE(LEFT(s.`updated_at`, 26), 'T', ' ') AS DATETIME(6))
      WHEN LENGTH(s.`updated_at`) < 300
        AND CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)(?!.)'
        THEN CASE
          WHEN TO_SECONDS(CAST(REPLACE(LEFT(LEFT(s.`updated_at`, CHAR_LENGTH(s.`updated_at`) - CHAR_LENGTH(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'))), 26), 'T', ' ') AS DATETIME(6))) + (0 - TIME_TO_SEC(REPLACE(LEFT(CONCAT(REPLACE(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'), 'Z', '+00'), ':00'), 6), '+', ''))) BETWEEN TO_SECONDS('0001-01-01 00:00:00') AND TO_SECONDS('9999-12-31 23:59:59')
            THEN (CAST(REPLACE(LEFT(LEFT(s.`updated_at`, CHAR_LENGTH(s.`updated_at`) - CHAR_LENGTH(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'))), 26), 'T', ' ') AS DATETIME(6)) + INTERVAL (0 - TIME_TO_SEC(REPLACE(LEFT(CONCAT(REPLACE(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'), 'Z', '+00'), ':00'), 6), '+', ''))) SECOND)
        END
    END AS `_gate_typed_updated_at`
  FROM `orders__quarantine` AS s
  LIMIT 18446744073709551615
) AS s;
ALTER TABLE `_gate_14f5fd6aee5a_orders__held` ADD INDEX (`id`);

-- Convert what was staged in `orders__keys`.
INSERT INTO `_gate_14f5fd6aee5a_orders__present` (`id`, `updated_at`, `_gate_raw_id`, `_gate_raw_updated_at`)
SELECT s.`_gate_typed_id` AS `id`,
  s.`_gate_typed_updated_at` AS `updated_at`,
  CASE WHEN s.`_gate_typed_id` IS NULL THEN s.`id` END AS `_gate_raw_id`,
  CASE WHEN s.`_gate_typed_updated_at` IS NULL THEN s.`updated_at` END AS `_gate_raw_updated_at`
FROM (
  SELECT s.`id`,
    s.`updated_at`,
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN LENGTH(s.`id`) < 300
        AND CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)(?!.)'
        THEN CASE
          WHEN CAST(CASE
              WHEN LENGTH(s.`id`) < 60
                THEN CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */
              ELSE LEFT(REGEXP_REPLACE(CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, '(?<![0-9.])0+(?=[0-9])', ''), 60)
            END AS DECIMAL(19, 0)) BETWEEN -9223372036854775808 AND 9223372036854775807
            THEN CAST(CAST(CASE
              WHEN LENGTH(s.`id`) < 60
                THEN CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */
              ELSE LEFT(REGEXP_REPLACE(CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, '(?<![0-9.])0+(?=[0-9])', ''), 60)
            END AS DECIMAL(19, 0)) AS SIGNED)
        END
    END AS `_gate_typed_id`,
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN LENGTH(s.`updated_at`) < 300
        AND CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?(?!.)'
        THEN CAST(REPLACE(LEFT(s.`updated_at`, 26), 'T', ' ') AS DATETIME(6))
      WHEN LENGTH(s.`updated_at`) < 300
        AND CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)(?!.)'
        THEN CASE
          WHEN TO_SECONDS(CAST(REPLACE(LEFT(LEFT(s.`updated_at`, CHAR_LENGTH(s.`updated_at`) - CHAR_LENGTH(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'))), 26), 'T', ' ') AS DATETIME(6))) + (0 - TIME_TO_SEC(REPLACE(LEFT(CONCAT(REPLACE(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'), 'Z', '+00'), ':00'), 6), '+', ''))) BETWEEN TO_SECONDS('0001-01-01 00:00:00') AND TO_SECONDS('9999-12-31 23:59:59')
            THEN (CAST(REPLACE(LEFT(LEFT(s.`updated_at`, CHAR_LENGTH(s.`updated_at`) - CHAR_LENGTH(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'))), 26), 'T', ' ') AS DATETIME(6)) + INTERVAL (0 - TIME_TO_SEC(REPLACE(LEFT(CONCAT(REPLACE(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'), 'Z', '+00'), ':00'), 6), '+', ''))) SECOND)
        END
    END AS `_gate_typed_updated_at`
  FROM `orders__keys` AS s
  LIMIT 18446744073709551615
) AS s;

-- Convert what was staged in `orders__stage`.
INSERT INTO `_gate_14f5fd6aee5a_orders__rows` (`id`, `status`, `updated_at`, `_gate_raw_id`, `_gate_raw_updated_at`)
SELECT s.`_gate_typed_id` AS `id`,
  s.`status`,
  s.`_gate_typed_updated_at` AS `updated_at`,
  CASE WHEN s.`_gate_typed_id` IS NULL THEN s.`id` END AS `_gate_raw_id`,
  CASE WHEN s.`_gate_typed_updated_at` IS NULL THEN s.`updated_at` END AS `_gate_raw_updated_at`
FROM (
  SELECT s.`id`,
    s.`status`,
    s.`updated_at`,
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN LENGTH(s.`id`) < 300
        AND CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)(?!.)'
        THEN CASE
          WHEN CAST(CASE
              WHEN LENGTH(s.`id`) < 60
                THEN CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */
              ELSE LEFT(REGEXP_REPLACE(CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, '(?<![0-9.])0+(?=[0-9])', ''), 60)
            END AS DECIMAL(19, 0)) BETWEEN -9223372036854775808 AND 9223372036854775807
            THEN CAST(CAST(CASE
              WHEN LENGTH(s.`id`) < 60
                THEN CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */
              ELSE LEFT(REGEXP_REPLACE(CONVERT(s.`id` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, '(?<![0-9.])0+(?=[0-9])', ''), 60)
            END AS DECIMAL(19, 0)) AS SIGNED)
        END
    END AS `_gate_typed_id`,
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN LENGTH(s.`updated_at`) < 300
        AND CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?(?!.)'
        THEN CAST(REPLACE(LEFT(s.`updated_at`, 26), 'T', ' ') AS DATETIME(6))
      WHEN LENGTH(s.`updated_at`) < 300
        AND CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)(?!.)'
        THEN CASE
          WHEN TO_SECONDS(CAST(REPLACE(LEFT(LEFT(s.`updated_at`, CHAR_LENGTH(s.`updated_at`) - CHAR_LENGTH(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'))), 26), 'T', ' ') AS DATETIME(6))) + (0 - TIME_TO_SEC(REPLACE(LEFT(CONCAT(REPLACE(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'), 'Z', '+00'), ':00'), 6), '+', ''))) BETWEEN TO_SECONDS('0001-01-01 00:00:00') AND TO_SECONDS('9999-12-31 23:59:59')
            THEN (CAST(REPLACE(LEFT(LEFT(s.`updated_at`, CHAR_LENGTH(s.`updated_at`) - CHAR_LENGTH(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'))), 26), 'T', ' ') AS DATETIME(6)) + INTERVAL (0 - TIME_TO_SEC(REPLACE(LEFT(CONCAT(REPLACE(REGEXP_SUBSTR(SUBSTR(CONVERT(s.`updated_at` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, 17), '[Z+-].*'), 'Z', '+00'), ':00'), 6), '+', ''))) SECOND)
        END
    END AS `_gate_typed_updated_at`
  FROM `orders__stage` AS s
  LIMIT 18446744073709551615
) AS s;

ALTER TABLE `_gate_14f5fd6aee5a_orders__rows` ADD INDEX (`id`);

ALTER TABLE `_gate_14f5fd6aee5a_orders__present` ADD INDEX (`id`);

-- Held rows that the source still has, but did not send again.
INSERT INTO `_gate_14f5fd6aee5a_orders__rows` (
  `id`, `status`, `updated_at`, `_gate_raw_id`, `_gate_raw_updated_at`, _gate_escaped,
  _gate_carried
)
SELECT h.`id`,
  h.`status`,
  h.`updated_at`,
  h.`_gate_raw_id`,
  h.`_gate_raw_updated_at`,
  h._gate_escaped,
  TRUE AS _gate_carried
FROM `_gate_14f5fd6aee5a_orders__held` AS h
WHERE NOT EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__rows` AS x WHERE x.`id` = h.`id`)
  AND EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__present` AS x WHERE x.`id` = h.`id`);

-- The keys that come more than once.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__twins`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__twins` (INDEX (`id`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT r.`id`
FROM `_gate_14f5fd6aee5a_orders__rows` AS r
WHERE r.`id` IS NOT NULL
GROUP BY r.`id`
HAVING COUNT(*) > 1;

-- Judge each row. Those with the usual outcome, and no flag now or before, need nothing more and are left out.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__work`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__work` (INDEX (`id`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT j.`id`, j.`status`, j.`updated_at`, j.`_gate_raw_id`, j.`_gate_raw_updated_at`,
  j._gate_escaped, j._gate_carried, j._gate_outcome, j._gate_rules, j._gate_stored,
  j._gate_behind, j._gate_old_flags
FROM (
  SELECT c.`id`, c.`status`, c.`updated_at`, c.`_gate_raw_id`, c.`_gate_raw_updated_at`,
    c._gate_escaped, c._gate_carried,
    CASE
      WHEN (c._gate_misfit OR c._gate_lacking OR c._gate_twin) THEN 'quarantined'
      WHEN NOT c._gate_included THEN 'trapped'
      WHEN (
        (
          t._gate_deleted_at IS NULL
          AND t.`updated_at` > c.`updated_at`
          AND NOT (SELECT accept_stale FROM `_gate_14f5fd6aee5a_orders__batch`)
        )
        AND t.`status` IN ('paid', 'sent')
      ) THEN 'stale'
      WHEN NOT (t.`id` IS NOT NULL AND t._gate_deleted_at IS NULL) THEN 'inserted'
      WHEN (t.`status` <=> c.`status` AND t.`updated_at` <=> c.`updated_at`) THEN 'unchanged'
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
    t.`id` IS NOT NULL AS _gate_stored,
    COALESCE((
      t._gate_deleted_at IS NULL
      AND t.`updated_at` > c.`updated_at`
      AND NOT (SELECT accept_stale FROM `_gate_14f5fd6aee5a_orders__batch`)
    ), FALSE) AS _gate_behind,
    t._gate_flags AS _gate_old_flags,
    FALSE AS _gate_notable
  FROM (
    SELECT r.*,
      (
        r.`_gate_raw_id` IS NOT NULL OR r.`_gate_raw_updated_at` IS NOT NULL OR r._gate_escaped IS NOT NULL
      ) AS _gate_misfit,
      (
        (r.`id` IS NULL AND r.`_gate_raw_id` IS NULL)
        OR (r.`updated_at` IS NULL AND r.`_gate_raw_updated_at` IS NULL)
      ) AS _gate_lacking,
      d.`id` IS NOT NULL AS _gate_twin,
      -- The include half.
      COALESCE(r.`status` IN ('paid', 'sent'), FALSE) AS _gate_included
    FROM `_gate_14f5fd6aee5a_orders__rows` AS r
    LEFT JOIN `_gate_14f5fd6aee5a_orders__twins` AS d ON d.`id` = r.`id`
  ) AS c
  LEFT JOIN `orders__all` AS t ON t.`id` = c.`id`
) AS j
WHERE (
    j._gate_outcome <> (SELECT usual FROM `_gate_14f5fd6aee5a_orders__batch`)
    OR j._gate_notable
    OR j._gate_old_flags IS NOT NULL
  );

-- The live rows to retire.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__retired`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__retired` (INDEX (`id`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
-- The source no longer sends the key.
SELECT t.`id`
FROM `orders__all` AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__present` AS x WHERE x.`id` = t.`id`)
  AND NOT EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__rows` AS x WHERE x.`id` = t.`id`)
UNION
-- The spec no longer includes the live row, and no new version takes its place.
SELECT t.`id`
FROM `orders__all` AS t
WHERE t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_14f5fd6aee5a_orders__work` AS x
    WHERE x.`id` = t.`id` AND x._gate_outcome IN ('inserted', 'updated', 'deleting')
  )
  AND NOT COALESCE(t.`status` IN ('paid', 'sent'), FALSE);

-- The live rows whose flags alone change.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__reflagged`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__reflagged` (INDEX (`id`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
-- The row is as it was, but breaks other rules.
SELECT w.`id`, CAST(w._gate_rules AS CHAR) AS _gate_flags
FROM `_gate_14f5fd6aee5a_orders__work` AS w
WHERE w._gate_outcome = 'unchanged' AND NOT (w._gate_rules <=> w._gate_old_flags)
UNION ALL
-- A newer version is held.
SELECT t.`id`, COALESCE(CONCAT(t._gate_flags, ',held'), 'held') AS _gate_flags
FROM `orders__all` AS t
WHERE EXISTS (
    SELECT 1
    FROM `_gate_14f5fd6aee5a_orders__work` AS x
    WHERE x.`id` = t.`id` AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND NOT COALESCE(INSTR(CONCAT(',', t._gate_flags, ','), ',held,') > 0, FALSE)
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_14f5fd6aee5a_orders__work` AS x
    WHERE x.`id` = t.`id` AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__retired` AS x WHERE x.`id` = t.`id`)
UNION ALL
-- No newer version is held any more.
SELECT t.`id`,
  CASE WHEN t._gate_flags <> 'held' THEN substr(t._gate_flags, 1, CHAR_LENGTH(t._gate_flags) - 5) END AS _gate_flags
FROM `orders__all` AS t
WHERE INSTR(CONCAT(',', t._gate_flags, ','), ',held,') > 0
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_14f5fd6aee5a_orders__work` AS x
    WHERE x.`id` = t.`id` AND x._gate_outcome IN ('trapped', 'quarantined') AND NOT x._gate_behind
  )
  AND t._gate_deleted_at IS NULL
  AND NOT EXISTS (
    SELECT 1
    FROM `_gate_14f5fd6aee5a_orders__work` AS x
    WHERE x.`id` = t.`id` AND x._gate_outcome IN ('inserted', 'updated', 'unchanged')
  )
  AND NOT EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__retired` AS x WHERE x.`id` = t.`id`);

-- The quarantine as it will be.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__rejects`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__rejects` (INDEX (_gate_key, _gate_copy)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT q.*,
  ROW_NUMBER() OVER (PARTITION BY q._gate_key ORDER BY q.`id`, q.`status`, q.`updated_at`) AS _gate_copy
FROM (
  SELECT COALESCE(CAST(w.`id` AS CHAR), w.`_gate_raw_id`) AS `id`,
    w.`status`,
    COALESCE(REPLACE(CAST(w.`updated_at` AS CHAR), '.000000', ''), w.`_gate_raw_updated_at`) AS `updated_at`,
    w._gate_rules,
    w._gate_escaped,
    substr(CONCAT(COALESCE(COALESCE(CAST(w.`id` AS CHAR), w.`_gate_raw_id`), 'null')), 1, 200) AS _gate_key
  FROM `_gate_14f5fd6aee5a_orders__work` AS w
  WHERE w._gate_outcome = 'quarantined'
) AS q;

-- Count the outcomes, and find any reason to stop.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__summary`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__summary` ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT b.batch,
  b.backfill,
  b.started_at,
  CAST('ok' AS CHAR) AS status,
  CAST(CASE WHEN EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__present`) THEN 'incremental' ELSE 'full' END AS CHAR) AS mode,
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
  CAST('467a07e5b56bf181' AS CHAR) AS fingerprint,
  CAST(NULL AS CHAR) AS source_fingerprint,
  CASE
    WHEN NOT EXISTS (
      SELECT 1
      FROM `gatec_feeds`
      WHERE target = 'orders' AND feed = 'orders' AND key_columns = 'id' AND format_version = 1
    ) THEN 'the target was set up for another feed, key or format version; see gatec_feeds'
    WHEN (
      n.deleted > 0
      AND NOT b.allow_deletes
      AND (n.deleted = n.live OR (n.deleted > 10 AND n.deleted * 100 > n.live * 50))
    ) THEN CONCAT(
      'the batch would retire ', CAST(n.deleted AS CHAR), ' of ', CAST(n.live AS CHAR),
      ' live rows, which the guard refuses; if that is meant, add a row (''orders'', ''allow-deletes'') to gatec_overrides and load again'
    )
  END AS error
FROM `_gate_14f5fd6aee5a_orders__batch` AS b
CROSS JOIN (
  SELECT (SELECT COUNT(*) FROM `_gate_14f5fd6aee5a_orders__rows` WHERE _gate_carried IS NULL) AS extracted,
    (SELECT COUNT(*) FROM `_gate_14f5fd6aee5a_orders__retired`) AS deleted,
    CASE
      WHEN EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__retired`)
        THEN (SELECT COUNT(*) FROM `orders__all` AS t WHERE t._gate_deleted_at IS NULL)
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
      WHEN (p.`id` IS NOT NULL OR q._gate_key IS NOT NULL)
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
        THEN substr(CONCAT(COALESCE(COALESCE(CAST(w.`id` AS CHAR), w.`_gate_raw_id`), 'null')), 1, 200)
    END) AS failed_key,
    MIN(CASE
      WHEN w._gate_carried IS NULL
        AND NOT (p.`id` IS NOT NULL OR q._gate_key IS NOT NULL)
        AND (w._gate_outcome = 'updated' OR (w._gate_outcome = 'inserted' AND NOT w._gate_stored))
        THEN w.`updated_at`
    END) AS earliest_modified,
    -- How often rule type was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND INSTR(CONCAT(',', w._gate_rules, ','), ',type,') > 0 THEN 1 END) AS broke_1,
    -- How often rule required was broken.
    COUNT(CASE WHEN w._gate_carried IS NULL AND INSTR(CONCAT(',', w._gate_rules, ','), ',required,') > 0 THEN 1 END) AS broke_2,
    -- How often rule duplicate-key was broken.
    COUNT(CASE
      WHEN w._gate_carried IS NULL AND INSTR(CONCAT(',', w._gate_rules, ','), ',duplicate-key,') > 0 THEN 1
    END) AS broke_3
  FROM `_gate_14f5fd6aee5a_orders__work` AS w
  LEFT JOIN `orders__trap` AS p ON p.`id` = w.`id`
  LEFT JOIN (SELECT DISTINCT _gate_key FROM `orders__quarantine`) AS q ON q._gate_key = substr(CONCAT(COALESCE(COALESCE(CAST(w.`id` AS CHAR), w.`_gate_raw_id`), 'null')), 1, 200)
) AS c;

-- Stop if there is a reason to.
SET @gatec_error = 'the rows could not be judged';
SET @gatec_error = (SELECT error FROM `_gate_14f5fd6aee5a_orders__summary`);
SELECT @gatec_error AS error
FROM DUAL
WHERE @gatec_error IS NOT NULL;
-- Without the scratch tables, no later statement can run, even if the shell goes on after an error.
SET @gatec_tidy = CASE
  WHEN @gatec_error IS NOT NULL
    THEN 'DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__batch`, `_gate_14f5fd6aee5a_orders__rows`, `_gate_14f5fd6aee5a_orders__present`, `_gate_14f5fd6aee5a_orders__held`, `_gate_14f5fd6aee5a_orders__twins`, `_gate_14f5fd6aee5a_orders__work`, `_gate_14f5fd6aee5a_orders__retired`, `_gate_14f5fd6aee5a_orders__reflagged`, `_gate_14f5fd6aee5a_orders__rejects`, `_gate_14f5fd6aee5a_orders__summary`'
  ELSE 'DO 0'
END;
PREPARE gatec_tidy FROM @gatec_tidy;
EXECUTE gatec_tidy;
DEALLOCATE PREPARE gatec_tidy;
-- The setting refuses any reason as its value, which is how a script raises an error here.
SET SESSION sql_warnings = COALESCE(@gatec_error, 'OFF');

START TRANSACTION;

-- Load the rows that the work table left out, if this is the first batch.
INSERT INTO `orders__all` (`id`, `status`, `updated_at`, _gate_batch)
SELECT r.`id`,
  r.`status`,
  r.`updated_at`,
  (SELECT batch FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_batch
FROM `_gate_14f5fd6aee5a_orders__rows` AS r
WHERE (SELECT usual FROM `_gate_14f5fd6aee5a_orders__batch`) = 'inserted'
  AND NOT EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__work` AS x WHERE x.`id` = r.`id`)
  AND r.`id` IS NOT NULL;

-- Load the other new rows.
INSERT INTO `orders__all` (`id`, `status`, `updated_at`, _gate_batch, _gate_flags)
SELECT w.`id`,
  w.`status`,
  w.`updated_at`,
  (SELECT batch FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_batch,
  w._gate_rules AS _gate_flags
FROM `_gate_14f5fd6aee5a_orders__work` AS w
WHERE w._gate_outcome = 'inserted' AND NOT w._gate_stored;

-- Write the changed rows, and revive those that have come back.
UPDATE (
  SELECT w.`id`,
    w.`status`,
    w.`updated_at`,
    (SELECT batch FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_batch,
    w._gate_rules AS _gate_flags,
    CAST(NULL AS DATETIME(6)) AS _gate_deleted_at
  FROM `_gate_14f5fd6aee5a_orders__work` AS w
  WHERE w._gate_outcome IN ('inserted', 'updated') AND w._gate_stored
) AS c
STRAIGHT_JOIN `orders__all` AS t
SET t.`status` = c.`status`,
  t.`updated_at` = c.`updated_at`,
  t._gate_batch = c._gate_batch,
  t._gate_flags = c._gate_flags,
  t._gate_deleted_at = c._gate_deleted_at
WHERE t.`id` = c.`id`;

-- Change flags.
UPDATE (
  SELECT x.`id`, x._gate_flags
  FROM `_gate_14f5fd6aee5a_orders__reflagged` AS x
) AS c
STRAIGHT_JOIN `orders__all` AS t
SET t._gate_flags = c._gate_flags
WHERE t.`id` = c.`id`;

-- Delete the retired rows.
DELETE FROM `orders__all`
WHERE (`id`) IN (
    SELECT x.`id`
    FROM `_gate_14f5fd6aee5a_orders__retired` AS x
  );

-- Make the trap hold what this batch trapped.
DELETE FROM `orders__trap`
WHERE NOT EXISTS (
    SELECT 1
    FROM `_gate_14f5fd6aee5a_orders__work` AS w
    WHERE w.`id` = `orders__trap`.`id` AND w._gate_outcome = 'trapped'
  );
UPDATE (
  SELECT w.`id`,
    w.`status`,
    w.`updated_at`,
    (SELECT batch FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_batch
  FROM `_gate_14f5fd6aee5a_orders__work` AS w
  WHERE w._gate_outcome = 'trapped'
) AS c
STRAIGHT_JOIN `orders__trap` AS t
SET t.`status` = c.`status`,
  t.`updated_at` = c.`updated_at`,
  t._gate_batch = c._gate_batch
WHERE t.`id` = c.`id` AND NOT (t.`status` <=> c.`status` AND t.`updated_at` <=> c.`updated_at`);
INSERT INTO `orders__trap` (`id`, `status`, `updated_at`, _gate_batch, _gate_since)
SELECT w.`id`,
  w.`status`,
  w.`updated_at`,
  (SELECT batch FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_batch,
  (SELECT started_at FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_since
FROM `_gate_14f5fd6aee5a_orders__work` AS w
LEFT JOIN `orders__trap` AS t ON t.`id` = w.`id`
WHERE w._gate_outcome = 'trapped' AND t.`id` IS NULL;

-- Make the quarantine hold what this batch quarantined.
DELETE FROM `orders__quarantine`
WHERE NOT EXISTS (
    SELECT 1
    FROM `_gate_14f5fd6aee5a_orders__rejects` AS w
    WHERE w._gate_key = `orders__quarantine`._gate_key AND w._gate_copy = `orders__quarantine`._gate_copy
  );
UPDATE (
  SELECT w._gate_key,
    w._gate_copy,
    w.`id`,
    w.`status`,
    w.`updated_at`,
    w._gate_rules,
    w._gate_escaped,
    (SELECT batch FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_batch
  FROM `_gate_14f5fd6aee5a_orders__rejects` AS w
) AS c
STRAIGHT_JOIN `orders__quarantine` AS t
SET t.`id` = c.`id`,
  t.`status` = c.`status`,
  t.`updated_at` = c.`updated_at`,
  t._gate_rules = c._gate_rules,
  t._gate_escaped = c._gate_escaped,
  t._gate_batch = c._gate_batch
WHERE t._gate_key = c._gate_key
  AND t._gate_copy = c._gate_copy
  AND NOT (
    t.`id` <=> c.`id`
    AND t.`status` <=> c.`status`
    AND t.`updated_at` <=> c.`updated_at`
    AND t._gate_rules <=> c._gate_rules
    AND t._gate_escaped <=> c._gate_escaped
  );
INSERT INTO `orders__quarantine` (
  _gate_key, _gate_copy, `id`, `status`, `updated_at`, _gate_rules, _gate_escaped,
  _gate_batch, _gate_since
)
SELECT w._gate_key,
  w._gate_copy,
  w.`id`,
  w.`status`,
  w.`updated_at`,
  w._gate_rules,
  w._gate_escaped,
  (SELECT batch FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_batch,
  (SELECT started_at FROM `_gate_14f5fd6aee5a_orders__summary`) AS _gate_since
FROM `_gate_14f5fd6aee5a_orders__rejects` AS w
LEFT JOIN `orders__quarantine` AS t ON t._gate_key = w._gate_key AND t._gate_copy = w._gate_copy
WHERE t._gate_key IS NULL;

-- Leave nothing for the next batch to find.
DELETE FROM `gatec_overrides`
WHERE target = 'orders' AND EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__summary`);
DELETE FROM `orders__stage`
WHERE EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__summary`);
DELETE FROM `orders__keys`
WHERE EXISTS (SELECT 1 FROM `_gate_14f5fd6aee5a_orders__summary`);

-- Log the batch.
INSERT INTO `gatec_batches` (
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
FROM `_gate_14f5fd6aee5a_orders__summary` AS s;

COMMIT;

-- Drop the scratch tables.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__batch`, `_gate_14f5fd6aee5a_orders__rows`,
  `_gate_14f5fd6aee5a_orders__present`, `_gate_14f5fd6aee5a_orders__held`,
  `_gate_14f5fd6aee5a_orders__twins`, `_gate_14f5fd6aee5a_orders__work`,
  `_gate_14f5fd6aee5a_orders__retired`, `_gate_14f5fd6aee5a_orders__reflagged`,
  `_gate_14f5fd6aee5a_orders__rejects`, `_gate_14f5fd6aee5a_orders__summary`;

DO RELEASE_LOCK(CONCAT('gatec.', SHA2(LOWER(CONCAT(DATABASE(), '.orders')), 224)));
