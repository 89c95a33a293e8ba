-- Written by gatec build for feed orders, to run on its source (sqlserver). Change the spec, not this file.
-- For an incremental load, copy these rows into orders__keys, then run since.sql.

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

SELECT CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
        FROM sys.columns
        WHERE object_id = OBJECT_ID(N'[erp_orders]') AND name = N'id')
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
        WHERE object_id = OBJECT_ID(N'[erp_orders]') AND name = N'updated_at')
      WHEN 'char' THEN RTRIM(CAST(s.[updated_at] AS nvarchar(max)))
      WHEN 'nchar' THEN RTRIM(CAST(s.[updated_at] AS nvarchar(max)))
      WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 121))
      WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 121))
      WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[updated_at] AS nvarchar(max)), ' +', '+'), ' -', '-')
      WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 2))
      WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 2))
      WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[updated_at] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[updated_at], 3)) AS float)
        AND LEN(CAST(s.[updated_at] AS nvarchar(max))) < 50 THEN CAST(s.[updated_at] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[updated_at], 3)) END
      WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[updated_at] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[updated_at], 3)) AS real)
        AND LEN(CAST(s.[updated_at] AS nvarchar(max))) < 50 THEN CAST(s.[updated_at] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[updated_at], 3)) END
      WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 1))
      WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 1))
      WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 1))
      WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[updated_at], 1))
      WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[updated_at] AS nvarchar(max))) END,
    CAST(s.[updated_at] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [updated_at]
FROM [erp_orders] AS s
WHERE CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
        FROM sys.columns
        WHERE object_id = OBJECT_ID(N'[erp_orders]') AND name = N'status')
      WHEN 'char' THEN RTRIM(CAST(s.[status] AS nvarchar(max)))
      WHEN 'nchar' THEN RTRIM(CAST(s.[status] AS nvarchar(max)))
      WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[status], 121))
      WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[status], 121))
      WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[status] AS nvarchar(max)), ' +', '+'), ' -', '-')
      WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[status], 2))
      WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[status], 2))
      WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[status] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[status], 3)) AS float)
        AND LEN(CAST(s.[status] AS nvarchar(max))) < 50 THEN CAST(s.[status] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[status], 3)) END
      WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[status] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[status], 3)) AS real)
        AND LEN(CAST(s.[status] AS nvarchar(max))) < 50 THEN CAST(s.[status] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[status], 3)) END
      WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[status] AS nvarchar(max))) END,
    CAST(s.[status] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 IS NULL
  OR CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
        FROM sys.columns
        WHERE object_id = OBJECT_ID(N'[erp_orders]') AND name = N'status')
      WHEN 'char' THEN RTRIM(CAST(s.[status] AS nvarchar(max)))
      WHEN 'nchar' THEN RTRIM(CAST(s.[status] AS nvarchar(max)))
      WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[status], 121))
      WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[status], 121))
      WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[status] AS nvarchar(max)), ' +', '+'), ' -', '-')
      WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[status], 2))
      WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[status], 2))
      WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[status] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[status], 3)) AS float)
        AND LEN(CAST(s.[status] AS nvarchar(max))) < 50 THEN CAST(s.[status] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[status], 3)) END
      WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[status] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[status], 3)) AS real)
        AND LEN(CAST(s.[status] AS nvarchar(max))) < 50 THEN CAST(s.[status] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[status], 3)) END
      WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
      WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[status] AS nvarchar(max))) END,
    CAST(s.[status] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 <> N'draft'
  OR NOT (
    CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
          FROM sys.columns
          WHERE object_id = OBJECT_ID(N'[erp_orders]') AND name = N'status')
        WHEN 'char' THEN RTRIM(CAST(s.[status] AS nvarchar(max)))
        WHEN 'nchar' THEN RTRIM(CAST(s.[status] AS nvarchar(max)))
        WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[status], 121))
        WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[status], 121))
        WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[status] AS nvarchar(max)), ' +', '+'), ' -', '-')
        WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[status], 2))
        WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[status], 2))
        WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[status] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[status], 3)) AS float)
          AND LEN(CAST(s.[status] AS nvarchar(max))) < 50 THEN CAST(s.[status] AS nvarchar(max))
          ELSE TRIM(CONVERT(nvarchar(max), s.[status], 3)) END
        WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[status] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[status], 3)) AS real)
          AND LEN(CAST(s.[status] AS nvarchar(max))) < 50 THEN CAST(s.[status] AS nvarchar(max))
          ELSE TRIM(CONVERT(nvarchar(max), s.[status], 3)) END
        WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
        WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
        WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
        WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[status], 1))
        WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[status] AS nvarchar(max))) END,
      CAST(s.[status] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 NOT LIKE N'% '
  );
