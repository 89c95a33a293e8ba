PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "gatec_batches" (
  feed TEXT NOT NULL,
  target TEXT NOT NULL,
  batch INTEGER NOT NULL,
  status TEXT,
  mode TEXT,
  backfill BOOLEAN,
  started_at TIMESTAMP,
  finished_at TIMESTAMP,
  extracted INTEGER,
  inserted INTEGER,
  updated INTEGER,
  unchanged INTEGER,
  stale INTEGER,
  trapped INTEGER,
  quarantined INTEGER,
  flagged INTEGER,
  released INTEGER,
  deleted INTEGER,
  discarded INTEGER,
  in_trap INTEGER,
  in_quarantine INTEGER,
  violations TEXT,
  earliest_modified TIMESTAMP,
  fingerprint TEXT,
  source_fingerprint TEXT,
  error TEXT,
  skipped INTEGER,
  live_before INTEGER,
  load_plan TEXT,
  PRIMARY KEY (target, batch)
);
INSERT INTO gatec_batches VALUES('payments','payments',1,'ok','full',1,'2027-01-04 17:42:38.339000','2027-01-04 17:42:39.020000',2,2,0,0,0,0,0,0,0,0,0,0,0,'{"type": 0, "required": 0, "duplicate-key": 0}',NULL,'5206e8005caa1b20','e07bbbd1759b53f9',NULL,0,0,'full/streamed/converted');
INSERT INTO gatec_batches VALUES('payments','payments',2,'ok','incremental',0,'2027-01-04 17:42:40.029000','2027-01-04 17:42:40.980000',2,0,1,1,0,0,0,0,0,0,0,0,0,'{"type": 0, "required": 0, "duplicate-key": 0, "short-row": 0}','2024-03-01 11:00:00','5206e8005caa1b20','e07bbbd1759b53f9',NULL,0,2,'incremental/filtered/converted');
CREATE TABLE IF NOT EXISTS "gatec_overrides" (
  target TEXT NOT NULL,
  override TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS "gatec_feeds" (
  target TEXT NOT NULL,
  feed TEXT,
  key_columns TEXT,
  format_version INTEGER,
  PRIMARY KEY (target)
);
INSERT INTO gatec_feeds VALUES('payments','payments','id',2);
CREATE TABLE IF NOT EXISTS "gatec_memory" (
  target TEXT NOT NULL,
  topic TEXT NOT NULL,
  content TEXT,
  PRIMARY KEY (target, topic)
);
INSERT INTO gatec_memory VALUES('payments','source','src: entries');
CREATE TABLE IF NOT EXISTS "gatec_files" (
  feed TEXT NOT NULL,
  target TEXT NOT NULL,
  batch INTEGER NOT NULL,
  sequence_number INTEGER NOT NULL,
  status TEXT NOT NULL,
  mode TEXT NOT NULL,
  path TEXT NOT NULL,
  staged_path TEXT NOT NULL,
  file_format TEXT NOT NULL,
  row_count INTEGER NOT NULL,
  other_records INTEGER NOT NULL,
  byte_count INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  PRIMARY KEY (target, batch)
);
INSERT INTO gatec_files VALUES('payments','payments',1,1,'published','incremental','out/payments-1.csv','out/.gatec-d3adf8b221df-k6ebi3acpm7l.tmp','csv',2,1,41,'9a0660f9c4e322af6e1f09d7a08e1565335be685183bb66d79c8b7e91a00c1dc');
INSERT INTO gatec_files VALUES('payments','payments',2,2,'published','incremental','out/payments-2.csv','out/.gatec-d3adf8b221df-ekynslg2d5vm.tmp','csv',1,1,31,'1708741120d360483e6abe80061142bedd336d151994b0f05e5acb60f6765cad');
CREATE TABLE IF NOT EXISTS "payments__all" (
  "id" INTEGER NOT NULL,
  "amount" DECIMAL(12, 2),
  "at" TIMESTAMP,
  _gate_batch INTEGER,
  _gate_flags TEXT,
  _gate_deleted_at TIMESTAMP,
  PRIMARY KEY ("id")
);
INSERT INTO payments__all VALUES(1,1,'2024-03-01 10:00:00',1,NULL,NULL);
INSERT INTO payments__all VALUES(2,2.5,'2024-03-01 11:00:00',2,NULL,NULL);
CREATE TABLE IF NOT EXISTS "payments__trap" (
  "id" INTEGER NOT NULL,
  "amount" DECIMAL(12, 2),
  "at" TIMESTAMP,
  _gate_batch INTEGER,
  _gate_since TIMESTAMP,
  PRIMARY KEY ("id")
);
CREATE TABLE IF NOT EXISTS "payments__quarantine" (
  "id",
  "amount",
  "at",
  _gate_rules TEXT,
  _gate_key TEXT,
  _gate_copy INTEGER,
  _gate_escaped TEXT,
  _gate_batch INTEGER,
  _gate_since TIMESTAMP,
  PRIMARY KEY (_gate_key, _gate_copy)
);
CREATE TABLE IF NOT EXISTS "payments__sent" (
  "id" INTEGER NOT NULL,
  "amount" DECIMAL(12, 2),
  "at" TIMESTAMP,
  _gate_batch INTEGER,
  PRIMARY KEY ("id")
);
INSERT INTO payments__sent VALUES(1,1,'2024-03-01 10:00:00',1);
INSERT INTO payments__sent VALUES(2,2.5,'2024-03-01 11:00:00',2);
CREATE VIEW "payments" AS
SELECT "id", "amount", "at", "_gate_batch", "_gate_flags", "_gate_deleted_at"
FROM "payments__all"
WHERE _gate_deleted_at IS NULL;
COMMIT;
