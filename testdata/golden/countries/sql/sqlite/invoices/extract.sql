-- Written by gatec build for feed invoices, to run on its source (sqlite). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into invoices__stage by column name.

SELECT s."id", CAST(s."country" AS TEXT) AS "country"
FROM "crm_invoices" AS s
WHERE (
    -- taxed by another system
    CAST(s."country" AS TEXT) COLLATE BINARY IS NULL OR CAST(s."country" AS TEXT) COLLATE BINARY <> 'Scotland'
  );
