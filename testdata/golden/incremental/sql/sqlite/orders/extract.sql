-- Written by gatec build for feed orders, to run on its source (sqlite). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into orders__stage by column name.

SELECT s."id", CAST(s."status" AS TEXT) AS "status", s."updated_at"
FROM "erp_orders" AS s
WHERE CAST(s."status" AS TEXT) COLLATE BINARY IS NULL OR CAST(s."status" AS TEXT) COLLATE BINARY <> 'draft';
