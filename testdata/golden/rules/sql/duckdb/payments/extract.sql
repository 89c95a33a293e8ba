-- Written by gatec build for feed payments, to run on its source (duckdb). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into payments__stage by column name.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT s."id", s."amount", s."postcode"
FROM (
  SELECT s."id", s."amount", s."postcode",
    -- As decimal(12, 2), or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."amount", '[+-]?(0*[0-9]{1,10}([.][0-9]{0,2}0*)?|[.][0-9]{1,2}0*)')
      THEN TRY_CAST(s."amount" AS DECIMAL(12, 2)) END AS "_gate_typed_amount"
  FROM (
    SELECT CAST(s."id" AS VARCHAR) AS "id", CAST(s."amount" AS VARCHAR) AS "amount",
      CAST(s."postcode" AS VARCHAR) AS "postcode"
    FROM "shop_payments" AS s
  ) AS s
) AS s
WHERE (
    -- card checks
    s."_gate_typed_amount" IS NULL OR s."_gate_typed_amount" < 0.00 OR s."_gate_typed_amount" > 0.99
  );
