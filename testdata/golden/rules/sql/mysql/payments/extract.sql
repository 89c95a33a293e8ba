-- Written by gatec build for feed payments, to run on its source (mysql). Change the spec, not this file.
-- The rows that are not excluded. Copy them into payments__stage by column name, then run load.sql.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET NAMES utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00',
  sql_auto_is_null = 0, sql_select_limit = 18446744073709551615, net_write_timeout = 3600,
  max_sort_length = 3072, sort_buffer_size = 33554432
  /*M! , default_regex_flags = '', in_predicate_conversion_threshold = 0 */;

SELECT s.`id`, s.`amount`, s.`postcode`
FROM (
  SELECT s.`id`,
    s.`amount`,
    s.`postcode`,
    -- As decimal(12, 2), or null if the text is not exactly one.
    CASE
      WHEN LENGTH(s.`amount`) < 300
        AND CONVERT(s.`amount` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */ REGEXP '(?s)^[+-]?(0*[0-9]{1,10}([.][0-9]{0,2}0*)?|[.][0-9]{1,2}0*)(?!.)'
        THEN CAST(CASE
          WHEN LENGTH(s.`amount`) < 60
            THEN CONVERT(s.`amount` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */
          ELSE LEFT(REGEXP_REPLACE(CONVERT(s.`amount` USING utf8mb4) COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */, '(?<![0-9.])0+(?=[0-9])', ''), 60)
        END AS DECIMAL(12, 2))
    END AS `_gate_typed_amount`
  FROM (
    SELECT CONCAT(COALESCE(s.`id`, CAST(NULL AS DECIMAL))) AS `id`,
      CONCAT(CASE
        WHEN (
          -- The column is a FLOAT, and its usual six digits lose something.
          COERCIBILITY(s.`amount`) > 4
          AND s.`amount` <> CONCAT(s.`amount`)
          AND s.`amount` <> CAST(CONCAT(s.`amount`) AS FLOAT)
        ) THEN CONCAT(s.`amount` + 0e0)
        ELSE CONCAT(COALESCE(s.`amount`))
      END) AS `amount`,
      CONCAT(COALESCE(s.`postcode`)) AS `postcode`
    FROM `shop_payments` AS s
  ) AS s
  LIMIT 18446744073709551615
) AS s
WHERE (
    -- card checks
    NOT COALESCE((s.`_gate_typed_amount` >= 0.00 AND s.`_gate_typed_amount` <= 0.99), FALSE)
  );
