-- Written by gatec build for feed labels, to run on its source (trino). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into order__stage by column name.

SELECT CASE
    WHEN typeof(s."CustId") LIKE 'char%' THEN rtrim(CAST(s."CustId" AS varchar), ' ')
    WHEN typeof(s."CustId") LIKE 'json%' THEN CASE WHEN s."CustId" IS NOT NULL THEN format('%s', s."CustId") END
    ELSE CAST(s."CustId" AS varchar)
  END AS "CustId",
  CASE
    WHEN typeof(s."select") LIKE 'char%' THEN rtrim(CAST(s."select" AS varchar), ' ')
    WHEN typeof(s."select") LIKE 'json%' THEN CASE WHEN s."select" IS NOT NULL THEN format('%s', s."select") END
    ELSE CAST(s."select" AS varchar)
  END AS "unit label"
FROM "Label List" AS s
WHERE (
    -- it's -- not */ ours
    CASE
      WHEN typeof(s."select") LIKE 'char%' THEN rtrim(CAST(s."select" AS varchar), ' ')
      WHEN typeof(s."select") LIKE 'json%' THEN CASE WHEN s."select" IS NOT NULL THEN format('%s', s."select") END
      ELSE CAST(s."select" AS varchar)
    END IS NULL
    OR CASE
      WHEN typeof(s."select") LIKE 'char%' THEN rtrim(CAST(s."select" AS varchar), ' ')
      WHEN typeof(s."select") LIKE 'json%' THEN CASE WHEN s."select" IS NOT NULL THEN format('%s', s."select") END
      ELSE CAST(s."select" AS varchar)
    END NOT IN ('why?', '')
  );
