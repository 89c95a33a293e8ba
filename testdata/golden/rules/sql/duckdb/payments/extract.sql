-- Written by gatec build for feed payments, to run on its source (duckdb). Change the spec, not this file.
-- The rows that are not excluded. Copy them into payments__stage by column name, then run load.sql.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT s."id", s."amount", s."postcode"
FROM (
  SELECT s."id",
    s."amount",
    s."postcode",
    -- As decimal(12, 2), or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."amount", '[+-]?(0*[0-9]{1,10}([.][0-9]{0,2}0*)?|[.][0-9]{1,2}0*)')
        THEN TRY_CAST(s."amount" AS DECIMAL(12, 2))
    END AS "_gate_typed_amount"
  FROM (
    SELECT CAST(s."id" AS VARCHAR) AS "id",
      CAST(s."amount" AS VARCHAR) AS "amount",
      CAST(s."postcode" AS VARCHAR) AS "postcode"
    FROM "shop_payments" AS s
  ) AS s
) AS s
WHERE (
    -- card checks
    NOT COALESCE((s."_gate_typed_amount" >= 0.00 AND s."_gate_typed_amount" <= 0.99), FALSE)
  );
