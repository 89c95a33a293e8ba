-- Written by gatec build for feed orders, to run on its source (sqlserver). Change the spec, not this file.
-- Stands in for extract.sql. Put the time from since.sql, as a literal in UTC, for :since.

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

SELECT s.[id], s.[status], s.[updated_at]
FROM (
  SELECT TOP (9223372036854775807) s.[id], s.[status], s.[updated_at],
    -- As timestamp, or null if the text is not exactly one.
    (SELECT CASE WHEN LEN(s.[updated_at]) < 1000 AND s.[updated_at] NOT LIKE N'% ' AND s.[updated_at] NOT LIKE N'0000%'
          AND s.[updated_at] NOT LIKE N'___________2[4-9]%'
          AND (_gate_parts.clock LIKE N'[0-9][0-9][0-9][0-9]-[0-1][0-9]-[0-3][0-9]'
            OR _gate_parts.clock LIKE N'[0-9][0-9][0-9][0-9]-[0-1][0-9]-[0-3][0-9][T ][0-2][0-9]:[0-5][0-9]'
            OR _gate_parts.clock LIKE N'[0-9][0-9][0-9][0-9]-[0-1][0-9]-[0-3][0-9][T ][0-2][0-9]:[0-5][0-9]:[0-5][0-9]'
            OR (_gate_parts.clock LIKE N'[0-9][0-9][0-9][0-9]-[0-1][0-9]-[0-3][0-9][T ][0-2][0-9]:[0-5][0-9]:[0-5][0-9].[0-9]%'
              AND SUBSTRING(_gate_parts.clock, 21, 1000) NOT LIKE N'%[^0-9]%'
              AND SUBSTRING(_gate_parts.clock, 21, 1000) NOT LIKE N'______%[1-9]%'))
          AND _gate_parts.clock NOT LIKE N'% '
          THEN CASE
            WHEN _gate_parts.mark IN ('', 'Z')
              THEN TRY_CAST(REPLACE(LEFT(_gate_parts.clock, 26), 'T', ' ') AS datetime2(6))
            WHEN (_gate_parts.mark LIKE N'[-+][0-1][0-9]' OR _gate_parts.mark LIKE N'[-+][0-1][0-9]:[0-5][0-9]')
              AND _gate_parts.mark NOT LIKE N'_1[5-9]%'
              THEN CASE WHEN (DATEDIFF_BIG(second, CAST('1970-01-01' AS datetime2(6)), CAST(TRY_CAST(REPLACE(LEFT(_gate_parts.clock, 26), 'T', ' ') AS datetime2(6)) AS datetime2(6)))
                  + CAST((TRY_CAST(LEFT(_gate_parts.mark, 3) AS int) * -3600 - TRY_CAST(LEFT(_gate_parts.mark, 1) + '0' + SUBSTRING(_gate_parts.mark, 5, 2) AS int) * 60) AS bigint)) BETWEEN -62135596800 AND 253402300799
                THEN DATEADD(second, CAST(CAST((TRY_CAST(LEFT(_gate_parts.mark, 3) AS int) * -3600 - TRY_CAST(LEFT(_gate_parts.mark, 1) + '0' + SUBSTRING(_gate_parts.mark, 5, 2) AS int) * 60) AS bigint) % 86400 AS int), DATEADD(day, CAST(CAST((TRY_CAST(LEFT(_gate_parts.mark, 3) AS int) * -3600 - TRY_CAST(LEFT(_gate_parts.mark, 1) + '0' + SUBSTRING(_gate_parts.mark, 5, 2) AS int) * 60) AS bigint) / 86400 AS int), TRY_CAST(REPLACE(LEFT(_gate_parts.clock, 26), 'T', ' ') AS datetime2(6)))) END
          END END
      FROM (
        SELECT LEFT(s.[updated_at], 15 + PATINDEX(N'%[-+Z]%', SUBSTRING(s.[updated_at], 17, 1000) + N'Z')) AS clock,
          SUBSTRING(s.[updated_at], 15 + PATINDEX(N'%[-+Z]%', SUBSTRING(s.[updated_at], 17, 1000) + N'Z') + 1, 1000) AS mark
      ) AS _gate_parts) AS [_gate_typed_updated_at]
  FROM (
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
        CAST(s.[status] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [status],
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
  ) AS s
) AS s
WHERE (CAST(s.[status] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 IS NULL
    OR CAST(s.[status] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 <> N'draft'
    OR NOT (CAST(s.[status] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 NOT LIKE N'% '))
  AND (s.[_gate_typed_updated_at] >= :since OR s.[_gate_typed_updated_at] IS NULL OR s.[id] IS NULL);
