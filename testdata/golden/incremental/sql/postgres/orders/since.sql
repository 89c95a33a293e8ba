-- Written by gatec build for feed orders, to run on its target (postgres). Change the spec, not this file.
-- Gives the time for changes.sql, or no row, which stands for null.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET client_encoding = 'UTF8';
SET TIME ZONE 'UTC';
SET DateStyle = 'ISO';
SET extra_float_digits = 3;
SET bytea_output = 'hex';

BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL jit = off;

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE UNLOGGED TABLE "orders__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'orders')::bigint AS batch,
  (clock_timestamp() AT TIME ZONE 'UTC') AS started_at,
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
  CASE
    WHEN (
      NOT EXISTS (SELECT 1 FROM "orders__all")
      AND NOT EXISTS (SELECT 1 FROM "orders__trap")
      AND NOT EXISTS (SELECT 1 FROM "orders__quarantine")
    ) THEN 'inserted'
    ELSE 'unchanged'
  END::text AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE UNLOGGED TABLE "orders__rows" (
  "id" bigint,
  "status" text,
  "updated_at" timestamp,
  "_gate_raw_id" text,
  "_gate_raw_updated_at" text,
  _gate_escaped text,
  _gate_carried boolean
);

-- The keys that the source has, when the batch holds only its recent rows.
CREATE UNLOGGED TABLE "orders__present" (
  "id" bigint,
  "updated_at" timestamp,
  "_gate_raw_id" text,
  "_gate_raw_updated_at" text,
  _gate_escaped text
);

-- The rows that earlier batches held, with their types.
CREATE UNLOGGED TABLE "orders__held" (
  "id" bigint,
  "status" text,
  "updated_at" timestamp,
  "_gate_raw_id" text,
  "_gate_raw_updated_at" text,
  _gate_escaped text,
  _gate_twin boolean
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
      WHEN length(s."id") < 1000 AND s."id" COLLATE "C" ~ '^[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)$'
        THEN CASE
          WHEN s."id"::numeric BETWEEN -9223372036854775808 AND 9223372036854775807 THEN s."id"::numeric::bigint
        END
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN s."updated_at" COLLATE "C" ~ '^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?$'
        THEN regexp_replace(s."updated_at" COLLATE "C", '(?<=[.][0-9]{6})0+', '')::timestamp
      WHEN s."updated_at" COLLATE "C" ~ '^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)$'
        THEN CASE
          WHEN (regexp_replace(s."updated_at" COLLATE "C", '(?<=[.][0-9]{6})0+', '')::timestamptz AT TIME ZONE 'UTC') BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
            THEN (regexp_replace(s."updated_at" COLLATE "C", '(?<=[.][0-9]{6})0+', '')::timestamptz AT TIME ZONE 'UTC')
        END
    END AS "_gate_typed_updated_at"
  FROM "orders__quarantine" AS s
  OFFSET 0
) AS s;
ANALYZE "orders__held" ("id");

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
      WHEN length(s."id") < 1000 AND s."id" COLLATE "C" ~ '^[+-]?(0*[0-9]{1,19}([.]0*)?|[.]0+)$'
        THEN CASE
          WHEN s."id"::numeric BETWEEN -9223372036854775808 AND 9223372036854775807 THEN s."id"::numeric::bigint
        END
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN s."updated_at" COLLATE "C" ~ '^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?)?$'
        THEN regexp_replace(s."updated_at" COLLATE "C", '(?<=[.][0-9]{6})0+', '')::timestamp
      WHEN s."updated_at" COLLATE "C" ~ '^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)-02-29)[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6}0*)?)?(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)$'
        THEN CASE
          WHEN (regexp_replace(s."updated_at" COLLATE "C", '(?<=[.][0-9]{6})0+', '')::timestamptz AT TIME ZONE 'UTC') BETWEEN TIMESTAMP '0001-01-01 00:00:00' AND TIMESTAMP '9999-12-31 23:59:59.999999'
            THEN (regexp_replace(s."updated_at" COLLATE "C", '(?<=[.][0-9]{6})0+', '')::timestamptz AT TIME ZONE 'UTC')
        END
    END AS "_gate_typed_updated_at"
  FROM "orders__keys" AS s
  OFFSET 0
) AS s;

ANALYZE "orders__present" ("id");

CREATE UNLOGGED TABLE "orders__present__twins" AS
SELECT r."id"
FROM "orders__present" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;
ANALYZE "orders__present__twins" ("id");

-- The oldest time that differs from what the target holds.
SELECT replace(to_char(p."updated_at", 'YYYY-MM-DD HH24:MI:SS.US'), '.000000', '') AS since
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
DROP TABLE "orders__batch", "orders__rows", "orders__present", "orders__held",
  "orders__present__twins";

COMMIT;
