-- Written by gatec build for feed bills, to run on its source (mysql). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into bills__stage by column name.

SET NAMES utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
SET SESSION
  sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', sql_auto_is_null = 0,
  autocommit = 1, completion_type = 'NO_CHAIN', sql_notes = 0, lc_messages = 'en_US', div_precision_increment = 4,
  sql_select_limit = 18446744073709551615, max_join_size = 18446744073709551615, sql_big_selects = 1,
  group_concat_max_len = 1073741824, max_sort_length = 3072, sort_buffer_size = 33554432,
  wait_timeout = 2147483, net_read_timeout = 86400, net_write_timeout = 86400
  /*!80017 , max_execution_time = 0 */
  /*M! , max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,
  idle_write_transaction_timeout = 0, max_error_count = 65535, system_versioning_asof = DEFAULT,
  default_regex_flags = '', in_predicate_conversion_threshold = 0 */;
SET @gatec_error = CASE WHEN (SELECT COUNT(*) FROM information_schema.COLUMNS
    WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'shop_bills'
      AND CONVERT(CONCAT(column_name, ' ', COLUMN_TYPE,
        CASE WHEN is_nullable = 'NO'
          THEN ' not null'
          ELSE '' END) USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ IN ('ref text',
        'status text', 'amount decimal(12,2)', 'due date')) = 4 THEN NULL
  ELSE 'the source has changed since gatec pin' END;
-- The setting refuses any reason as its value, which is how a script raises an error here.
SET SESSION sql_warnings = COALESCE(@gatec_error, 'OFF');

SELECT CONVERT(s.`ref` USING utf8mb4) AS `ref`,
  CONVERT(s.`status` USING utf8mb4) AS `status`,
  s.`amount`, CONCAT(s.`due`) AS `due`
FROM `shop_bills` AS s
WHERE (CONVERT(s.`status` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ IS NULL
    OR CONVERT(s.`status` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ <> 'draft')
  -- Stop if the table is no longer as sources.lock has it.
  AND @gatec_error IS NULL;
