-- Written by gatec build for feed payments, to run on its target (duckdb). Change the spec, not this file.
-- What waits in the trap, and since when.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT CAST(h."amount" AS VARCHAR) AS "amount", COUNT(*) AS held_rows,
  replace(strftime(MIN(h._gate_since), '%Y-%m-%d %H:%M:%S.%f'), '.000000', '') AS held_since
FROM "payments__trap" AS h
GROUP BY h."amount"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."amount";
