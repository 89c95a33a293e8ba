-- Written by gatec build for feed bills, to run on its target (trino). Change the spec, not this file.
-- What waits in the trap, and since when.

SELECT h."status", COUNT(*) AS held_rows,
  replace(CAST(CAST(MIN(h._gate_since) AS timestamp(6)) AS varchar), '.000000') AS held_since
FROM "bills__trap" AS h
GROUP BY h."status"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."status";
