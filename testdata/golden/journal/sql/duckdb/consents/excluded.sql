-- Written by gatec build for feed consents, to run on its source (duckdb). Change the spec, not this file.
-- The keys of the excluded rows. Only those that stored.sql gives too may go to the target, into consents__excluded.

SET default_collation = 'C';
SET TimeZone = 'UTC';

SELECT CAST(s."_gate_typed_id" AS VARCHAR) AS "id"
FROM (
  SELECT s."id",
    -- As int, or null if the text is not exactly one.
    CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
      THEN TRY_CAST(s."id" AS BIGINT) END AS "_gate_typed_id"
  FROM (
    SELECT s."id"
    FROM (
      SELECT s.*,
        CASE WHEN s."_gate_typed_id" IS NOT NULL AND s."_gate_typed_day" IS NOT NULL THEN 1 ELSE 0 END AS _gate_placed,
        RANK() OVER (
          PARTITION BY s."_gate_typed_id",
            CASE WHEN s."_gate_typed_id" IS NOT NULL AND s."_gate_typed_day" IS NOT NULL THEN 1 ELSE 0 END
          ORDER BY s."_gate_typed_day" DESC
        ) AS _gate_rank
      FROM (
        SELECT s."id", s."agrees", s."op", s."day",
          -- As int, or null if the text is not exactly one.
          CASE WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)')
            THEN TRY_CAST(s."id" AS BIGINT) END AS "_gate_typed_id",
          -- As bool, or null if the text is not exactly one.
          CASE
            WHEN lower((s."agrees" COLLATE "C")) IN ('true', 't', 'yes', 'y', '1') THEN TRUE
            WHEN lower((s."agrees" COLLATE "C")) IN ('false', 'f', 'no', 'n', '0') THEN FALSE
          END AS "_gate_typed_agrees",
          -- As date, or null if the text is not exactly one.
          CASE WHEN regexp_full_match(s."day", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]00:00(:00([.]0+)?)?(Z|[+]00(:00)?)?)?')
            THEN TRY_CAST(left(s."day", 10) AS DATE) END AS "_gate_typed_day"
        FROM (
          SELECT CAST(s."id" AS VARCHAR) AS "id", CAST(s."agrees" AS VARCHAR) AS "agrees",
            CAST(s."op" AS VARCHAR) AS "op", CAST(s."day" AS VARCHAR) AS "day"
          FROM "consent_changes" AS s
        ) AS s
      ) AS s
    ) AS s
    WHERE (s._gate_rank = 1 OR s._gate_placed = 0) AND ((s."op" COLLATE "C") IS NULL OR (s."op" COLLATE "C") <> 'D')
      -- no consent
      AND s."_gate_typed_agrees" = FALSE
  ) AS s
) AS s
WHERE s."_gate_typed_id" IS NOT NULL;
