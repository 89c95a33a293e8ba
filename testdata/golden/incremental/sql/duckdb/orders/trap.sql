-- Written by gatec build for feed orders, to run on its target (duckdb). Change the spec, not this file.
-- What waits in the trap, and since when.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT h."status", COUNT(*) AS held_rows,
  replace(strftime(MIN(h._gate_since), '%Y-%m-%d %H:%M:%S.%f'), '.000000', '') AS held_since
FROM "orders__trap" AS h
GROUP BY h."status"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."status";
