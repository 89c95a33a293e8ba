-- Written by gatec build for feed consents, to run on its target (sqlite). Change the spec, not this file.
-- The keys that the target has, live or held.

SELECT k."id"
FROM "consents__all" AS k
WHERE k._gate_deleted_at IS NULL
UNION ALL
SELECT k."id"
FROM "consents__trap" AS k
UNION ALL
SELECT CASE
    WHEN typeof(k."id") = 'integer' THEN k."id"
    WHEN typeof(k."id") = 'real' THEN CASE WHEN k."id" = CAST(k."id" AS INTEGER) THEN CAST(k."id" AS INTEGER) END
    WHEN k."id" NOT GLOB '*[^0-9.+-]*' AND k."id" NOT GLOB '?*[+-]*' AND k."id" NOT GLOB '*.*.*'
      AND k."id" GLOB '*[0-9]*' AND k."id" NOT GLOB '*.*[1-9]*'
      AND ltrim(k."id", '+-0') || '.' GLOB ltrim(CAST(k."id" AS INTEGER), '-0') || '.*' THEN CAST(k."id" AS INTEGER)
  END AS "id"
FROM "consents__quarantine" AS k;
