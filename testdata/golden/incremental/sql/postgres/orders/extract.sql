-- Written by gatec build for feed orders, to run on its source (postgres). Change the spec, not this file.
-- The rows that are not excluded. Copy them into orders__stage by column name, then run load.sql.

SELECT s."id"::text AS "id", s."status"::text AS "status", s."updated_at"::text AS "updated_at"
FROM "erp_orders" AS s
WHERE (s."status"::text COLLATE "C" IS NULL OR s."status"::text COLLATE "C" <> 'draft');
