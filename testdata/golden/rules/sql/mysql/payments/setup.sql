-- Written by gatec build for feed payments, to run on its target (mysql). Change the spec, not this file.
-- Makes the target's tables. It is safe to run again.

-- Settings for this session alone, so that the server's defaults cannot change a result.
SET NAMES utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
SET SESSION
  sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', sql_auto_is_null = 0,
  autocommit = 1, completion_type = 'NO_CHAIN', sql_notes = 0, lc_messages = 'en_US', div_precision_increment = 4,
  sql_select_limit = 18446744073709551615, max_join_size = 18446744073709551615, sql_big_selects = 1,
  group_concat_max_len = 1073741824, max_sort_length = 3072, sort_buffer_size = 33554432,
  wait_timeout = 2147483, net_read_timeout = 86400, net_write_timeout = 86400
  /*!80017 , max_execution_time = 0 */
  /*M! , max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0,
  idle_write_transaction_timeout = 0, max_error_count = 65535, system_versioning_asof = DEFAULT,
  default_regex_flags = '', in_predicate_conversion_threshold = 0 */;
SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE;
SET SESSION sql_safe_updates = 0, unique_checks = 1;
START TRANSACTION;
DO GET_LOCK(CONCAT('gatec.', SHA2(LOWER(CONCAT(DATABASE(), '.gatec_feeds')), 224)), 31536000);

-- One row for each run of each feed in this schema.
CREATE TABLE IF NOT EXISTS `gatec_batches` (
  feed varchar(255) NOT NULL,
  target varchar(255) NOT NULL,
  batch bigint NOT NULL,
  status longtext,
  mode longtext,
  backfill boolean,
  started_at datetime(6),
  finished_at datetime(6),
  extracted bigint,
  inserted bigint,
  updated bigint,
  unchanged bigint,
  stale bigint,
  trapped bigint,
  quarantined bigint,
  flagged bigint,
  released bigint,
  deleted bigint,
  discarded bigint,
  in_trap bigint,
  in_quarantine bigint,
  violations longtext,
  earliest_modified datetime(6),
  fingerprint longtext,
  source_fingerprint longtext,
  error longtext,
  skipped bigint,
  live_before bigint,
  load_plan longtext,
  PRIMARY KEY (target, batch)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- A row here lets the next load of a target do what it would refuse.
CREATE TABLE IF NOT EXISTS `gatec_overrides` (
  target varchar(255) NOT NULL,
  override varchar(255) NOT NULL,
  _gate_row bigint AUTO_INCREMENT INVISIBLE PRIMARY KEY
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- Which feed and key each target was made for.
CREATE TABLE IF NOT EXISTS `gatec_feeds` (
  target varchar(255) NOT NULL,
  feed longtext,
  key_columns longtext,
  format_version bigint,
  PRIMARY KEY (target)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- What each target remembers of its source.
CREATE TABLE IF NOT EXISTS `gatec_memory` (
  target varchar(255) NOT NULL,
  topic varchar(255) NOT NULL,
  content longtext,
  PRIMARY KEY (target, topic)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
DO RELEASE_LOCK(CONCAT('gatec.', SHA2(LOWER(CONCAT(DATABASE(), '.gatec_feeds')), 224)));
INSERT INTO `gatec_feeds` (target, feed, key_columns, format_version)
SELECT 'payments', 'payments', 'id', 2
FROM (SELECT 1 AS one) AS o
WHERE NOT EXISTS (SELECT 1 FROM `gatec_feeds` WHERE target = 'payments');

-- Every row that was loaded, retired ones too. _gate_batch is the batch that last changed it.
CREATE TABLE IF NOT EXISTS `payments__all` (
  `id` bigint NOT NULL,
  `amount` decimal(12, 2),
  `postcode` longtext,
  _gate_batch bigint,
  _gate_flags longtext,
  _gate_deleted_at datetime(6),
  PRIMARY KEY (`id`)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- Rows that passed the source's gate but are not included, waiting for a decision.
CREATE TABLE IF NOT EXISTS `payments__trap` (
  `id` bigint NOT NULL,
  `amount` decimal(12, 2),
  `postcode` longtext,
  _gate_batch bigint,
  _gate_since datetime(6),
  PRIMARY KEY (`id`)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- Rows that broke a rule. A value that does not fit its type is kept as it came.
CREATE TABLE IF NOT EXISTS `payments__quarantine` (
  `id` longtext,
  `amount` longtext,
  `postcode` longtext,
  _gate_rules longtext,
  _gate_key varchar(200),
  _gate_copy bigint,
  _gate_escaped longtext,
  _gate_batch bigint,
  _gate_since datetime(6),
  PRIMARY KEY (_gate_key, _gate_copy)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- The rows of extract.sql go here. No value of the source can stop the copy.
CREATE TABLE IF NOT EXISTS `payments__stage` (
  `id` longtext,
  `amount` longtext,
  `postcode` longtext,
  _gate_escaped longtext,
  _gate_row bigint AUTO_INCREMENT INVISIBLE PRIMARY KEY
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;

-- Tables of format version 1 become version 2.
UPDATE `gatec_feeds` SET format_version = 2 WHERE target = 'payments' AND format_version = 1;

-- The live rows.
CREATE OR REPLACE VIEW `payments` AS
SELECT `id`, `amount`, `postcode`, `_gate_batch`, `_gate_flags`, `_gate_deleted_at`
FROM `payments__all`
WHERE _gate_deleted_at IS NULL;
COMMIT;
