-- Written by gatec build for feed orders, to run on its source (trino). Change the spec, not this file.
-- Stands in for extract.sql. Put the time from since.sql, as a literal in UTC, for :since.

SELECT s."id", s."status", s."updated_at"
FROM (
  SELECT s."id", s."status", s."updated_at",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_like(s."updated_at", '\A(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?\z')
        THEN TRY_CAST(regexp_extract(replace(s."updated_at", 'T', ' '), '.{10}( [0-9:]+([.][0-9]{1,6})?)?') AS timestamp(6))
      WHEN regexp_like(s."updated_at", '\A(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)\z')
        THEN element_at(filter(ARRAY[date_add('second',
            (-3600 * COALESCE(TRY_CAST(regexp_replace(substr(s."updated_at", 17), '.*([+-])(..).*', '$1$2') AS bigint),
                0)
              + -60 * COALESCE(TRY_CAST(regexp_replace(substr(s."updated_at", 17), '.*([+-])..:?(.*).*', '$1$2') AS bigint),
                0)),
            TRY_CAST(regexp_extract(replace(s."updated_at", 'T', ' '), '.{10}( [0-9:]+([.][0-9]{1,6})?)?') AS timestamp(6)))],
          moment -> moment BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'), 1)
    END AS "_gate_typed_updated_at"
  FROM (
    SELECT CASE
        WHEN typeof(s."id") LIKE 'char%' THEN rtrim(CAST(s."id" AS varchar), ' ')
        WHEN typeof(s."id") LIKE 'double%'
          THEN CASE WHEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS DOUBLE PRECISION) = TRY_CAST(CAST(s."id" AS varchar) AS double)
            THEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS varchar) ELSE CAST(s."id" AS varchar) END
        WHEN typeof(s."id") LIKE 'real%'
          THEN CASE WHEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS DOUBLE PRECISION) = TRY_CAST(CAST(s."id" AS varchar) AS double)
            THEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS varchar) ELSE CAST(s."id" AS varchar) END
        ELSE CAST(s."id" AS varchar)
      END AS "id",
      CASE
        WHEN typeof(s."status") LIKE 'char%' THEN rtrim(CAST(s."status" AS varchar), ' ')
        WHEN typeof(s."status") LIKE 'json%' THEN CASE WHEN s."status" IS NOT NULL THEN format('%s', s."status") END
        ELSE CAST(s."status" AS varchar)
      END AS "status",
      CASE
        WHEN typeof(s."updated_at") LIKE 'char%' THEN rtrim(CAST(s."updated_at" AS varchar), ' ')
        WHEN typeof(s."updated_at") LIKE 'timestamp%time zone'
          THEN split_part(CASE WHEN s."updated_at" IS NOT NULL THEN format('%s', s."updated_at") END, '[', 1)
        ELSE CAST(s."updated_at" AS varchar)
      END AS "updated_at"
    FROM "erp_orders" AS s
  ) AS s
) AS s
WHERE (s."status" IS NULL OR s."status" <> 'draft')
  AND (s."_gate_typed_updated_at" >= :since OR s."_gate_typed_updated_at" IS NULL OR s."id" IS NULL);
