-- Written by gatec build for feed consents, to run on its source (trino). Change the spec, not this file.
-- The keys of the excluded rows. Only those that stored.sql gives too may go to the target, into consents__excluded.

SELECT CAST(s."_gate_typed_id" AS varchar) AS "id"
FROM (
  SELECT s."id",
    -- As int, or null if the text is not exactly one.
    CASE WHEN regexp_like(s."id", '\A[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)\z')
      THEN TRY_CAST(TRY_CAST(s."id" AS decimal(19, 0)) AS bigint) END AS "_gate_typed_id"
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
          CASE WHEN regexp_like(s."id", '\A[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)\z')
            THEN TRY_CAST(TRY_CAST(s."id" AS decimal(19, 0)) AS bigint) END AS "_gate_typed_id",
          -- As bool, or null if the text is not exactly one.
          CASE
            WHEN translate(s."agrees", 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') IN ('true', 't',
                'yes', 'y', '1') THEN TRUE
            WHEN translate(s."agrees", 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') IN ('false', 'f',
                'no', 'n', '0') THEN FALSE
          END AS "_gate_typed_agrees",
          -- As date, or null if the text is not exactly one.
          CASE WHEN regexp_like(s."day", '\A(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]00:00(:00([.]0+)?)?(Z|[+]00(:00)?)?)?\z')
            THEN TRY_CAST(substr(s."day", 1, 10) AS date) END AS "_gate_typed_day"
        FROM (
          SELECT CASE
              WHEN typeof(s."id") LIKE 'char%' THEN rtrim(CAST(s."id" AS varchar), ' ')
              WHEN typeof(s."id") LIKE 'double%'
                THEN CASE WHEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS DOUBLE PRECISION) = TRY_CAST(CAST(s."id" AS varchar) AS double)
                  THEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS varchar)
                  ELSE CAST(s."id" AS varchar) END
              WHEN typeof(s."id") LIKE 'real%'
                THEN CASE WHEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS DOUBLE PRECISION) = TRY_CAST(CAST(s."id" AS varchar) AS double)
                  THEN CAST(TRY_CAST(CAST(s."id" AS varchar) AS decimal(38, 0)) AS varchar)
                  ELSE CAST(s."id" AS varchar) END
              ELSE CAST(s."id" AS varchar)
            END AS "id",
            CASE WHEN typeof(s."agrees") LIKE 'char%' THEN rtrim(CAST(s."agrees" AS varchar), ' ')
              ELSE CAST(s."agrees" AS varchar) END AS "agrees",
            CASE
              WHEN typeof(s."op") LIKE 'char%' THEN rtrim(CAST(s."op" AS varchar), ' ')
              WHEN typeof(s."op") LIKE 'json%' THEN CASE WHEN s."op" IS NOT NULL THEN format('%s', s."op") END
              ELSE CAST(s."op" AS varchar)
            END AS "op",
            CASE
              WHEN typeof(s."day") LIKE 'char%' THEN rtrim(CAST(s."day" AS varchar), ' ')
              WHEN typeof(s."day") LIKE 'timestamp%time zone'
                THEN split_part(CASE WHEN s."day" IS NOT NULL THEN format('%s', s."day") END, '[', 1)
              ELSE CAST(s."day" AS varchar)
            END AS "day"
          FROM "consent_changes" AS s
        ) AS s
      ) AS s
    ) AS s
    WHERE (s._gate_rank = 1 OR s._gate_placed = 0) AND (s."op" IS NULL OR s."op" <> 'D')
      -- no consent
      AND s."_gate_typed_agrees" = FALSE
  ) AS s
) AS s
WHERE s."_gate_typed_id" IS NOT NULL;
