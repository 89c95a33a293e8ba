-- Written by gatec build for feed bills, to run on its source (trino). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into bills__stage by column name.

SELECT s."ref", s."status", s."amount", s."due"
FROM "shop_bills" AS s
WHERE (s."status" IS NULL OR s."status" <> 'draft')
  -- Stop if the table is no longer as sources.lock has it.
  AND CASE WHEN (SELECT COUNT(*) FROM information_schema.columns
      WHERE table_schema = current_schema AND table_name = 'shop_bills'
        AND (column_name || ' ' || data_type || CASE WHEN is_nullable = 'NO' THEN ' not null' ELSE '' END) IN (
          'ref varchar', 'status varchar', 'amount decimal(12,2)', 'due date')) = 4 THEN TRUE
    ELSE fail('the source has changed since gatec pin') END;
