-- Written by gatec build for feed orders, to run on its target (mysql). Change the spec, not this file.
-- Gives the time for changes.sql, or no row, which stands for null.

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

ALTER TABLE `_gate_14f5fd6aee5a_orders__present` ADD INDEX (`id`);

DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__present__twins`;
CREATE /*M! TEMPORARY */ TABLE `_gate_14f5fd6aee5a_orders__present__twins` (INDEX (`id`)) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ AS
SELECT r.`id`
FROM `_gate_14f5fd6aee5a_orders__present` AS r
WHERE r.`id` IS NOT NULL
GROUP BY r.`id`
HAVING COUNT(*) > 1;

-- The oldest time that differs from what the target holds.
SELECT REPLACE(CAST(p.`updated_at` AS CHAR), '.000000', '') AS since
FROM `_gate_14f5fd6aee5a_orders__present` AS p
LEFT JOIN `orders__all` AS t ON t.`id` = p.`id` AND t._gate_deleted_at IS NULL
LEFT JOIN `_gate_14f5fd6aee5a_orders__held` AS h ON h.`id` = p.`id`
LEFT JOIN `_gate_14f5fd6aee5a_orders__present__twins` AS d ON d.`id` = p.`id`
WHERE p.`updated_at` IS NOT NULL
  AND CASE
    WHEN d.`id` IS NOT NULL THEN TRUE
    WHEN h.`id` IS NOT NULL THEN (h._gate_twin OR NOT h.`updated_at` <=> p.`updated_at`)
    ELSE NOT t.`updated_at` <=> p.`updated_at`
  END
  AND NOT (p.`id` IS NULL AND p.`_gate_raw_id` IS NULL)
ORDER BY p.`updated_at`
LIMIT 1;

-- Drop the scratch tables.
DROP /*M! TEMPORARY */ TABLE IF EXISTS `_gate_14f5fd6aee5a_orders__batch`, `_gate_14f5fd6aee5a_orders__rows`,
  `_gate_14f5fd6aee5a_orders__present`, `_gate_14f5fd6aee5a_orders__held`,
  `_gate_14f5fd6aee5a_orders__present__twins`;

DO RELEASE_LOCK(CONCAT('gatec.', SHA2(LOWER(CONCAT(DATABASE(), '.orders')), 224)));
