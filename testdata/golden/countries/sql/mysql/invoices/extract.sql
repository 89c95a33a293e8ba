-- Written by gatec build for feed invoices, to run on its source (mysql). Change the spec, not this file.
-- The rows that are not excluded. Copy them into invoices__stage by column name, then run load.sql.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET NAMES utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00',
  sql_auto_is_null = 0, sql_select_limit = 18446744073709551615, net_write_timeout = 3600,
  max_sort_length = 3072, sort_buffer_size = 33554432
  /*M! , default_regex_flags = '', in_predicate_conversion_threshold = 0 */;

SELECT CONCAT(COALESCE(s.`id`, CAST(NULL AS DECIMAL))) AS `id`,
  CONCAT(COALESCE(s.`country`)) AS `country`
FROM `crm_invoices` AS s
WHERE (
    -- taxed by another system
    (
      CONVERT(CONCAT(COALESCE(s.`country`)) USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ IS NULL
      OR CONVERT(CONCAT(COALESCE(s.`country`)) USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ <> 'Scotland'
    )
  );
