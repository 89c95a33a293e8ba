-- Written by gatec build for feed consents, to run on its target (duckdb). Change the spec, not this file.
-- What waits in the trap, and since when.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT CAST(h."agrees" AS VARCHAR) AS "agrees", COUNT(*) AS held_rows,
  replace(strftime(MIN(h._gate_since), '%Y-%m-%d %H:%M:%S.%f'), '.000000', '') AS held_since
FROM "consents__trap" AS h
GROUP BY h."agrees"
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h."agrees";
