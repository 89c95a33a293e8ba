-- Written by gatec build for feed labels, to run on its source (postgres). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into order__stage by column name.

SELECT s."CustId"::text AS "CustId", s."select"::text AS "unit label"
FROM "Label List" AS s
WHERE (
    -- it's -- not */ ours
    (s."select"::text COLLATE "C") IS NULL OR (s."select"::text COLLATE "C") NOT IN ('why?', '')
  );
