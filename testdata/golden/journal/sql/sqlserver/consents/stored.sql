-- Written by gatec build for feed consents, to run on its target (sqlserver). Change the spec, not this file.
-- The keys that the target has, live or held.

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

SELECT CAST(k.[id] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [id]
FROM [consents__all] AS k
WHERE k._gate_deleted_at IS NULL
UNION ALL
SELECT CAST(k.[id] AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [id]
FROM [consents__trap] AS k
UNION ALL
SELECT CAST(CASE WHEN LEN(k.[id]) < 1000 AND k.[id] NOT LIKE N'% %' AND k.[id] LIKE N'%[0-9]%'
    AND k.[id] NOT LIKE N'%[^-+.0-9]%' AND k.[id] NOT LIKE N'_%[-+]%' AND k.[id] NOT LIKE N'%.%.%'
    AND k.[id] NOT LIKE N'%.%[1-9]%'
    AND LEFT(k.[id], PATINDEX(N'%[.]%', k.[id] + N'.') - 1) NOT LIKE N'%[1-9]___________________%'
    THEN CASE WHEN TRY_CAST(k.[id] AS decimal(19, 0)) BETWEEN -9223372036854775808 AND 9223372036854775807
      THEN TRY_CAST(TRY_CAST(k.[id] AS decimal(19, 0)) AS bigint) END END AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [id]
FROM [consents__quarantine] AS k;
