-- Written by gatec build for feed payments, to run on its target (trino). Change the spec, not this file.
-- What waits in the trap, and since when.

SELECT CAST(h."amount" AS varchar) AS "amount", COUNT(*) AS held_rows,
  replace(CAST(CAST(MIN(h._gate_since) AS timestamp(6)) AS varchar), '.000000') AS held_since
FROM "payments__trap" AS h
GROUP BY h."amount"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."amount";
