-- Written by gatec build for feed labels, to run on its target (mysql). Change the spec, not this file.
-- What waits in the trap, and since when.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET NAMES utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00',
  sql_auto_is_null = 0, sql_select_limit = 18446744073709551615, net_write_timeout = 3600,
  max_sort_length = 3072, sort_buffer_size = 33554432
  /*M! , default_regex_flags = '', in_predicate_conversion_threshold = 0 */;

SELECT h.`unit label`,
  COUNT(*) AS held_rows,
  REPLACE(CAST(MIN(h._gate_since) AS CHAR), '.000000', '') AS held_since
FROM `order__trap` AS h
GROUP BY h.`unit label`
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h.`unit label`;
