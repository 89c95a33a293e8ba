-- Written by gatec build for feed orders, to run on its source (postgres). Change the spec, not this file.
-- For an incremental load, copy these rows into orders__keys, then run since.sql.

SELECT s."id"::text AS "id", s."updated_at"::text AS "updated_at"
FROM "erp_orders" AS s
WHERE (s."status"::text COLLATE "C" IS NULL OR s."status"::text COLLATE "C" <> 'draft');
