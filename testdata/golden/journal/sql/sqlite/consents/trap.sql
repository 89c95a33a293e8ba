-- Written by gatec build for feed consents, to run on its target (sqlite). Change the spec, not this file.
-- What waits in the trap, and since when.

SELECT h."agrees", COUNT(*) AS held_rows, MIN(h._gate_since) AS held_since
FROM "consents__trap" AS h
GROUP BY h."agrees"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."agrees";
