-- Written by gatec build for feed orders, to run on its source (sqlite). Change the spec, not this file.
-- For an incremental load, copy these rows into orders__keys, then run since.sql.

SELECT s."id", s."updated_at"
FROM "erp_orders" AS s
WHERE CAST(s."status" AS TEXT) COLLATE BINARY IS NULL OR CAST(s."status" AS TEXT) COLLATE BINARY <> 'draft';
