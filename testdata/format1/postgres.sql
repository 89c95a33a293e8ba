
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
    error text
);

CREATE TABLE public.gatec_feeds (
    target text NOT NULL COLLATE pg_catalog."C",
    feed text,
    key_columns text,
    format_version bigint
);

CREATE TABLE public.gatec_overrides (
    target text NOT NULL COLLATE pg_catalog."C",
    override text NOT NULL COLLATE pg_catalog."C"
);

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
);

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

CREATE TABLE public.ledger__keys (
    book text,
    id text,
    at text
);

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
    _gate_key text,
    _gate_copy bigint,
    _gate_escaped text,
    _gate_batch bigint,
    _gate_since timestamp without time zone
);

CREATE TABLE public.ledger__stage (
    book text,
    id text,
    country text,
    amount text,
    wide text,
    ratio text,
    paid text,
    due text,
    seal bytea,
    at text
);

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
);

COPY public.gatec_batches (feed, target, batch, status, mode, backfill, started_at, finished_at, extracted, inserted, updated, unchanged, stale, trapped, quarantined, flagged, released, deleted, discarded, in_trap, in_quarantine, violations, earliest_modified, fingerprint, source_fingerprint, error) FROM stdin;
ledger	ledger	1	ok	full	t	2027-01-04 11:34:24.950878	2027-01-04 11:34:25.313103	8	4	0	0	0	2	2	1	0	0	0	2	2	{"type": 1, "required": 0, "duplicate-key": 0, "positive": 1, "dated": 1}	2024-03-01 10:00:00	3dbeb62832ca2a13	0e4150b8616a1af0	\N
ledger	ledger	2	failed	\N	\N	2027-01-04 11:34:25.404258	2027-01-04 11:34:25.928801	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	the batch would retire 4 of 4 live rows, which the guard refuses; if that is meant, run with --allow-deletes
ledger	ledger	3	ok	discard	\N	2027-01-04 11:34:25.951931	2027-01-04 11:34:25.951933	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	1	1	2	\N	\N	\N	\N	\N
ledger	ledger	4	ok	incremental	f	2027-01-04 11:34:26.127901	2027-01-04 11:34:26.558351	1	0	0	0	0	1	0	0	0	1	0	2	2	{"type": 0, "required": 0, "duplicate-key": 0, "positive": 0, "dated": 0}	\N	3dbeb62832ca2a13	0e4150b8616a1af0	\N
\.

COPY public.gatec_feeds (target, feed, key_columns, format_version) FROM stdin;
ledger	ledger	book, id	1
\.

COPY public.gatec_overrides (target, override) FROM stdin;
\.

COPY public.ledger__all (book, id, country, amount, wide, ratio, paid, due, seal, at, _gate_batch, _gate_flags, _gate_deleted_at) FROM stdin;
é'\\	9007199254740993	England	9999999999.99	123456789012345678.000001	0.1	t	2024-02-29	\\x00ff	2024-03-01 10:00:00.000001	1	\N	\N
A	1	England	0.01	\N	\N	f	\N	\\x	2024-03-01 10:00:00	1	dated	\N
a	3	England	3.00	\N	\N	\N	2024-04-01	\N	2024-03-01 10:00:00	1	held	\N
a	2	England	2.00	\N	\N	\N	2024-04-01	\N	2024-03-01 10:00:00	4	\N	2027-01-04 11:34:26.127901
\.

COPY public.ledger__keys (book, id, at) FROM stdin;
\.

COPY public.ledger__quarantine (book, id, country, amount, wide, ratio, paid, due, seal, at, _gate_rules, _gate_key, _gate_copy, _gate_escaped, _gate_batch, _gate_since) FROM stdin;
a	5	England	-5.00	\N	\N	\N	2024-04-01	\N	2024-03-01 10:00:00	positive	a, 5	1	\N	1	2027-01-04 11:34:24.950878
a	6	England	6.005	\N	\N	\N	2024-04-01	\N	2024-03-01 10:00:00	type	a, 6	1	\N	1	2027-01-04 11:34:24.950878
\.

COPY public.ledger__stage (book, id, country, amount, wide, ratio, paid, due, seal, at) FROM stdin;
\.

COPY public.ledger__trap (book, id, country, amount, wide, ratio, paid, due, seal, at, _gate_batch, _gate_since) FROM stdin;
a	4	Wales	4.00	\N	\N	\N	2024-04-01	\N	2024-03-01 10:00:00	1	2027-01-04 11:34:24.950878
a	3	Wales	3.00	\N	\N	\N	2024-04-01	\N	2024-03-01 11:00:00	4	2027-01-04 11:34:26.127901
\.

ALTER TABLE ONLY public.gatec_batches
    ADD CONSTRAINT gatec_batches_pkey PRIMARY KEY (target, batch);

ALTER TABLE ONLY public.gatec_feeds
    ADD CONSTRAINT gatec_feeds_pkey PRIMARY KEY (target);

ALTER TABLE ONLY public.ledger__all
    ADD CONSTRAINT ledger__all_pkey PRIMARY KEY (book, id);

ALTER TABLE ONLY public.ledger__trap
    ADD CONSTRAINT ledger__trap_pkey PRIMARY KEY (book, id);

