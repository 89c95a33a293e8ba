-- Written by gatec build for feed invoices, to run on its source (duckdb). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into invoices__stage by column name.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT CAST(s."id" AS VARCHAR) AS "id", CAST(s."country" AS VARCHAR) AS "country"
FROM "crm_invoices" AS s
WHERE (
    -- taxed by another system
    (CAST(s."country" AS VARCHAR) COLLATE "C") IS NULL OR (CAST(s."country" AS VARCHAR) COLLATE "C") <> 'Scotland'
  );
