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
INSERT INTO gatec_batches VALUES('ledger','ledger',1,'ok','full',1,'2027-01-04 17:42:28.249000','2027-01-04 17:42:28.486000',8,4,0,0,0,2,2,1,0,0,0,2,2,'{"type": 1, "required": 0, "duplicate-key": 0, "positive": 1, "dated": 1}','2024-03-01 10:00:00','7b788b6e34cb6ef3','6628826bc2329238',NULL,0,0,'full/streamed/converted');
INSERT INTO gatec_batches VALUES('ledger','ledger',2,'failed',NULL,NULL,'2027-01-04 17:42:29.687000','2027-01-04 17:42:30.038000',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'the batch would retire 4 of 4 live rows, which the guard refuses; if that is meant, run with --allow-deletes',NULL,NULL,NULL);
INSERT INTO gatec_batches VALUES('ledger','ledger',3,'ok','discard',NULL,'2027-01-04 17:42:30.559000','2027-01-04 17:42:30.559000',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO gatec_batches VALUES('ledger','ledger',4,'ok','incremental',0,'2027-01-04 17:42:31.111000','2027-01-04 17:42:31.467000',2,0,0,1,0,1,0,0,0,1,0,2,2,'{"type": 0, "required": 0, "duplicate-key": 0, "positive": 0, "dated": 0, "short-row": 0}',NULL,'7b788b6e34cb6ef3','6628826bc2329238',NULL,0,4,'incremental/filtered/converted');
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
INSERT INTO gatec_feeds VALUES('ledger','ledger','book, id',2);
CREATE TABLE IF NOT EXISTS "gatec_memory" (
  target TEXT NOT NULL,
  topic TEXT NOT NULL,
  content TEXT,
  PRIMARY KEY (target, topic)
);
INSERT INTO gatec_memory VALUES('ledger','source','src: entries');
CREATE TABLE IF NOT EXISTS "ledger__all" (
  "book" TEXT NOT NULL,
  "id" INTEGER NOT NULL,
  "country" TEXT,
  "amount" DECIMAL(12, 2),
  "wide" DECIMAL_TEXT(24, 6),
  "ratio" REAL,
  "paid" BOOLEAN,
  "due" DATE,
  "seal" BLOB,
  "at" TIMESTAMP,
  _gate_batch INTEGER,
  _gate_flags TEXT,
  _gate_deleted_at TIMESTAMP,
  PRIMARY KEY ("book", "id")
);
INSERT INTO ledger__all VALUES('é''\',9007199254740993,'England',9999999999.989999771,'123456789012345678.000001',0.10000000000000000555,1,'2024-02-29',X'00ff','2024-03-01 10:00:00.000001',1,NULL,NULL);
INSERT INTO ledger__all VALUES('a',2,'England',2,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00',4,NULL,'2027-01-04 17:42:31.111000');
INSERT INTO ledger__all VALUES('a',3,'England',3,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00',1,'held',NULL);
INSERT INTO ledger__all VALUES('A',1,'England',0.010000000000000000208,NULL,NULL,0,NULL,X'','2024-03-01 10:00:00',1,'dated',NULL);
CREATE TABLE IF NOT EXISTS "ledger__trap" (
  "book" TEXT NOT NULL,
  "id" INTEGER NOT NULL,
  "country" TEXT,
  "amount" DECIMAL(12, 2),
  "wide" DECIMAL_TEXT(24, 6),
  "ratio" REAL,
  "paid" BOOLEAN,
  "due" DATE,
  "seal" BLOB,
  "at" TIMESTAMP,
  _gate_batch INTEGER,
  _gate_since TIMESTAMP,
  PRIMARY KEY ("book", "id")
);
INSERT INTO ledger__trap VALUES('a',4,'Wales',4,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00',1,'2027-01-04 17:42:28.249000');
INSERT INTO ledger__trap VALUES('a',3,'Wales',3,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 11:00:00',4,'2027-01-04 17:42:31.111000');
CREATE TABLE IF NOT EXISTS "ledger__quarantine" (
  "book",
  "id",
  "country",
  "amount",
  "wide",
  "ratio",
  "paid",
  "due",
  "seal",
  "at",
  _gate_rules TEXT,
  _gate_key TEXT,
  _gate_copy INTEGER,
  _gate_escaped TEXT,
  _gate_batch INTEGER,
  _gate_since TIMESTAMP,
  PRIMARY KEY (_gate_key, _gate_copy)
);
INSERT INTO ledger__quarantine VALUES('a',5,'England',-5,NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00','positive','a, 5',1,NULL,1,'2027-01-04 17:42:28.249000');
INSERT INTO ledger__quarantine VALUES('a',6,'England','6.005',NULL,NULL,NULL,'2024-04-01',NULL,'2024-03-01 10:00:00','type','a, 6',1,NULL,1,'2027-01-04 17:42:28.249000');
CREATE VIEW "ledger" AS
SELECT "book", "id", "country", "amount", "wide", "ratio", "paid", "due", "seal", "at", "_gate_batch", "_gate_flags",
  "_gate_deleted_at"
FROM "ledger__all"
WHERE _gate_deleted_at IS NULL;
COMMIT;
