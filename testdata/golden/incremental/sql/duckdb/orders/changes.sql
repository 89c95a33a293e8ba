-- Written by gatec build for feed orders, to run on its source (duckdb). Change the spec, not this file.
-- Stands in for extract.sql. Put the time from since.sql, as a literal in UTC, for :since.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT s."id", s."status", s."updated_at"
FROM (
  SELECT s."id", s."status", s."updated_at",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
          THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
            + to_seconds(((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?',
                      2) AS BIGINT), 0) * 3600
                  + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT),
                    0) * 60) * CASE WHEN contains(substr(s."updated_at", 17), '-') THEN 1 ELSE -1 END))) END
    END AS "_gate_typed_updated_at"
  FROM (
    SELECT CAST(s."id" AS VARCHAR) AS "id", CAST(s."status" AS VARCHAR) AS "status",
      CAST(s."updated_at" AS VARCHAR) AS "updated_at"
    FROM "erp_orders" AS s
  ) AS s
) AS s
WHERE ((s."status" COLLATE "C") IS NULL OR (s."status" COLLATE "C") <> 'draft')
  AND (s."_gate_typed_updated_at" >= :since OR s."_gate_typed_updated_at" IS NULL OR s."id" IS NULL);
