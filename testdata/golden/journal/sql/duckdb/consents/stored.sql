-- Written by gatec build for feed consents, to run on its target (duckdb). Change the spec, not this file.
-- The keys that the target has, live or held.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT CAST(k."id" AS VARCHAR) AS "id"
FROM "consents__all" AS k
WHERE k._gate_deleted_at IS NULL
UNION ALL
SELECT CAST(k."id" AS VARCHAR) AS "id"
FROM "consents__trap" AS k
UNION ALL
SELECT CAST(CASE WHEN regexp_full_match(k."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
    THEN TRY_CAST(k."id" AS BIGINT) END AS VARCHAR) AS "id"
FROM "consents__quarantine" AS k;
