-- Written by gatec build for feed bills, to run on its target (mysql). Change the spec, not this file.
-- What waits in the trap, and since when.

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

SELECT h.`status`, COUNT(*) AS held_rows, REPLACE(CAST(MIN(h._gate_since) AS CHAR), '.000000', '') AS held_since
FROM `bills__trap` AS h
GROUP BY h.`status`
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h.`status`;
