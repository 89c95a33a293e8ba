CREATE TABLE gatec_batches (
   feed varchar NOT NULL,
   target varchar NOT NULL,
   batch bigint NOT NULL,
   status varchar,
   mode varchar,
   backfill boolean,
   started_at timestamp(6),
   finished_at timestamp(6),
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
   violations varchar,
   earliest_modified timestamp(6),
   fingerprint varchar,
   source_fingerprint varchar,
   error varchar
);
INSERT INTO gatec_batches VALUES
('ledger', 'ledger', 3, 'ok', 'discard', NULL, TIMESTAMP '2027-01-04 17:44:30.619242', TIMESTAMP '2027-01-04 17:44:30.619242', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 2, NULL, NULL, NULL, NULL, NULL),
('ledger', 'ledger', 2, 'failed', NULL, NULL, TIMESTAMP '2027-01-04 17:40:54.029325', TIMESTAMP '2027-01-04 17:44:15.208174', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'the batch would retire 4 of 4 live rows, which the guard refuses; if that is meant, run with --allow-deletes'),
('ledger', 'ledger', 4, 'ok', 'incremental', false, TIMESTAMP '2027-01-04 17:44:51.706401', TIMESTAMP '2027-01-04 17:45:22.753751', 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 2, '{"type": 0, "required": 0, "duplicate-key": 0, "positive": 0, "dated": 0}', NULL, '3dbeb62832ca2a13', '0e4150b8616a1af0', NULL),
('ledger', 'ledger', 1, 'ok', 'full', true, TIMESTAMP '2027-01-04 17:36:24.883765', TIMESTAMP '2027-01-04 17:39:45.346703', 8, 4, 0, 0, 0, 2, 2, 1, 0, 0, 0, 2, 2, '{"type": 1, "required": 0, "duplicate-key": 0, "positive": 1, "dated": 1}', TIMESTAMP '2024-03-01 10:00:00.000000', '3dbeb62832ca2a13', '0e4150b8616a1af0', NULL);
CREATE TABLE gatec_feeds (
   target varchar NOT NULL,
   feed varchar,
   key_columns varchar,
   format_version bigint
);
INSERT INTO gatec_feeds VALUES
('ledger', 'ledger', 'book, id', 1);
CREATE TABLE gatec_overrides (
   target varchar NOT NULL,
   override varchar NOT NULL
);
CREATE TABLE ledger__all (
   book varchar NOT NULL,
   id bigint NOT NULL,
   country varchar,
   amount decimal(12, 2),
   wide decimal(24, 6),
   ratio double,
   paid boolean,
   due date,
   seal varbinary,
   at timestamp(6),
   _gate_batch bigint,
   _gate_flags varchar,
   _gate_deleted_at timestamp(6)
);
INSERT INTO ledger__all VALUES
('A', 1, 'England', DECIMAL '0.01', NULL, NULL, false, NULL, X'', TIMESTAMP '2024-03-01 10:00:00.000000', 1, 'dated', NULL),
('a', 3, 'England', DECIMAL '3.00', NULL, NULL, NULL, DATE '2024-04-01', NULL, TIMESTAMP '2024-03-01 10:00:00.000000', 1, 'held', NULL),
('a', 2, 'England', DECIMAL '2.00', NULL, NULL, NULL, DATE '2024-04-01', NULL, TIMESTAMP '2024-03-01 10:00:00.000000', 4, NULL, TIMESTAMP '2027-01-04 17:44:51.706401'),
('é''\', 9007199254740993, 'England', DECIMAL '9999999999.99', DECIMAL '123456789012345678.000001', DOUBLE '0.1', true, DATE '2024-02-29', X'00ff', TIMESTAMP '2024-03-01 10:00:00.000001', 1, NULL, NULL);
CREATE TABLE ledger__keys (
   book varchar,
   id varchar,
   at varchar
);
CREATE TABLE ledger__quarantine (
   book varchar,
   id varchar,
   country varchar,
   amount varchar,
   wide varchar,
   ratio varchar,
   paid varchar,
   due varchar,
   seal varbinary,
   at varchar,
   _gate_rules varchar,
   _gate_key varchar,
   _gate_copy bigint,
   _gate_escaped varchar,
   _gate_batch bigint,
   _gate_since timestamp(6)
);
INSERT INTO ledger__quarantine VALUES
('a', '5', 'England', '-5.00', NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 10:00:00', 'positive', 'a, 5', 1, NULL, 1, TIMESTAMP '2027-01-04 17:36:24.883765'),
('a', '6', 'England', '6.005', NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 10:00:00', 'type', 'a, 6', 1, NULL, 1, TIMESTAMP '2027-01-04 17:36:24.883765');
CREATE TABLE ledger__stage (
   book varchar,
   id varchar,
   country varchar,
   amount varchar,
   wide varchar,
   ratio varchar,
   paid varchar,
   due varchar,
   seal varbinary,
   at varchar
);
CREATE TABLE ledger__trap (
   book varchar NOT NULL,
   id bigint NOT NULL,
   country varchar,
   amount decimal(12, 2),
   wide decimal(24, 6),
   ratio double,
   paid boolean,
   due date,
   seal varbinary,
   at timestamp(6),
   _gate_batch bigint,
   _gate_since timestamp(6)
);
INSERT INTO ledger__trap VALUES
('a', 4, 'Wales', DECIMAL '4.00', NULL, NULL, NULL, DATE '2024-04-01', NULL, TIMESTAMP '2024-03-01 10:00:00.000000', 1, TIMESTAMP '2027-01-04 17:36:24.883765'),
('a', 3, 'Wales', DECIMAL '3.00', NULL, NULL, NULL, DATE '2024-04-01', NULL, TIMESTAMP '2024-03-01 11:00:00.000000', 4, TIMESTAMP '2027-01-04 17:44:51.706401');
CREATE VIEW ledger SECURITY DEFINER AS
SELECT *
FROM
  "ledger__all"
WHERE (_gate_deleted_at IS NULL);
