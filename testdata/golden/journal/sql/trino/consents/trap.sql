-- Written by gatec build for feed consents, to run on its target (trino). Change the spec, not this file.
-- What waits in the trap, and since when.

SELECT CAST(h."agrees" AS varchar) AS "agrees", COUNT(*) AS held_rows,
  replace(CAST(CAST(MIN(h._gate_since) AS timestamp(6)) AS varchar), '.000000') AS held_since
FROM "consents__trap" AS h
GROUP BY h."agrees"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."agrees";
