-- Written by gatec build for feed orders, to run on its target (duckdb). Change the spec, not this file.
-- Gives the time for changes.sql, or no row, which stands for null.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET default_collation = 'C';

BEGIN;

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE TEMPORARY TABLE "orders__batch" AS
SELECT CAST((SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'orders') AS BIGINT) AS batch,
  make_timestamp(epoch_us(now())) AS started_at,
  (
    NOT EXISTS (SELECT 1 FROM "orders__all")
    OR NOT EXISTS (
      SELECT 1
      FROM "gatec_batches"
      WHERE target = 'orders'
        AND batch = (SELECT MAX(batch) FROM "gatec_batches" WHERE target = 'orders' AND status = 'ok' AND mode <> 'discard')
        AND fingerprint = '467a07e5b56bf181'
    )
  ) AS backfill,
  CAST(CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM "orders__all")
      AND NOT EXISTS (SELECT 1 FROM "orders__trap")
      AND NOT EXISTS (SELECT 1 FROM "orders__quarantine")
    ) THEN 'inserted'
    ELSE 'unchanged'
  END AS VARCHAR) AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "orders__rows" (
  "id" BIGINT,
  "status" VARCHAR,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_escaped VARCHAR,
  _gate_carried BOOLEAN
);

-- The keys that the source has, when the batch holds only its recent rows.
CREATE TEMPORARY TABLE "orders__present" (
  "id" BIGINT,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_escaped VARCHAR
);

-- The rows that earlier batches held, with their types.
CREATE TEMPORARY TABLE "orders__held" (
  "id" BIGINT,
  "status" VARCHAR,
  "updated_at" TIMESTAMP,
  "_gate_raw_id" VARCHAR,
  "_gate_raw_updated_at" VARCHAR,
  _gate_escaped VARCHAR,
  _gate_twin BOOLEAN
);
INSERT INTO "orders__held" ("id", "status", "updated_at", _gate_twin)
SELECT p."id", p."status", p."updated_at", FALSE AS _gate_twin
FROM "orders__trap" AS p;
INSERT INTO "orders__held" (
  "id", "status", "updated_at", "_gate_raw_id", "_gate_raw_updated_at", _gate_twin,
  _gate_escaped
)
SELECT s."_gate_typed_id" AS "id",
  s."status",
  s."_gate_typed_updated_at" AS "updated_at",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END AS "_gate_raw_updated_at",
  strpos((',' || s._gate_rules || ','), ',duplicate-key,') > 0 AS _gate_twin,
  s._gate_escaped
FROM (
  SELECT s."id",
    s."status",
    s."updated_at",
    s._gate_rules,
    s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT)
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE
          WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END)) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
            THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END))
        END
    END AS "_gate_typed_updated_at"
  FROM "orders__quarantine" AS s
) AS s;

-- Convert what was staged in "orders__keys".
INSERT INTO "orders__present" ("id", "updated_at", "_gate_raw_id", "_gate_raw_updated_at")
SELECT s."_gate_typed_id" AS "id",
  s."_gate_typed_updated_at" AS "updated_at",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END AS "_gate_raw_updated_at"
FROM (
  SELECT s."id",
    s."updated_at",
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."id", '[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)') THEN TRY_CAST(s."id" AS BIGINT)
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?')
        THEN TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP)
      WHEN regexp_full_match(s."updated_at", '(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)')
        THEN CASE
          WHEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END)) BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
            THEN (TRY_CAST(regexp_extract(s."updated_at", '^.{10}([T ][0-9:.]{5,15})?') AS TIMESTAMP) + to_seconds((COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 2) AS BIGINT), 0) * 3600 + COALESCE(TRY_CAST(regexp_extract(substr(s."updated_at", 17), '([+-])(..):?(..)?', 3) AS BIGINT), 0) * 60) * CASE WHEN strpos(substr(s."updated_at", 17), '-') > 0 THEN 1 ELSE -1 END))
        END
    END AS "_gate_typed_updated_at"
  FROM "orders__keys" AS s
) AS s;

CREATE TEMPORARY TABLE "orders__present__twins" AS
SELECT r."id"
FROM "orders__present" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;

-- The oldest time that differs from what the target holds.
SELECT replace(strftime(p."updated_at", '%Y-%m-%d %H:%M:%S.%f'), '.000000', '') AS since
FROM "orders__present" AS p
LEFT JOIN "orders__all" AS t ON t."id" = p."id" AND t._gate_deleted_at IS NULL
LEFT JOIN "orders__held" AS h ON h."id" = p."id"
LEFT JOIN "orders__present__twins" AS d ON d."id" = p."id"
WHERE p."updated_at" IS NOT NULL
  AND CASE
    WHEN d."id" IS NOT NULL THEN TRUE
    WHEN h."id" IS NOT NULL THEN (h._gate_twin OR NOT h."updated_at" IS NOT DISTINCT FROM p."updated_at")
    ELSE NOT t."updated_at" IS NOT DISTINCT FROM p."updated_at"
  END
  AND NOT (p."id" IS NULL AND p."_gate_raw_id" IS NULL)
ORDER BY p."updated_at"
LIMIT 1;

-- Drop the scratch tables.
DROP TABLE "orders__batch";
DROP TABLE "orders__rows";
DROP TABLE "orders__present";
DROP TABLE "orders__held";
DROP TABLE "orders__present__twins";

COMMIT;
