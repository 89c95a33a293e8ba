-- Written by gatec build for feed orders, to run on its source (trino). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into orders__stage by column name.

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
WHERE CASE
    WHEN typeof(s."status") LIKE 'char%' THEN rtrim(CAST(s."status" AS varchar), ' ')
    WHEN typeof(s."status") LIKE 'json%' THEN CASE WHEN s."status" IS NOT NULL THEN format('%s', s."status") END
    ELSE CAST(s."status" AS varchar)
  END IS NULL
  OR CASE
    WHEN typeof(s."status") LIKE 'char%' THEN rtrim(CAST(s."status" AS varchar), ' ')
    WHEN typeof(s."status") LIKE 'json%' THEN CASE WHEN s."status" IS NOT NULL THEN format('%s', s."status") END
    ELSE CAST(s."status" AS varchar)
  END <> 'draft';
