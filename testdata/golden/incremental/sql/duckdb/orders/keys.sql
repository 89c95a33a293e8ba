-- Written by gatec build for feed orders, to run on its source (duckdb). Change the spec, not this file.
-- For an incremental load, copy these rows into orders__keys, then run since.sql.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT CAST(s."id" AS VARCHAR) AS "id", CAST(s."updated_at" AS VARCHAR) AS "updated_at"
FROM "erp_orders" AS s
WHERE (CAST(s."status" AS VARCHAR) COLLATE "C") IS NULL OR (CAST(s."status" AS VARCHAR) COLLATE "C") <> 'draft';
