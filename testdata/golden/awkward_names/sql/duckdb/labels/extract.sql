-- Written by gatec build for feed labels, to run on its source (duckdb). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into order__stage by column name.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT CAST(s."CustId" AS VARCHAR) AS "CustId", CAST(s."select" AS VARCHAR) AS "unit label"
FROM "Label List" AS s
WHERE (
    -- it's -- not */ ours
    (CAST(s."select" AS VARCHAR) COLLATE "C") IS NULL OR (CAST(s."select" AS VARCHAR) COLLATE "C") NOT IN ('why?', '')
  );
