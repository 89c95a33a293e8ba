

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.gatec_batches (
    feed text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    batch bigint NOT NULL,
    status text,
    mode text,
    backfill boolean,
    started_at timestamp without time zone,
    finished_at timestamp without time zone,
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
    violations text,
    earliest_modified timestamp without time zone,
    fingerprint text,
    source_fingerprint text,
    error text,
    skipped bigint,
    live_before bigint,
    load_plan text
)
WITH (fillfactor='96');

CREATE TABLE public.gatec_feeds (
    target text NOT NULL COLLATE pg_catalog."C",
    feed text,
    key_columns text,
    format_version bigint
)
WITH (fillfactor='96');

CREATE TABLE public.gatec_memory (
    target text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    content text
)
WITH (fillfactor='96');

CREATE TABLE public.gatec_overrides (
    target text NOT NULL COLLATE pg_catalog."C",
    override text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='96');

ALTER TABLE ONLY public.gatec_overrides REPLICA IDENTITY FULL;

CREATE TABLE public.ledger__all (
    book text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    country text,
    amount numeric(12,2),
    wide numeric(24,6),
    ratio double precision,
    paid boolean,
    due date,
    seal bytea,
    at timestamp without time zone,
    _gate_batch bigint,
    _gate_flags text,
    _gate_deleted_at timestamp without time zone
)
WITH (fillfactor='96');

CREATE VIEW public.ledger AS
 SELECT ledger__all.book,
    ledger__all.id,
    ledger__all.country,
    ledger__all.amount,
    ledger__all.wide,
    ledger__all.ratio,
    ledger__all.paid,
    ledger__all.due,
    ledger__all.seal,
    ledger__all.at,
    ledger__all._gate_batch,
    ledger__all._gate_flags,
    ledger__all._gate_deleted_at
   FROM public.ledger__all
  WHERE (ledger__all._gate_deleted_at IS NULL);

CREATE TABLE public.ledger__quarantine (
    book text,
    id text,
    country text,
    amount text,
    wide text,
    ratio text,
    paid text,
    due text,
    seal bytea,
    at text,
    _gate_rules text,
    _gate_key text NOT NULL COLLATE pg_catalog."C",
    _gate_copy bigint NOT NULL,
    _gate_escaped text,
    _gate_batch bigint,
    _gate_since timestamp without time zone
)
WITH (fillfactor='96');

CREATE TABLE public.ledger__trap (
    book text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    country text,
    amount numeric(12,2),
    wide numeric(24,6),
    ratio double precision,
    paid boolean,
    due date,
    seal bytea,
    at timestamp without time zone,
    _gate_batch bigint,
    _gate_since timestamp without time zone
)
WITH (fillfactor='96');

INSERT INTO public.gatec_batches VALUES ('ledger', 'ledger', 1, 'ok', 'full', true, '2027-01-04 17:42:30.926202', '2027-01-04 17:42:31.544367', 8, 4, 0, 0, 0, 2, 2, 1, 0, 0, 0, 2, 2, '{"type": 1, "required": 0, "duplicate-key": 0, "positive": 1, "dated": 1}', '2024-03-01 10:00:00', '7b788b6e34cb6ef3', '6628826bc2329238', NULL, 0, 0, 'full/streamed/converted');
INSERT INTO public.gatec_batches VALUES ('ledger', 'ledger', 2, 'failed', NULL, NULL, '2027-01-04 17:42:33.23001', '2027-01-04 17:42:34.445366', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'the batch would retire 4 of 4 live rows, which the guard refuses; if that is meant, run with --allow-deletes', NULL, NULL, NULL);
INSERT INTO public.gatec_batches VALUES ('ledger', 'ledger', 3, 'ok', 'discard', NULL, '2027-01-04 17:42:35.854104', '2027-01-04 17:42:35.85411', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.gatec_batches VALUES ('ledger', 'ledger', 4, 'ok', 'incremental', false, '2027-01-04 17:42:37.436377', '2027-01-04 17:42:38.734017', 2, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 2, 2, '{"type": 0, "required": 0, "duplicate-key": 0, "positive": 0, "dated": 0, "short-row": 0}', NULL, '7b788b6e34cb6ef3', '6628826bc2329238', NULL, 0, 4, 'incremental/filtered/converted');

INSERT INTO public.gatec_feeds VALUES ('ledger', 'ledger', 'book, id', 2);

INSERT INTO public.gatec_memory VALUES ('ledger', 'source', 'src: entries');

INSERT INTO public.ledger__all VALUES ('é''\', 9007199254740993, 'England', 9999999999.99, 123456789012345678.000001, 0.1, true, '2024-02-29', '\x00ff', '2024-03-01 10:00:00.000001', 1, NULL, NULL);
INSERT INTO public.ledger__all VALUES ('A', 1, 'England', 0.01, NULL, NULL, false, NULL, '\x', '2024-03-01 10:00:00', 1, 'dated', NULL);
INSERT INTO public.ledger__all VALUES ('a', 2, 'England', 2.00, NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 10:00:00', 4, NULL, '2027-01-04 17:42:37.436377');
INSERT INTO public.ledger__all VALUES ('a', 3, 'England', 3.00, NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 10:00:00', 1, 'held', NULL);

INSERT INTO public.ledger__quarantine VALUES ('a', '5', 'England', '-5.00', NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 10:00:00', 'positive', 'a, 5', 1, NULL, 1, '2027-01-04 17:42:30.926202');
INSERT INTO public.ledger__quarantine VALUES ('a', '6', 'England', '6.005', NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 10:00:00', 'type', 'a, 6', 1, NULL, 1, '2027-01-04 17:42:30.926202');

INSERT INTO public.ledger__trap VALUES ('a', 4, 'Wales', 4.00, NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 10:00:00', 1, '2027-01-04 17:42:30.926202');
INSERT INTO public.ledger__trap VALUES ('a', 3, 'Wales', 3.00, NULL, NULL, NULL, '2024-04-01', NULL, '2024-03-01 11:00:00', 4, '2027-01-04 17:42:37.436377');

ALTER TABLE ONLY public.gatec_batches
    ADD CONSTRAINT gatec_batches_pkey PRIMARY KEY (target, batch);

ALTER TABLE ONLY public.gatec_feeds
    ADD CONSTRAINT gatec_feeds_pkey PRIMARY KEY (target);

ALTER TABLE ONLY public.gatec_memory
    ADD CONSTRAINT gatec_memory_pkey PRIMARY KEY (target, topic);

ALTER TABLE ONLY public.ledger__all
    ADD CONSTRAINT ledger__all_pkey PRIMARY KEY (book, id);

ALTER TABLE ONLY public.ledger__quarantine
    ADD CONSTRAINT ledger__quarantine_pkey PRIMARY KEY (_gate_key, _gate_copy);

ALTER TABLE ONLY public.ledger__trap
    ADD CONSTRAINT ledger__trap_pkey PRIMARY KEY (book, id);

