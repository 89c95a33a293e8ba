-- Written by gatec build for feed consents, to run on its target (trino). Change the spec, not this file.
-- The keys that the target has, live or held.

SELECT CAST(k."id" AS varchar) AS "id"
FROM "consents__all" AS k
WHERE k._gate_deleted_at IS NULL
UNION ALL
SELECT CAST(k."id" AS varchar) AS "id"
FROM "consents__trap" AS k
UNION ALL
SELECT CAST(CASE WHEN regexp_like(k."id", '\A[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)\z')
    THEN TRY_CAST(TRY_CAST(k."id" AS decimal(19, 0)) AS bigint) END AS varchar) AS "id"
FROM "consents__quarantine" AS k;
