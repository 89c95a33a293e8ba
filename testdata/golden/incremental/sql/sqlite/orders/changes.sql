-- Written by gatec build for feed orders, to run on its source (sqlite). Change the spec, not this file.
-- Stands in for extract.sql. Put the time from since.sql, as a literal in UTC, for :since.

SELECT s."id", s."status", s."updated_at"
FROM (
  SELECT s."id", s."status", s."updated_at",
    -- As timestamp, or null if the text is not exactly one.
    CASE WHEN datetime(s."updated_at", '+0 days') = s."updated_at" AND s."updated_at" >= '0001' THEN s."updated_at"
      ELSE (SELECT (datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || iif(length(p.zone) = 3, ':00', ''))
            || replace('.' || substr(substr(p.clock, 10) || '000000', 1, 6), '.000000', ''))
        FROM (
          SELECT substr(s."updated_at", 1, 10) AS day,
            CASE WHEN length(s."updated_at") = 10 THEN '00:00'
              ELSE substr(s."updated_at", 12, length(s."updated_at") - 11 - length(z.zone)) END AS clock,
            z.zone
          FROM (
            SELECT CASE
                WHEN substr(s."updated_at", 17) GLOB '*Z' THEN 'Z'
                WHEN substr(s."updated_at", 17) GLOB '*[+-][0-9][0-9]:[0-9][0-9]' THEN substr(s."updated_at", -6)
                WHEN substr(s."updated_at", 17) GLOB '*[+-][0-9][0-9]' THEN substr(s."updated_at", -3)
                ELSE ''
              END AS zone
          ) AS z
          WHERE typeof(s."updated_at") = 'text' AND substr(s."updated_at", 11, 1) IN ('', 'T', ' ')
        ) AS p
        WHERE date(p.day, '+0 days') = p.day AND p.day >= '0001' AND p.clock < '24'
          AND (p.clock GLOB '[0-2][0-9]:[0-5][0-9]' OR p.clock GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9]'
            OR (p.clock GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9].[0-9]*' AND substr(p.clock, 10) NOT GLOB '*[^0-9]*'
              AND substr(p.clock, 10) NOT GLOB '??????*[1-9]*'))
          AND datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || iif(length(p.zone) = 3, ':00', '')) >= '0001') END AS "_gate_typed_updated_at"
  FROM (SELECT s."id", CAST(s."status" AS TEXT) AS "status", s."updated_at" FROM "erp_orders" AS s) AS s
  LIMIT -1 OFFSET 0
) AS s
WHERE (s."status" COLLATE BINARY IS NULL OR s."status" COLLATE BINARY <> 'draft')
  AND (s."_gate_typed_updated_at" >= :since OR s."_gate_typed_updated_at" IS NULL OR s."id" IS NULL);
