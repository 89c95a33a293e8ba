-- Written by gatec build for feed invoices, to run on its source (trino). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into invoices__stage by column name.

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
    WHEN typeof(s."country") LIKE 'char%' THEN rtrim(CAST(s."country" AS varchar), ' ')
    WHEN typeof(s."country") LIKE 'json%' THEN CASE WHEN s."country" IS NOT NULL THEN format('%s', s."country") END
    ELSE CAST(s."country" AS varchar)
  END AS "country"
FROM "crm_invoices" AS s
WHERE (
    -- taxed by another system
    CASE
      WHEN typeof(s."country") LIKE 'char%' THEN rtrim(CAST(s."country" AS varchar), ' ')
      WHEN typeof(s."country") LIKE 'json%' THEN CASE WHEN s."country" IS NOT NULL THEN format('%s', s."country") END
      ELSE CAST(s."country" AS varchar)
    END IS NULL
    OR CASE
      WHEN typeof(s."country") LIKE 'char%' THEN rtrim(CAST(s."country" AS varchar), ' ')
      WHEN typeof(s."country") LIKE 'json%' THEN CASE WHEN s."country" IS NOT NULL THEN format('%s', s."country") END
      ELSE CAST(s."country" AS varchar)
    END <> 'Scotland'
  );
