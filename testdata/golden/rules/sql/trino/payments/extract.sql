-- Written by gatec build for feed payments, to run on its source (trino). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into payments__stage by column name.

SELECT s."id", s."amount", s."postcode"
FROM (
  SELECT s."id", s."amount", s."postcode",
    -- As decimal(12, 2), or null if the text is not exactly one.
    CASE WHEN regexp_like(s."amount", '\A[+-]?(0*[0-9]{1,10}([.][0-9]{0,2}0*)?|[.][0-9]{1,2}0*)\z')
      THEN TRY_CAST(s."amount" AS decimal(12, 2)) END AS "_gate_typed_amount"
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
        WHEN typeof(s."amount") LIKE 'char%' THEN rtrim(CAST(s."amount" AS varchar), ' ')
        WHEN typeof(s."amount") LIKE 'double%'
          THEN CASE WHEN CAST(TRY_CAST(CAST(s."amount" AS varchar) AS decimal(38, 2)) AS DOUBLE PRECISION) = TRY_CAST(CAST(s."amount" AS varchar) AS double)
            THEN CAST(TRY_CAST(CAST(s."amount" AS varchar) AS decimal(38, 2)) AS varchar)
            ELSE CAST(s."amount" AS varchar) END
        WHEN typeof(s."amount") LIKE 'real%'
          THEN CASE WHEN CAST(TRY_CAST(CAST(s."amount" AS varchar) AS decimal(38, 2)) AS DOUBLE PRECISION) = TRY_CAST(CAST(s."amount" AS varchar) AS double)
            THEN CAST(TRY_CAST(CAST(s."amount" AS varchar) AS decimal(38, 2)) AS varchar)
            ELSE CAST(s."amount" AS varchar) END
        ELSE CAST(s."amount" AS varchar)
      END AS "amount",
      CASE
        WHEN typeof(s."postcode") LIKE 'char%' THEN rtrim(CAST(s."postcode" AS varchar), ' ')
        WHEN typeof(s."postcode") LIKE 'json%'
          THEN CASE WHEN s."postcode" IS NOT NULL THEN format('%s', s."postcode") END
        ELSE CAST(s."postcode" AS varchar)
      END AS "postcode"
    FROM "shop_payments" AS s
  ) AS s
) AS s
WHERE (
    -- card checks
    s."_gate_typed_amount" IS NULL OR s."_gate_typed_amount" < DECIMAL '0.00' OR s."_gate_typed_amount" > DECIMAL '0.99'
  );
