-- Written by gatec build for feed labels, to run on its source (sqlserver). Change the spec, not this file.
-- The rows that are not excluded. run.sh copies them into order__stage by column name.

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
        WHERE object_id = OBJECT_ID(N'[Label List]') AND name = N'CustId')
      WHEN 'char' THEN RTRIM(CAST(s.[CustId] AS nvarchar(max)))
      WHEN 'nchar' THEN RTRIM(CAST(s.[CustId] AS nvarchar(max)))
      WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 121))
      WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 121))
      WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[CustId] AS nvarchar(max)), ' +', '+'), ' -', '-')
      WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 2))
      WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 2))
      WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[CustId] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[CustId], 3)) AS float)
        AND LEN(CAST(s.[CustId] AS nvarchar(max))) < 50 THEN CAST(s.[CustId] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[CustId], 3)) END
      WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[CustId] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[CustId], 3)) AS real)
        AND LEN(CAST(s.[CustId] AS nvarchar(max))) < 50 THEN CAST(s.[CustId] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[CustId], 3)) END
      WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 1))
      WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 1))
      WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 1))
      WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[CustId], 1))
      WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[CustId] AS nvarchar(max))) END,
    CAST(s.[CustId] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [CustId],
  CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
        FROM sys.columns
        WHERE object_id = OBJECT_ID(N'[Label List]') AND name = N'select')
      WHEN 'char' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
      WHEN 'nchar' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
      WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
      WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
      WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[select] AS nvarchar(max)), ' +', '+'), ' -', '-')
      WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
      WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
      WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS float)
        AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
      WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS real)
        AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
        ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
      WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
      WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
      WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
      WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
      WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[select] AS nvarchar(max))) END,
    CAST(s.[select] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [unit label]
FROM [Label List] AS s
WHERE (
    -- it's -- not */ ours
    CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
          FROM sys.columns
          WHERE object_id = OBJECT_ID(N'[Label List]') AND name = N'select')
        WHEN 'char' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
        WHEN 'nchar' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
        WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
        WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
        WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[select] AS nvarchar(max)), ' +', '+'), ' -', '-')
        WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
        WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
        WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS float)
          AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
          ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
        WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS real)
          AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
          ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
        WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[select] AS nvarchar(max))) END,
      CAST(s.[select] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 IS NULL
    OR CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
          FROM sys.columns
          WHERE object_id = OBJECT_ID(N'[Label List]') AND name = N'select')
        WHEN 'char' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
        WHEN 'nchar' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
        WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
        WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
        WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[select] AS nvarchar(max)), ' +', '+'), ' -', '-')
        WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
        WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
        WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS float)
          AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
          ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
        WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS real)
          AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
          ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
        WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
        WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[select] AS nvarchar(max))) END,
      CAST(s.[select] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 NOT IN (N'why?', N'')
    OR NOT (
      CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
            FROM sys.columns
            WHERE object_id = OBJECT_ID(N'[Label List]') AND name = N'select')
          WHEN 'char' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
          WHEN 'nchar' THEN RTRIM(CAST(s.[select] AS nvarchar(max)))
          WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
          WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[select], 121))
          WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[select] AS nvarchar(max)), ' +', '+'), ' -', '-')
          WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
          WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[select], 2))
          WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS float)
            AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
          WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[select] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[select], 3)) AS real)
            AND LEN(CAST(s.[select] AS nvarchar(max))) < 50 THEN CAST(s.[select] AS nvarchar(max))
            ELSE TRIM(CONVERT(nvarchar(max), s.[select], 3)) END
          WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
          WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
          WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
          WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[select], 1))
          WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[select] AS nvarchar(max))) END,
        CAST(s.[select] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 NOT LIKE N'% '
    )
  );
