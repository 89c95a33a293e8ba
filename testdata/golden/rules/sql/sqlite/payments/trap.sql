-- Written by gatec build for feed payments, to run on its target (sqlite). Change the spec, not this file.
-- What waits in the trap, and since when.

SELECT h."amount", COUNT(*) AS held_rows, MIN(h._gate_since) AS held_since
FROM "payments__trap" AS h
GROUP BY h."amount"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."amount";
