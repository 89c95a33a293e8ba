-- Written by gatec build for feed orders, to run on its target (sqlite). Change the spec, not this file.
-- Gives the time for changes.sql, or no row, which stands for null.

BEGIN IMMEDIATE;

-- What holds for the whole batch. Its usual outcome is the one that most rows will have.
CREATE TEMPORARY TABLE "orders__batch" AS
SELECT (SELECT COALESCE(MAX(batch), 0) + 1 FROM "gatec_batches" WHERE target = 'orders') AS batch,
  replace(strftime('%Y-%m-%d %H:%M:%f000', 'now'), '.000000', '') AS started_at,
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
  END AS usual,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'allow-deletes') AS allow_deletes,
  EXISTS (SELECT 1 FROM "gatec_overrides" WHERE target = 'orders' AND override = 'accept-stale') AS accept_stale;

-- The rows with their types. A value that does not convert exactly is null, with its text in a _gate_raw column.
CREATE TEMPORARY TABLE "orders__rows" (
  "id" INTEGER,
  "status" TEXT,
  "updated_at" TIMESTAMP,
  "_gate_raw_id",
  "_gate_raw_updated_at",
  _gate_escaped TEXT,
  _gate_carried BOOLEAN
);

-- The keys that the source has, when the batch holds only its recent rows.
CREATE TEMPORARY TABLE "orders__present" (
  "id" INTEGER,
  "updated_at" TIMESTAMP,
  "_gate_raw_id",
  "_gate_raw_updated_at",
  _gate_escaped TEXT
);

-- The rows that earlier batches held, with their types.
CREATE TEMPORARY TABLE "orders__held" (
  "id" INTEGER,
  "status" TEXT,
  "updated_at" TIMESTAMP,
  "_gate_raw_id",
  "_gate_raw_updated_at",
  _gate_escaped TEXT,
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
  CAST(s."status" AS TEXT) AS "status",
  s."_gate_typed_updated_at" AS "updated_at",
  CASE WHEN s."_gate_typed_id" IS NULL THEN s."id" END AS "_gate_raw_id",
  CASE WHEN s."_gate_typed_updated_at" IS NULL THEN s."updated_at" END AS "_gate_raw_updated_at",
  instr((',' || s._gate_rules || ','), ',duplicate-key,') > 0 AS _gate_twin,
  s._gate_escaped
FROM (
  SELECT s."id",
    s."status",
    s."updated_at",
    s._gate_rules,
    s._gate_escaped,
    -- As int, or null if the text is not exactly one.
    CASE
      WHEN typeof(s."id") = 'integer' THEN s."id"
      WHEN typeof(s."id") = 'real'
        THEN CASE WHEN s."id" = CAST(s."id" AS INTEGER) THEN CAST(s."id" AS INTEGER) END
      WHEN s."id" NOT GLOB '*[^0-9.+-]*'
        AND s."id" NOT GLOB '?*[+-]*'
        AND s."id" NOT GLOB '*.*.*'
        AND s."id" GLOB '*[0-9]*'
        AND s."id" NOT GLOB '*.*[1-9]*'
        AND ltrim(s."id", '+-0') || '.' GLOB ltrim(CAST(s."id" AS INTEGER), '-0') || '.*'
        THEN CAST(s."id" AS INTEGER)
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN datetime(s."updated_at", '+0 days') = s."updated_at" AND s."updated_at" >= '0001'
        THEN s."updated_at"
      ELSE (
        SELECT datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || CASE WHEN length(p.zone) = 3 THEN ':00' ELSE '' END) || replace('.' || substr(substr(p.clock, 10) || '000000', 1, 6), '.000000', '')
        FROM (
          SELECT substr(s."updated_at", 1, 10) AS day,
            CASE
              WHEN length(s."updated_at") = 10 THEN '00:00'
              ELSE substr(s."updated_at", 12, length(s."updated_at") - 11 - length(z.zone))
            END AS clock,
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
        WHERE date(p.day, '+0 days') = p.day AND p.day >= '0001'
          AND p.clock < '24'
          AND (
            p.clock GLOB '[0-2][0-9]:[0-5][0-9]'
            OR p.clock GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9]'
            OR (
              p.clock GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9].[0-9]*'
              AND substr(p.clock, 10) NOT GLOB '*[^0-9]*'
              AND substr(p.clock, 10) NOT GLOB '??????*[1-9]*'
            )
          )
          AND datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || CASE WHEN length(p.zone) = 3 THEN ':00' ELSE '' END) >= '0001'
      )
    END AS "_gate_typed_updated_at"
  FROM "orders__quarantine" AS s
  LIMIT -1 OFFSET 0
) AS s;
CREATE INDEX "orders__held_key" ON "orders__held" ("id");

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
      WHEN typeof(s."id") = 'integer' THEN s."id"
      WHEN typeof(s."id") = 'real'
        THEN CASE WHEN s."id" = CAST(s."id" AS INTEGER) THEN CAST(s."id" AS INTEGER) END
      WHEN s."id" NOT GLOB '*[^0-9.+-]*'
        AND s."id" NOT GLOB '?*[+-]*'
        AND s."id" NOT GLOB '*.*.*'
        AND s."id" GLOB '*[0-9]*'
        AND s."id" NOT GLOB '*.*[1-9]*'
        AND ltrim(s."id", '+-0') || '.' GLOB ltrim(CAST(s."id" AS INTEGER), '-0') || '.*'
        THEN CAST(s."id" AS INTEGER)
    END AS "_gate_typed_id",
    -- As timestamp, or null if the text is not exactly one.
    CASE
      WHEN datetime(s."updated_at", '+0 days') = s."updated_at" AND s."updated_at" >= '0001'
        THEN s."updated_at"
      ELSE (
        SELECT datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || CASE WHEN length(p.zone) = 3 THEN ':00' ELSE '' END) || replace('.' || substr(substr(p.clock, 10) || '000000', 1, 6), '.000000', '')
        FROM (
          SELECT substr(s."updated_at", 1, 10) AS day,
            CASE
              WHEN length(s."updated_at") = 10 THEN '00:00'
              ELSE substr(s."updated_at", 12, length(s."updated_at") - 11 - length(z.zone))
            END AS clock,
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
        WHERE date(p.day, '+0 days') = p.day AND p.day >= '0001'
          AND p.clock < '24'
          AND (
            p.clock GLOB '[0-2][0-9]:[0-5][0-9]'
            OR p.clock GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9]'
            OR (
              p.clock GLOB '[0-2][0-9]:[0-5][0-9]:[0-5][0-9].[0-9]*'
              AND substr(p.clock, 10) NOT GLOB '*[^0-9]*'
              AND substr(p.clock, 10) NOT GLOB '??????*[1-9]*'
            )
          )
          AND datetime(p.day || ' ' || substr(p.clock, 1, 8) || p.zone || CASE WHEN length(p.zone) = 3 THEN ':00' ELSE '' END) >= '0001'
      )
    END AS "_gate_typed_updated_at"
  FROM "orders__keys" AS s
  LIMIT -1 OFFSET 0
) AS s;

CREATE INDEX "orders__present_key" ON "orders__present" ("id");

CREATE TEMPORARY TABLE "orders__present__twins" AS
SELECT r."id"
FROM "orders__present" AS r
WHERE r."id" IS NOT NULL
GROUP BY r."id"
HAVING COUNT(*) > 1;
CREATE INDEX "orders__present__twins_key" ON "orders__present__twins" ("id");

-- The oldest time that differs from what the target holds.
SELECT p."updated_at" AS since
FROM "orders__present" AS p
LEFT JOIN "orders__all" AS t ON t."id" = p."id" AND t._gate_deleted_at IS NULL
LEFT JOIN "orders__held" AS h ON h."id" = p."id"
LEFT JOIN "orders__present__twins" AS d ON d."id" = p."id"
WHERE p."updated_at" IS NOT NULL
  AND CASE
    WHEN d."id" IS NOT NULL THEN TRUE
    WHEN h."id" IS NOT NULL THEN (h._gate_twin OR NOT h."updated_at" IS p."updated_at")
    ELSE NOT t."updated_at" IS p."updated_at"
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
