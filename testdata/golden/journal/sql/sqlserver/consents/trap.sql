-- Written by gatec build for feed consents, to run on its target (sqlserver). Change the spec, not this file.
-- What waits in the trap, and since when.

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

SELECT CAST(CASE h.[agrees] WHEN 1 THEN 'true' WHEN 0 THEN 'false' END AS nvarchar(max)) COLLATE Latin1_General_100_BIN2 AS [agrees],
  COUNT(*) AS held_rows,
  REPLACE(CAST(CAST(MIN(h._gate_since) AS datetime2(6)) AS nvarchar(max)) COLLATE Latin1_General_100_BIN2, '.000000', '') AS held_since
FROM [consents__trap] AS h
GROUP BY h.[agrees], DATALENGTH(h.[agrees])
HAVING COUNT(*) > 0
ORDER BY COUNT(*) DESC, h.[agrees];
