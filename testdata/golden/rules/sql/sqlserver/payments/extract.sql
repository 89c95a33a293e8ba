-- Written by gatec build for feed payments, to run on its source (sqlserver). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into payments__stage by column name.

SET XACT_ABORT, NOCOUNT, QUOTED_IDENTIFIER, ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT,
  CONCAT_NULL_YIELDS_NULL ON;
SET IMPLICIT_TRANSACTIONS, NUMERIC_ROUNDABORT OFF;
SET TEXTSIZE 2147483647;
SET ROWCOUNT 0;
IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND is_read_committed_snapshot_on = 1)
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED
ELSE IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1)
  SET TRANSACTION ISOLATION LEVEL SNAPSHOT
ELSE SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;

SELECT s.[id], s.[amount], s.[postcode]
FROM (
  SELECT TOP (9223372036854775807) s.[id], s.[amount], s.[postcode],
    -- As decimal(12, 2), or null if the text is not exactly one.
    CAST(CASE WHEN LEN(s.[amount]) < 1000 AND s.[amount] NOT LIKE N'% %' AND s.[amount] LIKE N'%[0-9]%'
      AND s.[amount] NOT LIKE N'%[^-+.0-9]%' AND s.[amount] NOT LIKE N'_%[-+]%' AND s.[amount] NOT LIKE N'%.%.%'
      AND s.[amount] NOT LIKE N'%.__%[1-9]%'
      AND LEFT(s.[amount], PATINDEX(N'%[.]%', s.[amount] + N'.') - 1) NOT LIKE N'%[1-9]__________%'
      THEN TRY_CAST(s.[amount] AS decimal(12, 2)) END AS decimal(12, 2)) AS [_gate_typed_amount]
  FROM (
    SELECT CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
            FROM sys.columns
            WHERE object_id = OBJECT_ID(N'[shop_payments]') AND name = N'id')
          WHEN 'char' THEN RTRIM(CAST(s.[id] AS nvarchar(max))) WHEN 'nchar' THEN RTRIM(CAST(s.[id] AS nvarchar(max)))
          WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[id], 121))
          WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[id], 121))
          WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[id] AS nvarchar(max)), ' +', '+'), ' -', '-')
          WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[id], 2))
          WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[id], 2))
          WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS float) AS bigint) AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS float)
            AND LEN(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS float) AS bigint) AS nvarchar(max))) < 50
            THEN CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS float) AS bigint) AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[id], 3)) END
          WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS float) AS bigint) AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS real)
            AND LEN(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS float) AS bigint) AS nvarchar(max))) < 50
            THEN CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[id], 3)) AS float) AS bigint) AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[id], 3)) END WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
          WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
          WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
          WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
          WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[id] AS nvarchar(max))) END,
        CAST(s.[id] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [id],
      CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
            FROM sys.columns
            WHERE object_id = OBJECT_ID(N'[shop_payments]') AND name = N'amount')
          WHEN 'char' THEN RTRIM(CAST(s.[amount] AS nvarchar(max)))
          WHEN 'nchar' THEN RTRIM(CAST(s.[amount] AS nvarchar(max)))
          WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 121))
          WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 121))
          WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[amount] AS nvarchar(max)), ' +', '+'), ' -', '-')
          WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 2))
          WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 2))
          WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS float) AS decimal(12, 2)) AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS float)
            AND LEN(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS float) AS decimal(12, 2)) AS nvarchar(max))) < 50
            THEN CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS float) AS decimal(12, 2)) AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[amount], 3)) END
          WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS float) AS decimal(12, 2)) AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS real)
            AND LEN(CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS float) AS decimal(12, 2)) AS nvarchar(max))) < 50
            THEN CAST(TRY_CAST(TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[amount], 3)) AS float) AS decimal(12, 2)) AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[amount], 3)) END
          WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 1))
          WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 1))
          WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 1))
          WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[amount], 1))
          WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[amount] AS nvarchar(max))) END,
        CAST(s.[amount] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [amount],
      CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
            FROM sys.columns
            WHERE object_id = OBJECT_ID(N'[shop_payments]') AND name = N'postcode')
          WHEN 'char' THEN RTRIM(CAST(s.[postcode] AS nvarchar(max)))
          WHEN 'nchar' THEN RTRIM(CAST(s.[postcode] AS nvarchar(max)))
          WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 121))
          WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 121))
          WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[postcode] AS nvarchar(max)), ' +', '+'), ' -', '-')
          WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 2))
          WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 2))
          WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[postcode] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[postcode], 3)) AS float)
            AND LEN(CAST(s.[postcode] AS nvarchar(max))) < 50 THEN CAST(s.[postcode] AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[postcode], 3)) END
          WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[postcode] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[postcode], 3)) AS real)
            AND LEN(CAST(s.[postcode] AS nvarchar(max))) < 50 THEN CAST(s.[postcode] AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[postcode], 3)) END
          WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 1))
          WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 1))
          WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 1))
          WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[postcode], 1))
          WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[postcode] AS nvarchar(max))) END,
        CAST(s.[postcode] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [postcode]
    FROM [shop_payments] AS s
  ) AS s
) AS s
WHERE (
    -- card checks
    s.[_gate_typed_amount] IS NULL OR s.[_gate_typed_amount] < 0.00 OR s.[_gate_typed_amount] > 0.99
  );
