-- Written by gatec build for feed invoices, to run on its target (sqlserver). Change the spec, not this file.
-- Makes the target's tables. It is safe to run again.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET XACT_ABORT, NOCOUNT, QUOTED_IDENTIFIER, ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT,
  CONCAT_NULL_YIELDS_NULL ON;
SET IMPLICIT_TRANSACTIONS, NUMERIC_ROUNDABORT OFF;
SET TEXTSIZE 2147483647;
SET ROWCOUNT 0;
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
BEGIN TRANSACTION;
EXEC (N'DECLARE @result int, @name nvarchar(255) = N''gatec.cb9b5c885e6338c1d799b362.'' + LOWER(SCHEMA_NAME())
  EXEC @result = sp_getapplock @name, ''Exclusive'', ''Transaction''
  IF @result < 0 THROW 51222, ''another load has the target'', 1');

-- One row for each run of each feed in this schema.
IF OBJECT_ID(N'[gatec_batches]') IS NULL
CREATE TABLE [gatec_batches] (
  feed nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
  target nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
  batch bigint NOT NULL,
  status nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  mode nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  backfill bit NULL,
  started_at datetime2(6) NULL,
  finished_at datetime2(6) NULL,
  extracted bigint NULL,
  inserted bigint NULL,
  updated bigint NULL,
  unchanged bigint NULL,
  stale bigint NULL,
  trapped bigint NULL,
  quarantined bigint NULL,
  flagged bigint NULL,
  released bigint NULL,
  deleted bigint NULL,
  discarded bigint NULL,
  in_trap bigint NULL,
  in_quarantine bigint NULL,
  violations nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  earliest_modified datetime2(6) NULL,
  fingerprint nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  source_fingerprint nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  error nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  skipped bigint NULL,
  live_before bigint NULL,
  load_plan nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  PRIMARY KEY (target, batch)
);

-- A row here lets the next load of a target do what it would refuse.
IF OBJECT_ID(N'[gatec_overrides]') IS NULL
CREATE TABLE [gatec_overrides] (
  target nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
  override nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL
);

-- Which feed and key each target was made for.
IF OBJECT_ID(N'[gatec_feeds]') IS NULL
CREATE TABLE [gatec_feeds] (
  target nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
  feed nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  key_columns nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  format_version bigint NULL,
  PRIMARY KEY (target)
);

-- What each target remembers of its source.
IF OBJECT_ID(N'[gatec_memory]') IS NULL
CREATE TABLE [gatec_memory] (
  target nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
  topic nvarchar(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
  content nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  PRIMARY KEY (target, topic)
);
INSERT INTO [gatec_feeds] (target, feed, key_columns, format_version)
SELECT N'invoices', N'invoices', N'id', 2
FROM (SELECT 1 AS one) AS o
WHERE NOT EXISTS (SELECT 1 FROM [gatec_feeds] WHERE target = N'invoices');

-- Every row that was loaded, retired ones too. _gate_batch is the batch that last changed it.
IF OBJECT_ID(N'[invoices__all]') IS NULL
CREATE TABLE [invoices__all] (
  [id] bigint NOT NULL,
  [country] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  _gate_batch bigint NULL,
  _gate_flags nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  _gate_deleted_at datetime2(6) NULL,
  PRIMARY KEY ([id])
);

-- Rows that passed the source's gate but are not included, waiting for a decision.
IF OBJECT_ID(N'[invoices__trap]') IS NULL
CREATE TABLE [invoices__trap] (
  [id] bigint NOT NULL,
  [country] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  _gate_batch bigint NULL,
  _gate_since datetime2(6) NULL,
  PRIMARY KEY ([id])
);

-- Rows that broke a rule. A value that does not fit its type is kept as it came.
IF OBJECT_ID(N'[invoices__quarantine]') IS NULL
CREATE TABLE [invoices__quarantine] (
  [id] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  [country] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  _gate_rules nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  _gate_key nvarchar(200) COLLATE Latin1_General_100_BIN2 NOT NULL,
  _gate_copy bigint NOT NULL,
  _gate_escaped nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  _gate_batch bigint NULL,
  _gate_since datetime2(6) NULL,
  PRIMARY KEY (_gate_key, _gate_copy)
);

-- The rows of extract.sql go here. No value of the source can stop the copy.
IF OBJECT_ID(N'[invoices__stage]') IS NULL
CREATE TABLE [invoices__stage] (
  [id] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL,
  [country] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL
);

-- Columns that the spec has gained since the tables were made.
IF (SELECT COUNT(*) FROM sys.columns
  WHERE object_id = OBJECT_ID(N'[invoices__all]')
    AND name = PARSENAME(N'[country]',
      1)) = 0
ALTER TABLE [invoices__all] ADD [country] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL;
IF (SELECT COUNT(*) FROM sys.columns
  WHERE object_id = OBJECT_ID(N'[invoices__trap]')
    AND name = PARSENAME(N'[country]',
      1)) = 0
ALTER TABLE [invoices__trap] ADD [country] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL;
IF (SELECT COUNT(*) FROM sys.columns
  WHERE object_id = OBJECT_ID(N'[invoices__quarantine]')
    AND name = PARSENAME(N'[country]',
      1)) = 0
ALTER TABLE [invoices__quarantine] ADD [country] nvarchar(max) COLLATE Latin1_General_100_BIN2 NULL;

-- Tables of format version 1 become version 2.
UPDATE [gatec_feeds] SET format_version = 2 WHERE target = N'invoices' AND format_version = 1;

-- The live rows.
IF OBJECT_ID(N'[invoices]') IS NULL
EXEC (N'CREATE VIEW [invoices] AS
SELECT [id], [country], [_gate_batch], [_gate_flags], [_gate_deleted_at]
FROM [invoices__all]
WHERE _gate_deleted_at IS NULL');
IF (SELECT COUNT(*) FROM sys.columns WHERE object_id = OBJECT_ID(N'[invoices]')) <> 5
OR (SELECT COUNT(*) FROM sys.columns
  WHERE object_id = OBJECT_ID(N'[invoices]')
    AND name IN (N'id', N'country', N'_gate_batch', N'_gate_flags',
      N'_gate_deleted_at')) <> 5
EXEC (N'ALTER VIEW [invoices] AS
SELECT [id], [country], [_gate_batch], [_gate_flags], [_gate_deleted_at]
FROM [invoices__all]
WHERE _gate_deleted_at IS NULL');
COMMIT TRANSACTION;
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
