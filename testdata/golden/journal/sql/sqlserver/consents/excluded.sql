-- Written by gatec build for feed consents, to run on its source (sqlserver). Change the spec, not this file.
-- The keys of the excluded rows. Only those that stored.sql gives too may go to the target, into consents__excluded.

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

SELECT CAST(s.[_gate_typed_id] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [id]
FROM (
  SELECT TOP (9223372036854775807) s.[id],
    -- As int, or null if the text is not exactly one.
    CASE WHEN LEN(s.[id]) < 1000 AND s.[id] NOT LIKE N'% %' AND s.[id] LIKE N'%[0-9]%'
      AND s.[id] NOT LIKE N'%[^-+.0-9]%' AND s.[id] NOT LIKE N'_%[-+]%' AND s.[id] NOT LIKE N'%.%.%'
      AND s.[id] NOT LIKE N'%.%[1-9]%'
      AND LEFT(s.[id], PATINDEX(N'%[.]%', s.[id] + N'.') - 1) NOT LIKE N'%[1-9]___________________%'
      THEN CASE WHEN TRY_CAST(s.[id] AS decimal(19, 0)) BETWEEN -9223372036854775808 AND 9223372036854775807
        THEN TRY_CAST(TRY_CAST(s.[id] AS decimal(19, 0)) AS bigint) END END AS [_gate_typed_id]
  FROM (
    SELECT s.[id]
    FROM (
      SELECT s.*,
        CASE WHEN s.[_gate_typed_id] IS NOT NULL AND s.[_gate_typed_day] IS NOT NULL THEN 1 ELSE 0 END AS _gate_placed,
        RANK() OVER (
          PARTITION BY s.[_gate_typed_id],
            CASE WHEN s.[_gate_typed_id] IS NOT NULL AND s.[_gate_typed_day] IS NOT NULL THEN 1 ELSE 0 END
          ORDER BY s.[_gate_typed_day] DESC
        ) AS _gate_rank
      FROM (
        SELECT TOP (9223372036854775807) s.[id], s.[agrees], s.[op], s.[day],
          -- As int, or null if the text is not exactly one.
          CASE WHEN LEN(s.[id]) < 1000 AND s.[id] NOT LIKE N'% %' AND s.[id] LIKE N'%[0-9]%'
            AND s.[id] NOT LIKE N'%[^-+.0-9]%' AND s.[id] NOT LIKE N'_%[-+]%' AND s.[id] NOT LIKE N'%.%.%'
            AND s.[id] NOT LIKE N'%.%[1-9]%'
            AND LEFT(s.[id], PATINDEX(N'%[.]%', s.[id] + N'.') - 1) NOT LIKE N'%[1-9]___________________%'
            THEN CASE WHEN TRY_CAST(s.[id] AS decimal(19, 0)) BETWEEN -9223372036854775808 AND 9223372036854775807
              THEN TRY_CAST(TRY_CAST(s.[id] AS decimal(19, 0)) AS bigint) END END AS [_gate_typed_id],
          -- As bool, or null if the text is not exactly one.
          CASE WHEN LEN(s.[agrees]) < 1000 AND s.[agrees] NOT LIKE N'% %'
            THEN CASE
              WHEN translate(s.[agrees], 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') IN ('true', 't',
                  'yes', 'y', '1') THEN CAST(1 AS bit)
              WHEN translate(s.[agrees], 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') IN ('false', 'f',
                  'no', 'n', '0') THEN CAST(0 AS bit)
            END END AS [_gate_typed_agrees],
          -- As date, or null if the text is not exactly one.
          CASE WHEN SUBSTRING(s.[day], 12, 1000) NOT LIKE N'%[^0:.+Z]%'
            THEN CAST((SELECT CASE WHEN LEN(s.[day]) < 1000 AND s.[day] NOT LIKE N'% ' AND s.[day] NOT LIKE N'0000%'
                  AND s.[day] NOT LIKE N'___________2[4-9]%'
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
                SELECT LEFT(s.[day], 15 + PATINDEX(N'%[-+Z]%', SUBSTRING(s.[day], 17, 1000) + N'Z')) AS clock,
                  SUBSTRING(s.[day], 15 + PATINDEX(N'%[-+Z]%', SUBSTRING(s.[day], 17, 1000) + N'Z') + 1, 1000) AS mark
              ) AS _gate_parts) AS date) END AS [_gate_typed_day]
        FROM (
          SELECT CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
                  FROM sys.columns
                  WHERE object_id = OBJECT_ID(N'[consent_changes]') AND name = N'id')
                WHEN 'char' THEN RTRIM(CAST(s.[id] AS nvarchar(max)))
                WHEN 'nchar' THEN RTRIM(CAST(s.[id] AS nvarchar(max)))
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
                  ELSE TRIM(CONVERT(nvarchar(max), s.[id], 3)) END
                WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
                WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
                WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
                WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[id], 1))
                WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[id] AS nvarchar(max))) END,
              CAST(s.[id] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [id],
            CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
                  FROM sys.columns
                  WHERE object_id = OBJECT_ID(N'[consent_changes]') AND name = N'agrees')
                WHEN 'char' THEN RTRIM(CAST(s.[agrees] AS nvarchar(max)))
                WHEN 'nchar' THEN RTRIM(CAST(s.[agrees] AS nvarchar(max)))
                WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 121))
                WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 121))
                WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[agrees] AS nvarchar(max)), ' +', '+'), ' -', '-')
                WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 2))
                WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 2))
                WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[agrees] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[agrees], 3)) AS float)
                  AND LEN(CAST(s.[agrees] AS nvarchar(max))) < 50 THEN CAST(s.[agrees] AS nvarchar(max))
                  ELSE TRIM(CONVERT(nvarchar(max), s.[agrees], 3)) END
                WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[agrees] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[agrees], 3)) AS real)
                  AND LEN(CAST(s.[agrees] AS nvarchar(max))) < 50 THEN CAST(s.[agrees] AS nvarchar(max))
                  ELSE TRIM(CONVERT(nvarchar(max), s.[agrees], 3)) END
                WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 1))
                WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 1))
                WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 1))
                WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[agrees], 1))
                WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[agrees] AS nvarchar(max))) END,
              CAST(s.[agrees] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [agrees],
            CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
                  FROM sys.columns
                  WHERE object_id = OBJECT_ID(N'[consent_changes]') AND name = N'op')
                WHEN 'char' THEN RTRIM(CAST(s.[op] AS nvarchar(max)))
                WHEN 'nchar' THEN RTRIM(CAST(s.[op] AS nvarchar(max)))
                WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[op], 121))
                WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[op], 121))
                WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[op] AS nvarchar(max)), ' +', '+'), ' -', '-')
                WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[op], 2))
                WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[op], 2))
                WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[op] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[op], 3)) AS float)
                  AND LEN(CAST(s.[op] AS nvarchar(max))) < 50 THEN CAST(s.[op] AS nvarchar(max))
                  ELSE TRIM(CONVERT(nvarchar(max), s.[op], 3)) END
                WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[op] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[op], 3)) AS real)
                  AND LEN(CAST(s.[op] AS nvarchar(max))) < 50 THEN CAST(s.[op] AS nvarchar(max))
                  ELSE TRIM(CONVERT(nvarchar(max), s.[op], 3)) END
                WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[op], 1))
                WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[op], 1))
                WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[op], 1))
                WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[op], 1))
                WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[op] AS nvarchar(max))) END,
              CAST(s.[op] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [op],
            CAST(COALESCE(CASE (SELECT TYPE_NAME(system_type_id)
                  FROM sys.columns
                  WHERE object_id = OBJECT_ID(N'[consent_changes]') AND name = N'day')
                WHEN 'char' THEN RTRIM(CAST(s.[day] AS nvarchar(max)))
                WHEN 'nchar' THEN RTRIM(CAST(s.[day] AS nvarchar(max)))
                WHEN 'datetime' THEN TRIM(CONVERT(nvarchar(max), s.[day], 121))
                WHEN 'smalldatetime' THEN TRIM(CONVERT(nvarchar(max), s.[day], 121))
                WHEN 'datetimeoffset' THEN REPLACE(REPLACE(CAST(s.[day] AS nvarchar(max)), ' +', '+'), ' -', '-')
                WHEN 'money' THEN TRIM(CONVERT(nvarchar(max), s.[day], 2))
                WHEN 'smallmoney' THEN TRIM(CONVERT(nvarchar(max), s.[day], 2))
                WHEN 'float' THEN CASE WHEN TRY_CAST(CAST(s.[day] AS nvarchar(max)) AS float) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[day], 3)) AS float)
                  AND LEN(CAST(s.[day] AS nvarchar(max))) < 50 THEN CAST(s.[day] AS nvarchar(max))
                  ELSE TRIM(CONVERT(nvarchar(max), s.[day], 3)) END
                WHEN 'real' THEN CASE WHEN TRY_CAST(CAST(s.[day] AS nvarchar(max)) AS real) = TRY_CAST(TRIM(CONVERT(nvarchar(max), s.[day], 3)) AS real)
                  AND LEN(CAST(s.[day] AS nvarchar(max))) < 50 THEN CAST(s.[day] AS nvarchar(max))
                  ELSE TRIM(CONVERT(nvarchar(max), s.[day], 3)) END
                WHEN 'binary' THEN TRIM(CONVERT(nvarchar(max), s.[day], 1))
                WHEN 'varbinary' THEN TRIM(CONVERT(nvarchar(max), s.[day], 1))
                WHEN 'timestamp' THEN TRIM(CONVERT(nvarchar(max), s.[day], 1))
                WHEN 'rowversion' THEN TRIM(CONVERT(nvarchar(max), s.[day], 1))
                WHEN 'uniqueidentifier' THEN LOWER(CAST(s.[day] AS nvarchar(max))) END,
              CAST(s.[day] AS nvarchar(max))) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [day]
          FROM [consent_changes] AS s
        ) AS s
      ) AS s
    ) AS s
    WHERE (s._gate_rank = 1 OR s._gate_placed = 0)
      AND (CAST(s.[op] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 IS NULL
        OR CAST(s.[op] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 <> N'D'
        OR NOT (CAST(s.[op] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 NOT LIKE N'% '))
      -- no consent
      AND s.[_gate_typed_agrees] = CAST(0 AS bit)
  ) AS s
) AS s
WHERE s.[_gate_typed_id] IS NOT NULL;
